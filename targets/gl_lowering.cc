#include "targets/gl_lowering.h"

#include <map>
#include <set>
#include <tuple>

#include "cases/builder.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "targets/entry_point.h"

namespace sieve {
namespace {

template <typename Messages, typename Predicate>
void EraseIf(Messages& messages, const Predicate& is_erased) {
  const auto kept_end = std::stable_partition(messages.pointer_begin(), messages.pointer_end(),
                                              [&](const auto* one) { return !is_erased(*one); });
  const int kept = kept_end - messages.pointer_begin();
  messages.DeleteSubrange(kept, messages.size() - kept);
}

Result<Module> KeepOneEntryPoint(const Module& whole, std::string_view name) {
  const Index index(whole);
  const Instruction* entry = index.FindEntryPoint(name);
  if (entry == nullptr) return Error(Format("there is no compute entry point '{}'", name));
  const Id function = Word(*entry, 1);
  Module module = whole;
  module.clear_source();
  int entry_points = 0;
  EraseIf(*module.mutable_preamble(), [&](const Instruction& instruction) {
    switch (instruction.opcode()) {
      case spv::OpEntryPoint:
        return Word(instruction, 0) != Word(*entry, 0) || Text(instruction, 2) != Text(*entry, 2);
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId:
        return Word(instruction, 0) != function;
      default:
        return false;
    }
  });
  for (const Instruction& instruction : whole.preamble()) {
    entry_points += instruction.opcode() == spv::OpEntryPoint ? 1 : 0;
  }
  for (Instruction& instruction : *module.mutable_preamble()) {
    if (instruction.opcode() == spv::OpEntryPoint)
      instruction.mutable_operands(2)->set_text("main");
  }
  if (entry_points > 1) {
    const std::unordered_set<Id> reached = ReachedIds(index, function);
    EraseIf(*module.mutable_functions(),
            [&](const Function& other) { return !reached.contains(other.header(0).result()); });
    Builder(module).RemoveOrphanedAnnotations();
  }
  return module;
}

// Gives each pipeline a module with one entry point. Pipelines share one where they can.
Result<Case> Split(const Case& test_case, bool by_specializations) {
  Case split = test_case;
  split.clear_modules();
  std::map<std::tuple<uint32_t, std::string, std::string>, uint32_t> made;
  for (Pipeline& pipeline : *split.mutable_pipelines()) {
    std::string specializations;
    if (by_specializations) {
      for (const Specialization& one : pipeline.specializations()) {
        specializations += Format("{}={} ", one.id(), one.bits());
      }
    }
    const auto [found, is_new] = made.try_emplace(
        {pipeline.module(), pipeline.entry_point(), specializations}, split.modules_size());
    if (is_new) {
      Result<Module> module =
          KeepOneEntryPoint(test_case.modules(pipeline.module()), pipeline.entry_point());
      if (!module) return Error(module.error());
      *split.add_modules() = *std::move(module);
    }
    pipeline.set_module(found->second);
    pipeline.clear_entry_point();
  }
  return split;
}

void SetDefaults(Builder& builder, const Pipeline& pipeline) {
  for (Instruction& constant : *builder.mutable_module().mutable_globals()) {
    const std::optional<uint32_t> id = builder.Decoration(constant.result(), spv::DecorationSpecId);
    for (const Specialization& specialization : pipeline.specializations()) {
      if (id != specialization.id()) continue;
      const Shape shape = builder.ShapeOf(constant.type());
      if (shape.kind == Shape::Kind::kBool) {
        constant.set_opcode(specialization.bits() != 0 ? spv::OpSpecConstantTrue
                                                       : spv::OpSpecConstantFalse);
        continue;
      }
      const uint64_t bits = shape.is_signed ? SignExtend(specialization.bits(), shape.width)
                                            : specialization.bits() & WidthMask(shape.width);
      for (int word = 0; word < constant.operands_size(); ++word) {
        constant.mutable_operands(word)->set_literal(bits >> (32 * word));
      }
    }
  }
}

// Returns whether anything had that class.
bool ChangeStorageClass(Module& module, uint32_t from, uint32_t to) {
  bool changed = false;
  for (Instruction& global : *module.mutable_globals()) {
    if ((global.opcode() == spv::OpTypePointer || global.opcode() == spv::OpVariable) &&
        Word(global, 0) == from) {
      global.mutable_operands(0)->set_literal(to);
      changed = true;
    }
  }
  return changed;
}

void ChangePushConstantsToStorage(Builder& builder) {
  if (!ChangeStorageClass(builder.mutable_module(), spv::StorageClassPushConstant,
                          spv::StorageClassStorageBuffer))
    return;
  if (!builder.HasVersion(3)) builder.RequireExtension("SPV_KHR_storage_buffer_storage_class");
  if (builder.HasCapability(spv::CapabilityStoragePushConstant16)) {
    builder.RequireCapability(spv::CapabilityStorageBuffer16BitAccess);
  }
  if (builder.HasCapability(spv::CapabilityStoragePushConstant8)) {
    builder.RequireCapability(spv::CapabilityStorageBuffer8BitAccess);
  }
}

// Descriptors that the module gave one slot keep sharing one.
using Slot = std::tuple<Binding::Kind, uint32_t, uint32_t>;

Slot SlotOf(Binding::Kind kind, uint32_t set, uint32_t binding) {
  return kind == Binding::PUSH_CONSTANTS ? Slot(kind, 0, 0) : Slot(kind, set, binding);
}

// GL has the fewest units for images, then for storage buffers.
int Scarcity(const Descriptor& descriptor) {
  if (!descriptor.is_used) return 3;
  if (descriptor.kind == Binding::STORAGE_IMAGE ||
      descriptor.kind == Binding::STORAGE_TEXEL_BUFFER) {
    return 0;
  }
  return descriptor.kind == Binding::STORAGE_BUFFER ? 1 : 2;
}

struct Numbering {
  uint32_t first;
  uint32_t count;
};

Result<std::map<Slot, Numbering>> Renumber(Builder& builder, std::vector<Descriptor> descriptors) {
  std::ranges::stable_sort(descriptors, {}, Scarcity);
  std::map<Slot, Numbering> numbers;
  for (const Descriptor& descriptor : descriptors) {
    if (descriptor.count == 0) return Error("GL has no descriptor arrays of unstated length");
    uint32_t& count = numbers[SlotOf(descriptor.kind, descriptor.set, descriptor.binding)].count;
    count = std::max(count, descriptor.count);
  }
  uint32_t next = 0;
  std::set<Slot> placed;
  for (const Descriptor& descriptor : descriptors) {
    const Slot slot = SlotOf(descriptor.kind, descriptor.set, descriptor.binding);
    Numbering& numbering = numbers[slot];
    if (placed.insert(slot).second) numbering.first = std::exchange(next, next + numbering.count);
    builder.RemoveDecoration(descriptor.variable, spv::DecorationDescriptorSet);
    builder.RemoveDecoration(descriptor.variable, spv::DecorationBinding);
    builder.Decorate(descriptor.variable, spv::DecorationDescriptorSet, {0});
    builder.Decorate(descriptor.variable, spv::DecorationBinding, {numbering.first});
    if (builder.Decoration(descriptor.variable, spv::DecorationBinding) != numbering.first) {
      return Error("a binding that comes from a decoration group cannot be renumbered for GL");
    }
  }
  return numbers;
}

// The GL back end sees only GLSL, and picks a texture's target from the resource alone.
Result<> CheckImage(const Instruction& type, const Image& image) {
  const uint32_t dimension = Word(type, 1);
  const bool is_arrayed = Word(type, 3) != 0;
  if (dimension == spv::DimBuffer) return {};
  if (dimension > spv::Dim3D || Word(type, 4) != 0 || (is_arrayed && dimension == spv::Dim1D)) {
    return Error("the GL back ends have no cube, multisample or 1D array images");
  }
  if (dimension + 1 != image.dimensions() ||
      is_arrayed != (image.dimensions() < 3 && image.depth() > 1)) {
    return Error("on GL an image must have the shader's dimensions, and an array several layers");
  }
  return {};
}

Result<> CheckBound(const Index& index, const Case& test_case, const Pipeline& pipeline,
                    const Descriptor& descriptor) {
  if (descriptor.kind == Binding::SAMPLER || descriptor.kind == Binding::SAMPLED_IMAGE) {
    return Error("GL has no separate images and samplers");
  }
  bool is_bound = false;
  for (const Binding& binding : pipeline.bindings()) {
    if (SlotOf(binding.kind(), binding.set(), binding.binding()) !=
        SlotOf(descriptor.kind, descriptor.set, descriptor.binding)) {
      continue;
    }
    is_bound = true;
    const Instruction& type = index.Definition(descriptor.type);
    if (type.opcode() != spv::OpTypeImage) continue;
    if (auto fits = CheckImage(type, test_case.resources(binding.resource()).image()); !fits)
      return fits;
  }
  if (is_bound || !descriptor.is_used) return {};
  return Error(Format("the shader uses {}:{}, and the case binds nothing of its kind there",
                      descriptor.set, descriptor.binding));
}

void Rebind(Pipeline& pipeline, const std::map<Slot, Numbering>& numbers) {
  const auto slot_of = [](const Binding& binding) {
    return SlotOf(binding.kind(), binding.set(), binding.binding());
  };
  EraseIf(*pipeline.mutable_bindings(), [&](const Binding& binding) {
    const auto found = numbers.find(slot_of(binding));
    return found == numbers.end() || binding.element() >= found->second.count;
  });
  for (Binding& binding : *pipeline.mutable_bindings()) {
    binding.set_binding(numbers.at(slot_of(binding)).first);
    binding.clear_set();
    if (binding.kind() == Binding::PUSH_CONSTANTS) binding.set_kind(Binding::STORAGE_BUFFER);
  }
}

Result<> LowerModule(Case& test_case, uint32_t number) {
  Module& module = *test_case.mutable_modules(number);
  Builder builder(module);
  const std::vector<Descriptor> descriptors =
      DescriptorsOf(builder, Word(*builder.FindEntryPoint(""), 1));
  const Result<std::map<Slot, Numbering>> numbers = Renumber(builder, descriptors);
  if (!numbers) return Error(numbers.error());
  for (Pipeline& pipeline : *test_case.mutable_pipelines()) {
    if (pipeline.module() != number) continue;
    if (pipeline.subgroup_sizing() != Pipeline::DEVICE_DEFAULT || pipeline.full_subgroups()) {
      return Error("GL has no subgroup size control");
    }
    for (const Descriptor& descriptor : descriptors) {
      if (auto bound = CheckBound(builder, test_case, pipeline, descriptor); !bound) return bound;
    }
    Rebind(pipeline, *numbers);
  }
  ChangePushConstantsToStorage(builder);
  return {};
}

}  // namespace

Result<Case> SplitEntryPoints(const Case& test_case) { return Split(test_case, false); }

Result<Case> BakeSpecializations(const Case& test_case) {
  Result<Case> baked = Split(test_case, true);
  if (!baked) return baked;
  for (Pipeline& pipeline : *baked->mutable_pipelines()) {
    if (pipeline.specializations().empty()) continue;
    Builder builder(*baked->mutable_modules(pipeline.module()));
    SetDefaults(builder, pipeline);
    pipeline.clear_specializations();
  }
  return baked;
}

Case WithPushConstantsInBuffers(Case test_case) {
  uint32_t free = 0;
  for (const Pipeline& pipeline : test_case.pipelines()) {
    for (const Binding& binding : pipeline.bindings()) free = std::max(free, binding.binding() + 1);
  }
  for (const Module& module : test_case.modules()) {
    for (const Descriptor& descriptor : FindDescriptors(Index(module)))
      free = std::max(free, descriptor.binding + 1);
  }
  for (Module& module : *test_case.mutable_modules()) {
    Builder builder(module);
    for (const Descriptor& descriptor : FindDescriptors(builder)) {
      if (descriptor.kind != Binding::PUSH_CONSTANTS) continue;
      builder.Decorate(descriptor.variable, spv::DecorationDescriptorSet, {0});
      builder.Decorate(descriptor.variable, spv::DecorationBinding, {free});
    }
    ChangePushConstantsToStorage(builder);
  }
  for (Pipeline& pipeline : *test_case.mutable_pipelines()) {
    for (Binding& binding : *pipeline.mutable_bindings()) {
      if (binding.kind() != Binding::PUSH_CONSTANTS) continue;
      binding.set_kind(Binding::STORAGE_BUFFER);
      binding.clear_set();
      binding.set_binding(free);
    }
  }
  return test_case;
}

Result<Case> LowerForGl(const Case& test_case) {
  Result<Case> lowered = BakeSpecializations(test_case);
  for (int number = 0; lowered && number < lowered->modules_size(); ++number) {
    if (auto done = LowerModule(*lowered, number); !done) return Error(done.error());
  }
  return lowered;
}

void LowerToFirstVersion(Module& module) {
  Builder builder(module);
  for (const Descriptor& descriptor : FindDescriptors(builder)) {
    if (Word(builder.Definition(descriptor.variable), 0) == spv::StorageClassStorageBuffer &&
        builder.RemoveDecoration(descriptor.type, spv::DecorationBlock)) {
      builder.Decorate(descriptor.type, spv::DecorationBufferBlock);
    }
  }
  ChangeStorageClass(module, spv::StorageClassStorageBuffer, spv::StorageClassUniform);
  for (Instruction& instruction : *module.mutable_preamble()) {
    if (instruction.opcode() != spv::OpEntryPoint) continue;
    const Id function = Word(instruction, 1);
    EraseIf(*instruction.mutable_operands(), [&](const Operand& operand) {
      return operand.has_id() && operand.id() != function &&
             Word(builder.Definition(operand.id()), 0) != spv::StorageClassInput;
    });
  }
  EraseIf(*module.mutable_preamble(), [](const Instruction& instruction) {
    return instruction.opcode() == spv::OpModuleProcessed ||
           (instruction.opcode() == spv::OpExtension &&
            Text(instruction, 0) == "SPV_KHR_storage_buffer_storage_class");
  });
  module.set_version(SpirvVersion(0));
  module.mutable_environment()->set_api(OPENGL);
  module.mutable_environment()->set_spirv_version(SpirvVersion(0));
}

}  // namespace sieve
