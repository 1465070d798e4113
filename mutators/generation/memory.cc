#include "mutators/generation/memory.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "mutators/generation/flow.h"
#include "mutators/generation/statements.h"
#include "mutators/types.h"

namespace sieve {
namespace {

uint32_t StorageOf(const Builder& builder, Id pointer) {
  return Word(builder.Definition(builder.TypeOf(pointer)), 0);
}

Location LocationOf(const Builder& builder, const Value& pointer) {
  return {pointer.id, {}, builder.Pointee(pointer.type), pointer.kind == Value::Kind::kPointer};
}

std::optional<Location> FindPointer(Generator& generator, bool is_local) {
  const auto found = generator.Find([&](const Value& value) {
    return value.kind >= Value::Kind::kPointer &&
           (StorageOf(generator.builder, value.id) == spv::StorageClassFunction) == is_local;
  });
  return found ? std::optional(LocationOf(generator.builder, *found)) : std::nullopt;
}

// Some variable or earlier pointer that holds exactly that type.
std::optional<Location> FindHolder(Generator& generator, Id type) {
  const auto found = generator.Find([&](const Value& value) {
    return value.kind >= Value::Kind::kPointer && generator.builder.Pointee(value.type) == type;
  });
  if (found) return LocationOf(generator.builder, *found);
  for (const Region& region : generator.regions) {
    if (region.type == type) return LocationOf(generator, region);
  }
  return std::nullopt;
}

std::vector<uint32_t> DrawMemoryAccess(Generator& generator) {
  if (!generator.Sometimes(Feature::kHints, 25)) return {};
  return {
      generator.random.Pick<uint32_t>({spv::MemoryAccessMaskNone, spv::MemoryAccessVolatileMask})};
}

Id Load(Generator& generator, Id pointer, Id type) {
  const Id loaded = generator.Compute(spv::OpLoad, type, {pointer}, DrawMemoryAccess(generator));
  DecorateResult(generator, loaded);
  return loaded;
}

void Store(Generator& generator, Id pointer, Id value) {
  generator.builder.Emit(spv::OpStore, 0, {pointer, value}, DrawMemoryAccess(generator));
}

// Steps from one element of an array in the buffer to a later one.
void AddPointerStep(Generator& generator, const Region& region) {
  Builder& builder = generator.builder;
  const uint32_t member = generator.random.Below(builder.MemberCount(region.type));
  const Id array = builder.MemberType(region.type, member);
  const std::optional<uint32_t> stride = builder.Decoration(array, spv::DecorationArrayStride);
  if (!stride) return;
  const Id element = builder.MemberType(array, 0);
  Instruction declared = builder.Definition(builder.PointerType(region.storage, element));
  declared.clear_result();
  const Id type = builder.Declare(std::move(declared));
  builder.Decorate(type, spv::DecorationArrayStride, {*stride});
  const uint32_t first = generator.random.Below(builder.MemberCount(array));
  std::vector<Id> operands = LocationOf(generator, region).indices;
  operands.insert(operands.begin(), region.variable);
  operands.insert(operands.end(), {builder.Uint(member), builder.Uint(first)});
  operands = {builder.Emit(spv::OpAccessChain, type, operands),
              generator.IndexBelow(builder.MemberCount(array) - first)};
  AddAccess(generator, {builder.Emit(spv::OpPtrAccessChain, type, operands), {}, element, true});
}

// Chooses at run time between two places in one buffer.
void AddVariablePointer(Generator& generator, const Region& region) {
  Builder& builder = generator.builder;
  if (HoldsMatrix(builder, region.type)) return;
  builder.RequireCapability(spv::CapabilityVariablePointersStorageBuffer);
  if (generator.random.OneIn(2)) return AddPointerStep(generator, region);
  std::array<Location, 2> places = {LocationOf(generator, region), LocationOf(generator, region)};
  for (Location& place : places) Descend(generator, place, true);
  if (places[0].type != places[1].type) return;
  const std::vector<Id> operands = {DrawCondition(generator), EmitPointer(generator, places[0]),
                                    EmitPointer(generator, places[1])};
  const Id chosen = builder.Emit(spv::OpSelect, builder.TypeOf(operands[1]), operands);
  AddAccess(generator, {generator.Offer(chosen, Value::Kind::kPointer), {}, places[0].type, true});
}

Id WithoutLayout(Builder& builder, Id type) {
  if (IsPlainData(builder, type)) return type;
  const uint32_t count = builder.MemberCount(type);
  if (builder.OpcodeOf(type) == spv::OpTypeArray) {
    return builder.ArrayType(WithoutLayout(builder, builder.MemberType(type, 0)), count);
  }
  std::vector<Id> members(count);
  for (uint32_t at = 0; at < count; ++at)
    members[at] = WithoutLayout(builder, builder.MemberType(type, at));
  return builder.Declare(spv::OpTypeStruct, 0, members);
}

// Converts between types that differ in layout at most, in the ways that front ends do.
Id CopyAs(Generator& generator, Id value, Id plain) {
  Builder& builder = generator.builder;
  const Id type = builder.TypeOf(value);
  if (builder.OpcodeOf(type) != spv::OpTypeArray && builder.OpcodeOf(type) != spv::OpTypeStruct)
    return value;
  if (plain == type && generator.random.OneIn(2)) return value;
  if (plain != type && builder.HasVersion(4) && generator.random.OneIn(2)) {
    return builder.Emit(spv::OpCopyLogical, plain, {value});
  }
  std::vector<Id> members(builder.MemberCount(type));
  for (uint32_t at = 0; at < members.size(); ++at) {
    members[at] = CopyAs(generator, builder.Extract(value, {at}), builder.MemberType(plain, at));
  }
  if (!generator.random.OneIn(3)) return builder.Emit(spv::OpCompositeConstruct, plain, members);
  Id copy = generator.Has(Feature::kUndefs) ? builder.Undef(plain) : builder.Null(plain);
  for (uint32_t at = 0; at < members.size(); ++at)
    copy = builder.Emit(spv::OpCompositeInsert, plain, {members[at], copy}, {at});
  return copy;
}

// A local copy of other memory, which optimisers try to read in its place.
void AddLocalCopy(Generator& generator) {
  Builder& builder = generator.builder;
  std::optional<Location> source = FindPointer(generator, true);
  if (!generator.regions.empty() && (!source || generator.random.Percent(70))) {
    source = LocationOf(generator, generator.random.Pick(generator.regions));
  }
  if (!source) return;
  Descend(generator, *source, false);
  const Id type = WithoutLayout(builder, source->type);
  const Id value = CopyAs(generator, builder.Load(EmitPointer(generator, *source)), type);
  const Id variable = builder.LocalVariable(type);
  builder.Store(variable, value);
  const bool is_writable = generator.random.OneIn(4);
  generator.Offer(variable, is_writable ? Value::Kind::kPointer : Value::Kind::kReadOnlyPointer);
  // The copy must not see this.
  if (generator.random.OneIn(3)) AddAccess(generator, *source);
  AddAccess(generator, {variable, {}, type, is_writable});
}

// Modf and Frexp write through a pointer without being stores.
void AddSplitFloat(Generator& generator, Id pointer, Id type) {
  Builder& builder = generator.builder;
  const Shape shape = builder.ShapeOf(type);
  const Id floats = IsFloat(shape) ? type : builder.TypeFor(WithCount(kFloatShape, shape.count));
  const uint32_t code = Operation::kGlsl + (IsFloat(shape) ? GLSLstd450Modf : GLSLstd450Frexp);
  generator.Offer(builder.EmitOperation(code, floats, {generator.Recent(floats), pointer}));
}

void OutputContents(Generator& generator, const Location& whole) {
  const bool reads_parts = generator.builder.ShapeOf(whole.type).count == 0 &&
                           (generator.random.OneIn(2) || !IsData(generator.builder, whole.type));
  for (int left = reads_parts ? 2 : 1; left > 0; --left) {
    Location part = whole;
    if (reads_parts) Descend(generator, part, true);
    generator.Output(generator.builder.Load(EmitPointer(generator, part)));
  }
}

}  // namespace

bool HoldsMatrix(const Builder& builder, Id type) {
  if (builder.OpcodeOf(type) == spv::OpTypeMatrix) return true;
  for (uint32_t member = 0; member < builder.MemberCount(type); ++member) {
    if (HoldsMatrix(builder, builder.MemberType(type, member))) return true;
  }
  return false;
}

Location LocationOf(Generator& generator, const Region& region) {
  Location location = {region.variable, {}, region.type, region.is_writable};
  if (!region.is_per_invocation) return location;
  if (region.storage == spv::StorageClassWorkgroup) {
    location.indices = {generator.frame.local_index};
  } else {
    location.indices = {generator.builder.Uint(0), generator.frame.global_index};
  }
  return location;
}

void Descend(Generator& generator, Location& location, bool to_scalar) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  // Vulkan wants indices into push constants to be uniform.
  const bool may_vary = StorageOf(builder, location.base) != spv::StorageClassPushConstant;
  while (const uint32_t count = builder.MemberCount(location.type)) {
    const bool is_whole_block =
        location.indices.empty() && (builder.Decoration(location.type, spv::DecorationBlock) ||
                                     builder.Decoration(location.type, spv::DecorationBufferBlock));
    const bool has_open_length =
        builder.OpcodeOf(Word(builder.Definition(location.type), 1)) == spv::OpSpecConstant &&
        builder.OpcodeOf(location.type) == spv::OpTypeArray;
    const bool is_vector = builder.ShapeOf(location.type).count != 0;
    if (!to_scalar && !is_whole_block && !has_open_length && random.Percent(is_vector ? 55 : 25))
      return;
    const uint32_t member = random.Below(count);
    const bool is_dynamic = may_vary && builder.OpcodeOf(location.type) != spv::OpTypeStruct &&
                            random.Percent(generator.frame.counter.bound != 0 ? 65 : 25);
    if (is_dynamic) {
      location.indices.push_back(generator.IndexBelow(count));
    } else {
      const Id type =
          builder.TypeFor(random.Percent(generator.swarm.signed_percent) ? kIntShape : kUintShape);
      location.indices.push_back(builder.Constant(type, member));
    }
    location.type = builder.MemberType(location.type, member);
  }
}

