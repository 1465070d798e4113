// Building, taking apart and choosing between values.

#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

constexpr uint32_t kUndefinedComponent = 0xffffffff;

Id RecentCompositeType(Generator& generator) {
  const auto recent = generator.Find([&](const Value& value) {
    return value.IsData() && generator.builder.MemberCount(value.type) != 0;
  });
  return recent && !generator.random.OneIn(5) ? recent->type : generator.DrawCompositeType();
}

Shape RecentVectorShape(Generator& generator) {
  Shape shape = generator.builder.ShapeOf(RecentCompositeType(generator));
  if (shape.count == 0) shape = generator.DrawShape();
  return shape.count > 1 ? shape : WithCount(shape, generator.random.Between(2, 4));
}

Id RecentOrConstant(Generator& generator, Id type) {
  if (const Id undefined = generator.RareUndef(type)) return undefined;
  return generator.random.OneIn(5) ? generator.Constant(type) : generator.Recent(type);
}

void AddConstruct(Generator& generator) {
  Builder& builder = generator.builder;
  const Id type = generator.DrawCompositeType();
  const Shape shape = builder.ShapeOf(type);
  const uint32_t count = builder.MemberCount(type);
  std::vector<Id> members;
  for (uint32_t filled = 0; filled < count;) {
    // A vector may be made of shorter ones, but not of one alone.
    const uint32_t most = shape.count == 0 ? 1 : std::min(count - filled, count - 1);
    const uint32_t length = generator.random.Between(1, most);
    members.push_back(generator.Any(length > 1 ? builder.TypeFor(WithCount(shape, length))
                                               : builder.MemberType(type, filled)));
    filled += length;
  }
  generator.Compute(spv::OpCompositeConstruct, type, members);
}

void AddExtract(Generator& generator) {
  Id type = RecentCompositeType(generator);
  const Id composite = RecentOrConstant(generator, type);
  const std::vector<uint32_t> path = generator.DrawPath(type);
  DecorateResult(generator, generator.Compute(spv::OpCompositeExtract, type, {composite}, path));
}

void AddInserts(Generator& generator) {
  const Id type = RecentCompositeType(generator);
  Id composite = RecentOrConstant(generator, type);
  for (uint32_t left = generator.random.Between(1, 4); left > 0; --left) {
    Id part = type;
    const std::vector<uint32_t> path = generator.DrawPath(part);
    composite = generator.Compute(spv::OpCompositeInsert, type,
                                  {generator.Any(part), generator.Use(composite)}, path);
  }
}

// Overwrites every member of some part, in any order, so the old value seldom matters.
void AddFill(Generator& generator) {
  Builder& builder = generator.builder;
  const Id type = RecentCompositeType(generator);
  Id part = type;
  std::vector<uint32_t> path;
  if (generator.random.OneIn(2)) {
    path = generator.DrawPath(part);
    path.pop_back();
    part = type;
    for (const uint32_t member : path) part = builder.MemberType(part, member);
  }
  Id composite =
      path.empty() && generator.Has(Feature::kUndefs) ? builder.Undef(type) : generator.Any(type);
  std::vector<uint32_t> order(builder.MemberCount(part));
  for (uint32_t at = 0; at < order.size(); ++at) order[at] = at;
  if (generator.random.OneIn(2)) generator.random.Shuffle(order);
  for (const uint32_t member : order) {
    // A store to the whole part comes between those to its members.
    if (!path.empty() && member != order[0] && generator.random.OneIn(4))
      composite =
          builder.Emit(spv::OpCompositeInsert, type, {generator.Any(part), composite}, path);
    path.push_back(member);
    composite = builder.Emit(spv::OpCompositeInsert, type,
                             {generator.Any(builder.MemberType(part, member)), composite}, path);
    path.pop_back();
  }
  generator.Offer(composite);
}

Id TwinOf(const Generator& generator, Id type) {
  for (const auto& [first, second] : generator.twin_types) {
    if (type == first || type == second) return type == first ? second : first;
  }
  return 0;
}

// Takes a composite apart and puts it, or nearly it, together again.
void AddRebuild(Generator& generator) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  const Id whole = RecentCompositeType(generator);
  Id source = generator.Recent(whole);
  Id type = whole;
  std::vector<uint32_t> path;
  if (const uint32_t member = random.Below(builder.MemberCount(whole));
      builder.MemberCount(builder.MemberType(whole, member)) != 0 && random.OneIn(2)) {
    path = {member};
    type = builder.MemberType(whole, member);
  }
  const Id from = type;
  if (const Shape shape = builder.ShapeOf(from); shape.count != 0 && random.OneIn(3)) {
    type = builder.TypeFor(WithCount(shape, random.Between(2, shape.count)));
  } else if (const Id twin = TwinOf(generator, from);
             twin != 0 && builder.MemberType(twin, 0) == builder.MemberType(from, 0) &&
             !builder.MemberDecoration(twin, 0, spv::DecorationOffset) &&
             !builder.MemberDecoration(from, 0, spv::DecorationOffset)) {
    type = twin;
  }
  std::vector<Id> members(builder.MemberCount(type));
  for (uint32_t at = 0; at < members.size(); ++at) {
    const uint32_t other = random.Below(builder.MemberCount(from));
    const bool fits = builder.MemberType(from, other) == builder.MemberType(from, at);
    if (random.OneIn(10)) source = generator.Recent(whole);
    path.push_back(fits && random.OneIn(6) ? other : at);
    members[at] = builder.Extract(source, path);
    path.pop_back();
  }
  generator.Compute(spv::OpCompositeConstruct, type, members);
}

