// Cuts a case of real size down to the workgroups and bytes that its failure needs.

#include <algorithm>
#include <array>

#include "cases/builder.h"
#include "cases/case.h"
#include "reducers/reduce.h"
#include "reducers/survey.h"

namespace sieve {
namespace {

// Below these, the other reductions are quick enough.
constexpr uint64_t kManyWorkgroups = 16;
constexpr uint64_t kManyBytes = 1 << 16;
// Uniform blocks and vectors are read in units of this.
constexpr uint64_t kAlignment = 16;

using Extent = std::array<uint32_t, 3>;
using Predicate = std::function<bool(const Case&)>;

// Some of a dispatch's workgroups.
struct Box {
  Extent origin;
  Extent size;
};

uint64_t Volume(Extent size) { return uint64_t{size[0]} * size[1] * size[2]; }
Extent GridOf(const Dispatch& dispatch) { return {dispatch.x(), dispatch.y(), dispatch.z()}; }

// The built-in overrides the mode.
std::array<Id, 3> LocalSize(Builder& builder, Id entry) {
  std::vector<Instruction> stated;
  for (const Instruction& mode : builder.module().preamble()) {
    const bool is_mode =
        mode.opcode() == spv::OpExecutionMode || mode.opcode() == spv::OpExecutionModeId;
    if (is_mode && Word(mode, 0) == entry &&
        (Word(mode, 1) == spv::ExecutionModeLocalSize ||
         Word(mode, 1) == spv::ExecutionModeLocalSizeId)) {
      stated.push_back(mode);
    }
  }
  for (const Instruction& global : builder.module().globals()) {
    if (builder.Decoration(global.result(), spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
      stated.push_back(global);
    }
  }
  std::array<Id, 3> size = {};
  for (int axis = 0; axis < 3 && !stated.empty(); ++axis) {
    const Instruction& last = stated.back();
    const uint32_t word = Word(last, last.result() != 0 ? axis : 2 + axis);
    size[axis] = last.opcode() == spv::OpExecutionMode ? builder.Uint(word) : word;
  }
  return size;
}

// Makes a dispatch of the box's size see the ids that the box had in the grid.
void ShiftIds(Module& module, const Pipeline& pipeline, Extent grid, const Box& box) {
  module.clear_source();
  Builder builder(module);
  const std::array<Id, 3> local_size =
      LocalSize(builder, Word(*builder.FindEntryPoint(pipeline.entry_point()), 1));
  const auto shift = [&](Instruction& load) {
    const Instruction pointer = builder.Definition(Word(load, 0));
    const bool is_component =
        reducers::IsAccessChain(pointer.opcode()) && pointer.operands_size() == 2;
    const auto built_in = builder.Decoration(is_component ? Word(pointer, 0) : pointer.result(),
                                             spv::DecorationBuiltIn);
    const bool is_count = built_in == spv::BuiltInNumWorkgroups;
    const bool is_id =
        built_in == spv::BuiltInWorkgroupId || built_in == spv::BuiltInGlobalInvocationId;
    if (!is_count && !(is_id && box.origin != Extent())) return;
    const Id scalar = is_component ? load.type() : builder.MemberType(load.type(), 0);
    std::vector<Id> parts;
    for (size_t axis = 0; axis < 3; ++axis) {
      parts.push_back(
          builder.Constant(scalar, is_count ? grid[axis] - box.size[axis] : box.origin[axis]));
      if (built_in != spv::BuiltInGlobalInvocationId) continue;
      parts.back() = builder.Emit(spv::OpIMul, scalar, {parts.back(), local_size[axis]});
    }
    Id offset = builder.Emit(
        spv::OpCompositeConstruct,
        is_component ? builder.Pointee(builder.TypeOf(Word(pointer, 0))) : load.type(), parts);
    if (is_component)
      offset = builder.Emit(spv::OpVectorExtractDynamic, scalar, {offset, Word(pointer, 1)});
    builder.Rewrite(load, spv::OpIAdd, {builder.Load(pointer.result()), offset});
  };
  for (Function& function : *module.mutable_functions()) {
    for (Block& block : *function.mutable_blocks()) {
      for (int position = block.instructions_size(); position-- > 0;) {
        builder.MoveTo({&function, &block, position});
        if (block.instructions(position).opcode() == spv::OpLoad)
          shift(*block.mutable_instructions(position));
      }
    }
  }
}

// The dispatch gets a pipeline and a module of its own, if others use them.
Case WithBox(Case narrowed, int command, const Box& box) {
  Dispatch& dispatch = *narrowed.mutable_commands(command)->mutable_dispatch();
  const auto module_of = [&](const Dispatch& one) {
    return narrowed.pipelines(static_cast<int>(one.pipeline())).module();
  };
  const auto shares_module = [&](const Command& other) {
    return other.has_dispatch() && module_of(other.dispatch()) == module_of(dispatch);
  };
  if (std::ranges::count_if(narrowed.commands(), shares_module) > 1) {
    Pipeline own = narrowed.pipelines(static_cast<int>(dispatch.pipeline()));
    *narrowed.add_modules() = narrowed.modules(static_cast<int>(own.module()));
    own.set_module(narrowed.modules_size() - 1);
    dispatch.set_pipeline(narrowed.pipelines_size());
    *narrowed.add_pipelines() = std::move(own);
  }
  ShiftIds(*narrowed.mutable_modules(static_cast<int>(module_of(dispatch))),
           narrowed.pipelines(static_cast<int>(dispatch.pipeline())), GridOf(dispatch), box);
  dispatch.set_x(box.size[0]);
  dispatch.set_y(box.size[1]);
  dispatch.set_z(box.size[2]);
  return narrowed;
}

// One workgroup costs little to try, and most faults show in the first or the last.
std::optional<Box> FindBox(const Case& start, int command, const Predicate& still_fails) {
  const Extent grid = GridOf(start.commands(command).dispatch());
  const auto fails = [&](const Box& box) { return still_fails(WithBox(start, command, box)); };
  for (const Extent corner : {Extent(), Extent{grid[0] - 1, grid[1] - 1, grid[2] - 1}}) {
    if (const Box box = {corner, {1, 1, 1}}; fails(box)) return box;
  }
  Box box = {{}, grid};
  while (Volume(box.size) > 1) {
    const auto axis = std::ranges::max_element(box.size) - box.size.begin();
    Box low = box;
    Box high = box;
    low.size[axis] /= 2;
    high.origin[axis] += low.size[axis];
    high.size[axis] -= low.size[axis];
    if (fails(low)) {
      box = low;
    } else if (fails(high)) {
      box = high;
    } else {
      break;
    }
  }
  return box.size != grid ? std::optional(box) : std::nullopt;
}

// Zeroes what nothing accessed. Buffers may end after the last access.
Case WithAccessedBytes(Case narrowed, std::span<const WrittenRange> accessed, bool truncates) {
  for (uint32_t number = 0; Resource& resource : *narrowed.mutable_resources()) {
    const auto ranges = std::ranges::equal_range(accessed, number, {}, &WrittenRange::resource);
    const std::string& contents = resource.contents();
    uint64_t size = ranges.empty() ? 1 : ranges.back().offset + ranges.back().size;
    size = truncates && !resource.has_image()
               ? std::min(contents.size(), (size + kAlignment - 1) / kAlignment * kAlignment)
               : contents.size();
    if (contents.size() >= kManyBytes / 16) {
      std::string kept(size, '\0');
      for (const WrittenRange& range : ranges)
        contents.copy(&kept[range.offset], range.size, range.offset);
      resource.set_contents(std::move(kept));
    }
    ++number;
  }
  for (Pipeline& pipeline : *narrowed.mutable_pipelines()) {
    for (Binding& binding : *pipeline.mutable_bindings()) {
      if (binding.kind() == Binding::SAMPLER) continue;
      const uint64_t size =
          narrowed.resources(static_cast<int>(binding.resource())).contents().size();
      if (binding.offset() + binding.dynamic_offset() + binding.range() > size)
        binding.clear_range();
    }
  }
  return narrowed;
}

}  // namespace

std::optional<Case> Narrow(const Case& start, const Predicate& still_fails,
                           ReferenceOptions options) {
  if (std::ranges::contains(start.modules(), 0U, &Module::version)) return std::nullopt;
  std::optional<Case> best;
  const auto latest = [&]() -> const Case& { return best ? *best : start; };
  const Predicate passes = [&](const Case& candidate) {
    return CheckCase(candidate) && still_fails(candidate);
  };
  for (int command = start.commands_size(); command-- > 0;) {
    if (Volume(GridOf(start.commands(command).dispatch())) < kManyWorkgroups) continue;
    if (const std::optional<Box> box = FindBox(latest(), command, passes))
      best = WithBox(latest(), command, *box);
  }
  uint64_t bytes = 0;
  for (const Resource& resource : start.resources()) bytes += resource.contents().size();
  if (bytes < kManyBytes) return best;
  options.lists_accesses = true;
  const Expected run = RunReference(latest(), options);
  for (const bool truncates : {true, false}) {
    if (!run.finished || !run.samples.empty()) break;
    if (Case candidate = WithAccessedBytes(latest(), run.accessed, truncates); passes(candidate))
      return candidate;
  }
  return best;
}

}  // namespace sieve
