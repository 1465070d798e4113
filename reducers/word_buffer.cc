// Moves a case's inputs and outputs into one array of words, whatever buffers it had. Cases that
// hide one fault then differ only in what the fault needs.

#include <ranges>

#include "cases/builder_parts.h"
#include "cases/random.h"
#include "reducers/buffers.h"
#include "reducers/invocations.h"
#include "reducers/lanes.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

using enum Shape::Kind;

// These edits are alternatives, so they wait until few are left.
constexpr size_t kMostValues = 48;

uint64_t One(Shape shape) { return shape.kind == kFloat ? FloatBits(1, shape.width) : 1; }

// Writes code before a site, which reads or writes a new word at the end of the buffer.
class WordAccess {
 public:
  WordAccess(const Survey& survey, const Site& site, Draft& draft)
      : survey_(survey),
        site_(site),
        draft_(draft),
        builder_(draft.builder()),
        word_(builder_.UintType()) {}

  // Computes one lane of the value anew, `depth` operations deep, from loads of what it was.
  Id Recompute(Id value, uint32_t lane, int depth, bool avoids_zero) {
    const Site* source = survey_.SiteOf(value);
    Shape shape = builder_.ShapeOf(survey_.TypeOf(value));
    if (source == nullptr || shape.count == 0) return value;
    const uint32_t own_lane = std::exchange(shape.count, 1) > 1 ? lane : 0;
    const Id type = builder_.TypeFor(shape);
    if (source->function == ControlFlow::kNone) {
      if ((*source)->type() == type) return value;
      return (*source)->opcode() == spv::OpConstantComposite
                 ? Word(**source, static_cast<int>(lane))
                 : draft_.Zero(type);
    }
    if (depth > 0 && WorksByLane(survey_, **source)) {
      Instruction scalar = ScalarForm(**source, type);
      for (Operand& operand : *scalar.mutable_operands()) {
        if (operand.has_id()) operand.set_id(Recompute(operand.id(), lane, depth - 1, avoids_zero));
      }
      return draft_.InsertBefore(site_, std::move(scalar));
    }
    const Observation* seen = survey_.Observed(value);
    const uint64_t bits =
        seen != nullptr && own_lane < seen->first_value.size() ? seen->first_value[own_lane] : 0;
    return Load(type, bits == 0 && avoids_zero ? One(shape) : bits);
  }

  Id Load(Id type, uint64_t bits) {
    const Shape shape = builder_.ShapeOf(type);
    if (shape.kind == kFloat) bits = FloatBits(FloatValue(bits, shape.width), 32);
    Id value = Add(spv::OpLoad, word_, {NewWord(bits)});
    if (shape.kind == kBool) return Add(spv::OpINotEqual, type, {value, builder_.Uint(0)});
    if (shape.width == 32) return Cast(value, word_, type);
    if (shape.kind == kInt)
      return Add(shape.is_signed ? spv::OpSConvert : spv::OpUConvert, type, {value});
    value = Cast(value, word_, builder_.TypeFor({kFloat, 32, false, 1}));
    return Add(spv::OpFConvert, type, {value});
  }

  void Store(Id value, Id type, uint32_t lane) {
    Shape shape = builder_.ShapeOf(type);
    if (shape.count > 1) {
      shape.count = 1;
      type = builder_.TypeFor(shape);
      value = Add(spv::OpCompositeExtract, type, {value}, {lane});
    }
    if (shape.kind == kBool) {
      value = Add(spv::OpSelect, type = word_, {value, builder_.Uint(1), builder_.Uint(0)});
    } else if (shape.width != 32) {
      type = builder_.TypeFor({shape.kind, 32, false, 1});
      value = Add(shape.kind == kFloat ? spv::OpFConvert : spv::OpUConvert, type, {value});
    }
    value = Cast(value, type, word_);
    Add(spv::OpStore, 0, {NewWord(0), value});
  }