void AddShuffle(Generator& generator) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  const Shape first = RecentVectorShape(generator);
  const Shape second = random.OneIn(2) ? first : WithCount(first, random.Between(2, 4));
  std::vector<Id> sources = {RecentOrConstant(generator, builder.TypeFor(first))};
  const bool is_second_undefined = generator.Sometimes(Feature::kUndefs, 4);
  const Id second_type = builder.TypeFor(second);
  sources.push_back(is_second_undefined ? builder.Undef(second_type) : generator.Any(second_type));
  std::vector<uint32_t> components(random.OneIn(2) ? first.count : random.Between(2, 4));
  for (uint32_t& component : components) {
    component = random.Below(first.count + (is_second_undefined ? 0 : second.count));
  }
  if (random.OneIn(3)) {
    std::swap(sources[0], sources[1]);
    for (uint32_t& component : components) {
      component = (component + second.count) % (first.count + second.count);
    }
  }
  const uint32_t count = components.size();
  const Id type = builder.TypeFor(WithCount(first, count));
  if (generator.Sometimes(Feature::kUndefs, 3)) {
    // A second shuffle steps around the undefined component.
    const uint32_t hole = random.Below(count);
    components[hole] = kUndefinedComponent;
    sources = {builder.Emit(spv::OpVectorShuffle, type, sources, components), generator.Any(type)};
    for (uint32_t& component : components) {
      component = (hole + random.Between(1, (2 * count) - 1)) % (2 * count);
    }
  }
  generator.Compute(spv::OpVectorShuffle, type, sources, components);
}

void AddDynamicAccess(Generator& generator) {
  const Shape shape = RecentVectorShape(generator);
  const Id type = generator.builder.TypeFor(shape);
  const Id scalar = generator.builder.MemberType(type, 0);
  const Id vector = RecentOrConstant(generator, type);
  const Id index = generator.IndexBelow(shape.count);
  if (generator.random.OneIn(2)) {
    generator.Compute(spv::OpVectorExtractDynamic, scalar, {vector, index});
  } else {
    generator.Compute(spv::OpVectorInsertDynamic, type, {vector, generator.Any(scalar), index});
  }
}

void AddCopy(Generator& generator) {
  const Id type = generator.random.OneIn(2) ? generator.DrawType() : RecentCompositeType(generator);
  const Id twin = generator.builder.HasVersion(4) ? TwinOf(generator, type) : 0;
  const Id source = RecentOrConstant(generator, type);
  generator.Compute(twin != 0 ? spv::OpCopyLogical : spv::OpCopyObject, twin != 0 ? twin : type,
                    {source});
}

}  // namespace

void AddCompositeOperation(Generator& generator) {
  generator.random.Pick({AddConstruct, AddConstruct, AddExtract, AddExtract, AddExtract, AddExtract,
                         AddInserts, AddInserts, AddFill, AddRebuild, AddShuffle, AddShuffle,
                         AddDynamicAccess, AddCopy})(generator);
}

void AddSelect(Generator& generator) {
  Builder& builder = generator.builder;
  // SPIR-V 1.4 lets one boolean choose between whole composites.
  const bool is_whole = builder.HasVersion(4) && generator.random.OneIn(2);
  const Id type =
      is_whole ? generator.DrawType() : builder.TypeFor(generator.RecentShape(Shape::Kind::kOther));
  const uint32_t count = is_whole ? 1 : builder.ShapeOf(type).count;
  const bool is_of_constants = generator.random.OneIn(4);
  const Domain domain = generator.random.OneIn(2) ? Domain::Below(2) : generator.UsualDomain();
  std::vector<Id> operands = {
      0, is_of_constants ? generator.Constant(type, domain) : generator.Recent(type),
      is_of_constants ? generator.Constant(type, domain) : generator.Any(type)};
  if (count > 1) {
    operands[0] = generator.Any(builder.TypeFor(WithCount(kBoolShape, count)));
  } else if (const Shape shape = builder.ShapeOf(type);
             IsInt(shape) && shape.count == 1 && generator.random.OneIn(3)) {
    // Compilers look for minima and maxima that are spelled this way.
    const uint32_t comparison = DrawComparison(generator.random);
    operands[0] = builder.Emit(comparison, builder.BoolType(), {operands[1], operands[2]});
  } else if (generator.Sometimes(Feature::kUndefs, 6)) {
    operands = {generator.Known(builder.BoolType(), 1), operands[1], builder.Undef(type)};
  } else {
    operands[0] = DrawCondition(generator);
  }
  if (builder.OpcodeOf(operands[2]) != spv::OpUndef && generator.random.OneIn(2)) {
    std::swap(operands[1], operands[2]);
  }
  DecorateResult(generator, generator.Compute(spv::OpSelect, type, operands));
}

}  // namespace sieve
