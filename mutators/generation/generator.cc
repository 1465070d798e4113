#include "mutators/generation/generator.h"

#include <algorithm>
#include <bit>

#include "cases/scalars.h"
#include "mutators/generation/statements.h"
#include "mutators/types.h"

namespace sieve {
namespace {

// An output costs a pointer, a store and often a constant.
constexpr uint32_t kInstructionsPerOutput = 3;
// Declarations and decorations that are only made at the end.
constexpr uint32_t kClosingInstructions = 35;
constexpr size_t kRememberedNumbers = 4;

uint32_t ConversionOf(Shape shape) {
  if (IsFloat(shape)) return spv::OpFConvert;
  return shape.is_signed ? spv::OpSConvert : spv::OpUConvert;
}

}  // namespace

Generator::Generator(Builder& builder, Random& random, const Swarm& swarm, Harness* harness)
    : builder(builder),
      random(random),
      swarm(swarm),
      harness(harness),
      size_limit(swarm.instructions) {}

uint32_t Generator::Size() const {
  // Stores, branches and decorations have no ids.
  return (builder.module().id_bound() * 5 / 4) + (unused_count_ * kInstructionsPerOutput) +
         kClosingInstructions;
}

Domain Generator::UsualDomain() const {
  return {Has(Feature::kEdgeFloats) ? Domain::Kind::kWild : Domain::Kind::kUsual,
          swarm.small_percent, swarm.favourite};
}

Id Generator::SpecConstant(Id type, uint64_t bits) {
  const Shape shape = builder.ShapeOf(type);
  const bool is_specialized = harness != nullptr && Sometimes(Feature::kSpecializations, 2);
  const Id constant = builder.SpecConstant(type, is_specialized ? DrawBits(random, shape) : bits);
  if (is_specialized) {
    harness->Expose(constant, bits & WidthMask(shape.width));
  } else if (harness != nullptr && !random.OneIn(8)) {
    harness->Expose(constant, std::nullopt);
  }
  return constant;
}

Id Generator::ScalarConstant(Id type, Domain domain) {
  const Shape shape = builder.ShapeOf(type);
  uint64_t bits = DrawBits(random, shape, domain);
  if (domain.kind <= Domain::Kind::kWild) {
    if (!numbers_.empty() && random.OneIn(4)) {
      const auto [earlier_shape, earlier] = random.Pick(numbers_);
      if (WithSign(earlier_shape, shape.is_signed) == shape) {
        bits = RelatedBits(random, shape, earlier);
      }
    }
    if (numbers_.size() == kRememberedNumbers) numbers_.erase(numbers_.begin());
    numbers_.emplace_back(shape, bits);
  }
  if (!IsFloat(shape) && Sometimes(Feature::kSpecOperations, 8))
    return SpecExpression(*this, type, bits);
  if (Sometimes(Feature::kSpecConstants, 4)) return SpecConstant(type, bits);
  return bits == 0 && Sometimes(Feature::kNulls, 2) ? builder.Null(type)
                                                    : builder.Constant(type, bits);
}

Id Generator::Constant(Id type, Domain domain) {
  const uint32_t count = builder.MemberCount(type);
  if (domain.kind <= Domain::Kind::kWild) {
    if (Sometimes(Feature::kNulls, count == 0 ? 16 : 5)) return builder.Null(type);
    if (!spec_results.empty() && random.OneIn(2)) {
      const auto found = Find(spec_results, [&](const Value& value) { return value.type == type; });
      if (found) return found->id;
    }
  }
  if (count == 0) return ScalarConstant(type, domain);
  const bool is_splat = builder.OpcodeOf(type) == spv::OpTypeVector && random.OneIn(3);
  // Masks and unit vectors.
  if (builder.ShapeOf(type).count > 1 && domain.kind <= Domain::Kind::kWild && random.OneIn(8)) {
    domain = Domain::Below(2);
  }
  std::vector<Id> members(count);
  bool is_special = false;
  for (uint32_t at = 0; at < count; ++at) {
    members[at] = is_splat && at > 0 ? members[0] : Constant(builder.MemberType(type, at), domain);
    const uint32_t opcode = builder.OpcodeOf(members[at]);
    is_special |= opcode >= spv::OpSpecConstantTrue && opcode <= spv::OpSpecConstantOp;
  }
  if (is_special && swarm.profile->glsl_expressible && builder.ShapeOf(type).count == 0) {
    return DrawConstant(builder, random, type, domain);
  }
  return builder.Intern(is_special ? spv::OpSpecConstantComposite : spv::OpConstantComposite, type,
                        members);
}

Id Generator::Input(Id type, Domain domain, bool is_uniform) {
  if (harness == nullptr) return Constant(type, domain);
  const Shape shape = builder.ShapeOf(type);
  if (IsBool(shape)) {
    const Id words = builder.TypeFor(WithCount(kUintShape, shape.count));
    if (domain.kind != Domain::Kind::kFixed) domain = Domain::Below(2);
    return builder.Emit(spv::OpINotEqual, type,
                        {Input(words, domain, is_uniform), builder.Constant(words, 0)});
  }
  if (!harness->Loads(shape)) {
    if (domain.kind == Domain::Kind::kFixed && IsFloat(shape)) {
      domain.number = FloatBits(FloatValue(domain.number, shape.width), 32);
    }
    if (domain.kind == Domain::Kind::kPositive)
      domain = Domain::Fixed(DrawBits(random, shape, domain));
    if (domain.kind == Domain::Kind::kWild) domain.kind = Domain::Kind::kUsual;
    const Id wide = builder.TypeFor(WithWidth(shape, 32));
    return builder.Emit(ConversionOf(shape), type, {Input(wide, domain, is_uniform)});
  }
  const Id record = is_uniform && frame.global_index != 0 ? builder.Uint(0) : frame.global_index;
  return builder.Load(harness->InputPointer(type, domain, record));
}

Id Generator::Known(Id type, uint64_t bits) {
  return random.OneIn(2) ? Constant(type, Domain::Fixed(bits)) : Input(type, Domain::Fixed(bits));
}

Id Generator::Recent(Id type) {
  if (takes_constants) return Constant(type);
  const auto found = Find([&](const Value& value) { return value.type == type && value.IsData(); });
  // Long chains decay to zero, and reduce slowly.
  if (found && random.Percent(IsUsed(found->id) ? 70 : 88)) return Use(found->id);
  if (random.Percent(swarm.folded_percent)) return Constant(type);
  if (builder.ShapeOf(type).count != 0) return Use(Offer(Input(type, UsualDomain())));
  if (found) return Use(found->id);
  std::vector<Id> members(builder.MemberCount(type));
  for (uint32_t at = 0; at < members.size(); ++at) members[at] = Any(builder.MemberType(type, at));
  return Use(Compute(spv::OpCompositeConstruct, type, members));
}

Id Generator::Any(Id type) {
  return random.Percent(swarm.constant_percent) ? Constant(type) : Recent(type);
}

Id Generator::RareUndef(Id type) {
  return Sometimes(Feature::kUndefs, 8) ? builder.Declare(spv::OpUndef, type, {}) : 0;
}

Id Generator::Below(Id type, uint32_t limit) {
  const auto found = Find([&](const Value& value) {
    return value.type == type && value.bound != 0 && value.bound <= limit;
  });
  if (found && random.OneIn(2)) return Use(found->id);
  if (random.Percent(swarm.constant_percent)) return Constant(type, Domain::Below(limit));
  Id below = 0;
  if (random.OneIn(2)) {
    below = Input(type, Domain::Below(limit));
  } else if (std::has_single_bit(limit) || builder.ShapeOf(type).is_signed) {
    below = builder.Emit(spv::OpBitwiseAnd, type,
                         {Recent(type), builder.Constant(type, std::bit_floor(limit) - 1)});
  } else {
    below = builder.Emit(spv::OpUMod, type, {Recent(type), builder.Constant(type, limit)});
  }
  return Use(Offer(below, Value::Kind::kData, limit));
}

Id Generator::IndexBelow(uint32_t limit) {
  const Value& counter = frame.counter;
  if (counter.bound != 0 && counter.bound <= limit && random.Percent(70)) {
    // The affine forms that dependence analysis knows.
    const auto constant = [&](uint32_t number) { return builder.Constant(counter.type, number); };
    Id index = counter.id;
    uint32_t most = counter.bound - 1;
    if (2 * most < limit && random.OneIn(6)) {
      index = builder.Emit(spv::OpIMul, counter.type, {index, constant(2)});
      most *= 2;
    }
    const uint32_t offset = random.OneIn(2) ? 0 : random.Below(limit - most);
    if (random.OneIn(6))
      return builder.Emit(spv::OpISub, counter.type, {constant(most + offset), index});
    return offset == 0 ? index : builder.Emit(spv::OpIAdd, counter.type, {index, constant(offset)});
  }
  return Below(builder.TypeFor(DrawCountingShape()), limit);
}

Id Generator::Offer(Id id, Value::Kind kind, uint32_t bound) {
  const Id type = builder.TypeOf(id);
  frame.scope.push_back({id, type, builder.ShapeOf(type), kind, bound});
  if (kind < Value::Kind::kPointer) AwaitUse(id);
  return id;
}

Id Generator::Use(Id id) {
  if (!IsUsed(id)) {
    unused_[id] = false;
    --unused_count_;
  }
  return id;
}

void Generator::AwaitUse(Id id) {
  results_.push_back({id, builder.place(), frame.global_index});
  if (!IsUsed(id)) return;
  if (id >= unused_.size()) unused_.resize(2 * (id + 1));
  unused_[id] = true;
  ++unused_count_;
}

void Generator::OutputNumbers(Id value, Shape shape) {
  if (IsBool(shape)) {
    shape = WithCount(kUintShape, shape.count);
    const Id words = builder.TypeFor(shape);
    value = builder.Emit(spv::OpSelect, words,
                         {value, builder.Constant(words, 1), builder.Constant(words, 0)});
  } else if (!harness->Stores(shape)) {
    value = builder.Emit(ConversionOf(shape), builder.TypeFor(WithWidth(shape, 32)), {value});
  }
  const Id type = builder.TypeOf(value);
  const Id pointer = harness->OutputPointer(type, frame.global_index);
  // A plain store in a loop would show only the last iteration.
  if (frame.repeats > 1 && IsInt(shape) && random.OneIn(2)) {
    value = builder.Emit(spv::OpIAdd, type, {builder.Load(pointer), value});
  }
  builder.Store(pointer, value);
}

void Generator::Output(Id value) {
  if (harness == nullptr) return;
  const Id type = builder.TypeOf(Use(value));
  if (const Shape shape = builder.ShapeOf(type); shape.count != 0) {
    OutputNumbers(value, shape);
    return;
  }
  // All members of a small composite, and a sample of a large one's.
  std::vector<std::vector<uint32_t>> paths;
  std::vector<uint32_t> path;
  const std::function<void(Id)> walk = [&](Id part) {
    if (builder.ShapeOf(part).count != 0) return paths.push_back(path);
    for (uint32_t member = 0; member < builder.MemberCount(part); ++member) {
      path.push_back(member);
      walk(builder.MemberType(part, member));
      path.pop_back();
    }
  };
  walk(type);
  random.Shuffle(paths);
  paths.resize(std::min<size_t>(paths.size(), random.Between(2, 4)));
  for (const std::vector<uint32_t>& chosen : paths) Output(builder.Extract(value, chosen));
}

void Generator::OutputLeftovers() {
  for (Result result : results_ | std::views::reverse) {
    if (IsUsed(result.id) || Sometimes(Feature::kDeadValues, 4)) continue;
    result.place.position = LastFreePosition(*result.place.block);
    builder.MoveTo(result.place);
    frame.global_index = result.global_index;
    Output(result.id);
  }
}

}  // namespace sieve