Id EmitPointer(Generator& generator, const Location& location) {
  Builder& builder = generator.builder;
  Id pointer = location.base;
  for (auto next = location.indices.begin(); next != location.indices.end();) {
    const bool is_split = generator.Sometimes(Feature::kPointerCopies, 3);
    const auto end = is_split ? next + 1 : location.indices.end();
    pointer = builder.AccessChain(pointer, std::vector(next, end));
    if (generator.Sometimes(Feature::kPointerCopies, 4)) {
      builder.MutableDefinition(pointer).set_opcode(spv::OpInBoundsAccessChain);
    }
    next = end;
  }
  if (generator.Sometimes(Feature::kPointerCopies, 5)) {
    const uint32_t opcode = generator.random.OneIn(4) ? spv::OpAccessChain : spv::OpCopyObject;
    pointer = builder.Emit(opcode, builder.TypeOf(pointer), {pointer});
  }
  return pointer;
}

void AddAccess(Generator& generator, Location location) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  Descend(generator, location, false);
  const Id type = location.type;
  const Id pointer = EmitPointer(generator, location);
  const bool is_push_constant = StorageOf(builder, pointer) == spv::StorageClassPushConstant;
  if (pointer != location.base && !is_push_constant &&
      (builder.OpcodeOf(pointer) == spv::OpCopyObject || random.OneIn(4))) {
    generator.Offer(pointer,
                    location.is_writable ? Value::Kind::kPointer : Value::Kind::kReadOnlyPointer);
  }
  const uint32_t choice = location.is_writable ? random.Below(10) : 0;
  if (choice < 4) {
    Load(generator, pointer, type);
  } else if (choice < 6 && IsInt(builder.ShapeOf(type))) {
    const Id change = generator.Any(type);
    const Id old = generator.Use(Load(generator, pointer, type));
    const uint32_t opcode = random.Pick({spv::OpIAdd, spv::OpISub, spv::OpBitwiseXor});
    Store(generator, pointer, builder.Emit(opcode, type, {old, change}));
  } else if (const Shape shape = builder.ShapeOf(type);
             !generator.swarm.float_widths.empty() &&
             (IsFloat(shape) || WithCount(shape, 1) == kIntShape) && random.OneIn(20)) {
    AddSplitFloat(generator, pointer, type);
  } else if (const auto source = choice < 7 ? FindHolder(generator, type) : std::nullopt) {
    const Id from = EmitPointer(generator, *source);
    // The two may overlap, unless they are in different storage classes or are both variables.
    const bool are_apart = StorageOf(builder, from) != StorageOf(builder, pointer) ||
                           (from != pointer && builder.OpcodeOf(from) == spv::OpVariable &&
                            builder.OpcodeOf(pointer) == spv::OpVariable);
    if (are_apart && generator.Has(Feature::kPointerCopies)) {
      builder.Emit(spv::OpCopyMemory, 0, {pointer, from});
    } else {
      Store(generator, pointer, builder.Load(from));
    }
  } else if (const Id undefined = generator.RareUndef(type)) {
    Store(generator, pointer, undefined);
  } else {
    Store(generator, pointer, random.OneIn(4) ? generator.Any(type) : generator.Recent(type));
  }
}