 private:
  Id Add(uint32_t opcode, Id type, WordList ids, WordList literals = {}) {
    Instruction added;
    Fill(added, opcode, type, ids, literals);
    return draft_.InsertBefore(site_, std::move(added));
  }

  Id Cast(Id value, Id from, Id to) {
    return from == to ? value : Add(spv::OpBitcast, to, {value});
  }

  // Returns a pointer to it.
  Id NewWord(uint64_t bits) {
    if (!buffer_) buffer_ = FindOrDeclareBuffer();
    const auto [variable, resource] = *buffer_;
    std::string& contents =
        *draft_.edited().mutable_resources(static_cast<int>(resource))->mutable_contents();
    const uint32_t index = (contents.size() + 3) / 4;
    contents.resize((index + 1) * 4ULL);
    WriteBits(contents, index * 4ULL, 4, bits);
    const Id pointer = builder_.PointerType(Word(builder_.Definition(variable), 0), word_);
    const Id member = builder_.Uint(0);
    return Add(spv::OpAccessChain, pointer, {variable, member, builder_.Uint(index)});
  }

  std::pair<Id, uint32_t> FindOrDeclareBuffer() {
    for (const Instruction& global : survey_.module().globals()) {
      const Binding* binding =
          IsWordBuffer(survey_, global.result()) ? BindingOf(survey_, global.result()) : nullptr;
      if (binding != nullptr &&
          binding->offset() + binding->dynamic_offset() + binding->range() == 0) {
        return {global.result(), binding->resource()};
      }
    }
    const Id array = builder_.Declare(spv::OpTypeRuntimeArray, 0, {word_});
    const Id block = builder_.Declare(spv::OpTypeStruct, 0, {array});
    const bool is_modern = builder_.HasVersion(3);
    const Id variable = builder_.GlobalVariable(
        is_modern ? spv::StorageClassStorageBuffer : spv::StorageClassUniform, block);
    Binding binding;
    binding.set_resource(draft_.edited().resources_size());
    draft_.edited().add_resources()->set_name("words");
    std::set<uint32_t> taken;
    for (const Pipeline& pipeline : survey_.best().pipelines()) {
      for (const Binding& other : pipeline.bindings()) taken.insert(other.binding());
    }
    while (taken.contains(binding.binding())) binding.set_binding(binding.binding() + 1);
    for (Pipeline& pipeline : *draft_.edited().mutable_pipelines()) {
      if (std::cmp_equal(pipeline.module(), survey_.module_number()))
        *pipeline.add_bindings() = binding;
    }
    builder_.Decorate(array, spv::DecorationArrayStride, {4});
    builder_.Decorate(block, is_modern ? spv::DecorationBlock : spv::DecorationBufferBlock);
    builder_.DecorateMember(block, 0, spv::DecorationOffset, {0});
    builder_.Decorate(variable, spv::DecorationDescriptorSet, {0});
    builder_.Decorate(variable, spv::DecorationBinding, {binding.binding()});
    return {variable, binding.resource()};
  }

  const Survey& survey_;
  const Site& site_;
  Draft& draft_;
  Builder& builder_;
  Id word_;
  // The variable and its resource.
  std::optional<std::pair<Id, uint32_t>> buffer_;
};

// The scalars and vectors that the reference saw computed, in order. None if there are many.
std::vector<const Site*> FewValues(const Survey& survey) {
  std::vector<const Site*> values;
  for (const Site& site : survey.sites()) {
    const Observation* seen = survey.Observed(site->result());
    const bool has_value = seen != nullptr && !seen->first_value.empty();
    if (site.IsInBlock() && has_value && survey.ShapeOf(site->type()).count != 0)
      values.push_back(&site);
  }
  if (values.size() > kMostValues) values.clear();
  return values;
}

