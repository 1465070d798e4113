// The generator's choice of types.

#include "mutators/generation/generator.h"

namespace sieve {

Shape Generator::DrawShape(Shape::Kind kind) {
  if (kind == Shape::Kind::kOther) {
    kind = !swarm.float_widths.empty() && random.OneIn(2) ? Shape::Kind::kFloat : Shape::Kind::kInt;
    if (random.OneIn(14)) kind = Shape::Kind::kBool;
  }
  Shape shape = {kind, 1, false, random.Pick(swarm.component_counts)};
  if (IsFloat(shape)) {
    shape.width = swarm.float_widths.empty() ? 32 : random.Pick(swarm.float_widths);
  } else if (IsInt(shape)) {
    shape.width = random.Pick(swarm.int_widths);
    shape.is_signed = random.Percent(swarm.signed_percent);
  }
  return shape;
}

Shape Generator::DrawCountingShape() {
  const Shape shape = WithCount(DrawShape(Shape::Kind::kInt), 1);
  // GLSL's switches and indices take only 32 bits.
  return random.OneIn(swarm.profile->glsl_expressible ? 30 : 3) ? shape : WithWidth(shape, 32);
}

Shape Generator::RecentShape(Shape::Kind kind) {
  const auto recent = Find([&](const Value& value) {
    return value.IsData() && value.shape.count != 0 &&
           (kind == Shape::Kind::kOther || value.shape.kind == kind);
  });
  return recent && random.Percent(IsUsed(recent->id) ? 50 : 85) ? recent->shape : DrawShape(kind);
}

Id Generator::DrawType() {
  if (Sometimes(Feature::kAggregates, 2) || Sometimes(Feature::kMatrices, 5)) {
    return DrawCompositeType();
  }
  return builder.TypeFor(RecentShape(Shape::Kind::kOther));
}

Id Generator::DrawMatrixType() {
  Shape column = RecentShape(Shape::Kind::kFloat);
  if (column.count == 1) column.count = random.Pick({2, 2, 3, 4});
  const Id type = builder.TypeFor(column);
  return builder.MatrixType(type, random.OneIn(2) ? column.count : random.Between(2, 4));
}

Id Generator::DrawCompositeType() {
  if (Sometimes(Feature::kMatrices, 3)) return DrawMatrixType();
  if (!Has(Feature::kAggregates) || random.OneIn(4)) {
    Shape shape = RecentShape(Shape::Kind::kOther);
    if (shape.count == 1) shape.count = random.Between(2, 4);
    return builder.TypeFor(shape);
  }
  // Few types, so that values of one type meet.
  if (random.OneIn(1 + (3 * aggregate_types.size()))) {
    const uint32_t depth = random.Pick({1, 1, 2, 2, 3});
    const Id type = NewAggregateType([&] { return DrawShape(); }, depth);
    aggregate_types.push_back(type);
    if (random.OneIn(4)) {
      Instruction twin = builder.Definition(type);
      twin.clear_result();
      aggregate_types.push_back(builder.Declare(std::move(twin)));
      twin_types.emplace_back(type, aggregate_types.back());
    }
  }
  return random.Pick(aggregate_types);
}

Id Generator::NewAggregateType(const std::function<Shape()>& draw_leaf, uint32_t depth) {
  const auto draw_member = [&](bool is_nested) {
    if (is_nested) return NewAggregateType(draw_leaf, depth - 1);
    const Shape leaf = draw_leaf();
    const Id type = builder.TypeFor(leaf);
    const bool is_column = IsFloat(leaf) && leaf.count > 1 && Sometimes(Feature::kMatrices, 2);
    return is_column ? builder.MatrixType(type, random.Between(2, 3)) : type;
  };
  if (random.OneIn(2)) {
    const Id element = draw_member(depth > 1);
    return builder.ArrayType(element,
                             depth > 1 ? random.Between(1, 2) : random.Pick({1, 2, 3, 4, 4, 5}));
  }
  std::vector<Id> members(random.Between(1, 3));
  const uint32_t nested = random.Below(members.size());
  for (uint32_t at = 0; at < members.size(); ++at) {
    const bool repeats = at > 0 && at != nested && random.OneIn(3);
    members[at] = repeats ? members[at - 1] : draw_member(depth > 1 && at == nested);
  }
  return builder.Declare(spv::OpTypeStruct, 0, members);
}

std::vector<uint32_t> Generator::DrawPath(Id& type) {
  std::vector<uint32_t> path;
  do {
    path.push_back(random.Below(builder.MemberCount(type)));
    type = builder.MemberType(type, path.back());
  } while (builder.MemberCount(type) != 0 && random.Percent(60));
  return path;
}

}  // namespace sieve