const Region* DrawRegion(Generator& generator, WordList storage_classes) {
  std::vector<const Region*> choices;
  for (const Region& region : generator.regions) {
    if (std::ranges::contains(storage_classes, region.storage)) choices.push_back(&region);
  }
  return choices.empty() ? nullptr : generator.random.Pick(choices);
}

Id AddLocalVariable(Generator& generator, Id type) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  const bool has_initializer = random.OneIn(3);
  const Id variable = builder.LocalVariable(type, has_initializer ? generator.Constant(type) : 0);
  if (builder.ShapeOf(type).width == 32 && generator.Sometimes(Feature::kRelaxedPrecision, 3)) {
    builder.Decorate(variable, spv::DecorationRelaxedPrecision);
  }
  // Repair initialises a variable that is read before it is written.
  if (!has_initializer && !generator.Sometimes(Feature::kUndefs, 3)) {
    const uint32_t count = builder.MemberCount(type);
    const auto source = random.OneIn(2) ? FindHolder(generator, type) : std::nullopt;
    if (source) {
      builder.Store(variable, builder.Load(EmitPointer(generator, *source)));
    } else if (count != 0 && random.OneIn(4)) {
      for (uint32_t member = 0; member < count; ++member) {
        const Id value = generator.Any(builder.MemberType(type, member));
        builder.Store(builder.AccessChain(variable, {builder.Uint(member)}), value);
      }
    } else {
      builder.Store(variable, generator.Any(type));
    }
  }
  // A variable that is written once takes paths of its own through optimisers.
  return generator.Offer(variable,
                         random.OneIn(5) ? Value::Kind::kReadOnlyPointer : Value::Kind::kPointer);
}