bool WritesOutput(const Survey& survey, const Instruction& instruction) {
  return instruction.opcode() == spv::OpImageWrite ||
         (instruction.opcode() == spv::OpStore &&
          BindingOf(survey, RootOf(survey, Word(instruction, 0))) != nullptr);
}

// Leaves nothing of the entry point but the value's last operations, and a store of one lane.
void Isolate(const Survey& survey, const Site& value, int depth, bool avoids_zero, uint32_t lane,
             Draft& draft) {
  const Instruction* entry = survey.FindEntryPoint("");
  const Site* function = entry != nullptr ? survey.SiteOf(Word(*entry, 1)) : nullptr;
  if (function == nullptr) return;
  const Site* last = function;
  for (const Site& site : survey.sites().subspan(function->ordinal + 1)) {
    if (site.block != 0) break;
    if (last != function) draft.Remove(draft.At(*last));
    last = &site;
  }
  Fill(draft.At(*last), spv::OpReturn, 0, {}, {});
  draft.Reshape(*last);
  LeaveOneInvocation(survey, draft);
  WordAccess words(survey, *last, draft);
  const Id scalar = words.Recompute(value->result(), lane, depth, avoids_zero);
  Shape shape = survey.ShapeOf(value->type());
  shape.count = 1;
  words.Store(scalar, draft.builder().TypeFor(shape), 0);
}

}  // namespace

// Frees a fault in arithmetic from the loops, branches and invocations that only supplied its
// operands.
Edits IsolateOperations(const Survey& survey) {
  constexpr int kDeepest = 3;
  const std::vector<const Site*> values = FewValues(survey);
  Edits edits;
  for (int depth = 1; depth <= kDeepest; ++depth) {
    for (const Site* value : values) {
      const uint32_t lanes =
          WorksByLane(survey, **value) ? survey.ShapeOf((*value)->type()).count : 0;
      for (uint32_t variant = 0; variant < 2 * lanes; ++variant) {
        // A loop's counter starts at zero, where most faults hide.
        const bool avoids_zero = variant >= lanes;
        edits.push_back({Mix(Mix(value->key, depth), variant), [=, &survey](Draft& draft) {
                           Isolate(survey, *value, depth, avoids_zero, variant % lanes, draft);
                         }});
      }
    }
  }
  return edits;
}

// The last output gives way to each value in turn, so the first that is wrong ends the slice.
Edits StoreEarlierValues(const Survey& survey) {
  const auto backwards = std::views::reverse(survey.sites());
  const auto last = std::ranges::find_if(
      backwards, [&](const Site& site) { return WritesOutput(survey, *site); });
  Edits edits;
  if (last == backwards.end()) return edits;
  const Site* output = &*last;
  for (const Site* value : FewValues(survey)) {
    // Nothing has had a chance to go wrong in an input.
    if ((*value)->opcode() == spv::OpLoad && IsWordBuffer(survey, RootOf(survey, Word(**value, 0))))
      continue;
    for (uint32_t lane = 0; lane < survey.ShapeOf((*value)->type()).count; ++lane) {
      edits.push_back({Mix(value->key, lane), [&survey, output, value, lane](Draft& draft) {
                         WordAccess(survey, survey.sites()[value->ordinal + 1], draft)
                             .Store((*value)->result(), (*value)->type(), lane);
                         draft.Remove(draft.At(*output));
                       }});
    }
  }
  return edits;
}

// Where a constant would let an optimiser fold the fault away, the value comes from the buffer.
Edits LoadValues(const Survey& survey) {
  Edits edits;
  for (const std::vector<const Site*> values = FewValues(survey);
       const Site* value : std::views::reverse(values)) {
    if (survey.ShapeOf((*value)->type()).count != 1) continue;
    edits.push_back(
        {value->key, [&survey, value](Draft& draft) {
           draft.Replace(
               draft.At(*value),
               WordAccess(survey, *value, draft).Recompute((*value)->result(), 0, 0, false));
         }});
  }
  return edits;
}

}  // namespace sieve::reducers