void AddLocalAccess(Generator& generator) {
  const std::optional<Location> found = FindPointer(generator, true);
  if (generator.random.OneIn(8)) {
    AddLocalCopy(generator);
  } else if (found && !generator.random.OneIn(6)) {
    AddAccess(generator, *found);
  } else {
    AddLocalVariable(generator, generator.DrawType());
  }
}

void AddAccessThroughInnerPointer(Generator& generator, size_t first_inside) {
  const std::span<const Value> scope = generator.frame.scope;
  const auto found =
      generator.Find(scope.subspan(std::min(first_inside, scope.size())), [&](const Value& value) {
        return value.kind >= Value::Kind::kPointer &&
               generator.builder.OpcodeOf(value.id) != spv::OpVariable;
      });
  if (found) AddAccess(generator, LocationOf(generator.builder, *found));
}

void AddPrivateAccess(Generator& generator) {
  if (const Region* region = DrawRegion(generator, {spv::StorageClassPrivate})) {
    AddAccess(generator, LocationOf(generator, *region));
  }
}

void AddBufferAccess(Generator& generator) {
  const std::optional<Location> earlier = FindPointer(generator, false);
  const Region* region = DrawRegion(
      generator,
      {spv::StorageClassStorageBuffer, spv::StorageClassUniform, spv::StorageClassPushConstant});
  if (earlier && generator.random.OneIn(3)) {
    AddAccess(generator, *earlier);
  } else if (region == nullptr) {
    return;
  } else if (region->storage == spv::StorageClassStorageBuffer &&
             generator.Sometimes(Feature::kVariablePointers, 2)) {
    AddVariablePointer(generator, *region);
  } else {
    AddAccess(generator, LocationOf(generator, *region));
  }
}

void OutputVariables(Generator& generator, bool with_globals) {
  if (generator.harness == nullptr) return;
  for (const Value& value : std::vector(generator.frame.scope)) {
    if (generator.builder.OpcodeOf(value.id) == spv::OpVariable && !generator.random.OneIn(6)) {
      OutputContents(generator, LocationOf(generator.builder, value));
    }
  }
  for (const Region& region : generator.regions) {
    const bool is_hidden =
        region.storage == spv::StorageClassPrivate || region.storage == spv::StorageClassWorkgroup;
    // A Private variable that only one function uses is one that compilers make local.
    if (with_globals && is_hidden && !generator.random.OneIn(3)) {
      OutputContents(generator, LocationOf(generator, region));
    }
  }
}

}  // namespace sieve
