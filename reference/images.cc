// The instructions on images and texel buffers.

#include <algorithm>

#include "reference/image_operands.h"
#include "reference/machine.h"
#include "reference/sampling.h"

namespace sieve::reference {
namespace {

// A sample takes about as long as this many other steps.
constexpr uint64_t kStepsOfSample = 64;

const Instruction& ImageTypeOf(const Type& type) {
  return type.opcode == spv::OpTypeImage ? *type.declaration : ImageTypeOf(*type.element);
}

// Floats, signed integers and unsigned integers each need a format of their own kind.
bool SuitsFormat(const Step& access, const Shape& texel, const TexelFormat& format) {
  if (texel.kind == Shape::Kind::kFloat) return !format.IsInteger();
  using enum TexelFormat::Encoding;
  return format.encoding ==
         (ImageOperands(access).is_signed.value_or(texel.is_signed) ? kSint : kUint);
}

bool IsQuery(uint32_t opcode) {
  return opcode == spv::OpImageQuerySize || opcode == spv::OpImageQuerySizeLod ||
         opcode == spv::OpImageQueryLevels || opcode == spv::OpImageQuerySamples;
}

bool Samples(uint32_t opcode) {
  return opcode == spv::OpImageSampleExplicitLod || opcode == spv::OpImageSampleProjExplicitLod ||
         opcode == spv::OpImageGather;
}

void Query(const Evaluation& evaluation, const ImageView& view) {
  const uint32_t opcode = evaluation.step.code;
  const Scalar level = opcode == spv::OpImageQuerySizeLod ? evaluation.In(1) : Scalar();
  const bool exists = level.bits < view.levels.size();
  std::array<uint64_t, 3> answer = view.levels[exists ? level.bits : 0].extents;
  if (opcode == spv::OpImageQueryLevels) answer = {view.levels.size()};
  if (opcode == spv::OpImageQuerySamples) answer = {view.samples};
  if (view.dimension == spv::DimCube) answer[2] /= 6;
  const NoteId note = exists || !level.IsExact()
                          ? evaluation.ledger.Taint(level.note)
                          : evaluation.ledger.Undefined("an image has no such level");
  for (uint32_t component = 0; component < evaluation.CountOut(); ++component) {
    evaluation.Out(component) = {answer.at(component), note};
  }
}

// The texel that an instruction's integers name.
struct Addressed {
  std::optional<uint64_t> offset;
  bool has_level = true;
};

Addressed Address(const Evaluation& evaluation, const ImageView& view) {
  const auto integer = [&](size_t operand, uint32_t component = 0) -> uint64_t {
    if (operand == 0) return 0;
    evaluation.ledger.Decide(evaluation.In(operand, component).note, "an address");
    return SignExtend(evaluation.In(operand, component).bits, evaluation.WidthIn(operand));
  };
  const ImageOperands operands(evaluation.step);
  const uint64_t level = integer(operands.level);
  if (level >= view.levels.size()) return {.has_level = false};
  std::array<uint64_t, 3> coordinates = {};
  for (uint32_t axis = 0; axis < view.coordinate_count; ++axis) {
    coordinates[axis] = integer(1, axis) + (axis < view.axes ? integer(operands.offset, axis) : 0);
  }
  return {view.Locate(level, coordinates, integer(operands.sample))};
}

Texel Filled(NoteId note) {
  Texel texel;
  texel.fill({0, note});
  return texel;
}

}  // namespace

Texel Machine::AccessOutside(const Evaluation& evaluation, ImageView& view, bool has_level) {
  const auto has = [&](std::string_view feature) {
    return std::ranges::contains(world_.test_case.requirements(), feature);
  };
  const uint32_t opcode = evaluation.step.code;
  const bool is_buffer = view.dimension == spv::DimBuffer;
  const bool only_reads = opcode == spv::OpImageRead || opcode == spv::OpImageFetch;
  const bool is_exact = has(is_buffer ? "robustBufferAccess2" : "robustImageAccess2");
  const bool is_robust = is_exact || has(is_buffer ? "robustBufferAccess" : "robustImageAccess");
  // GL lets no access outside do harm, and Vulkan no write outside an image.
  const bool is_gl =
      world_.test_case.modules(static_cast<int>(program_.module)).environment().api() != VULKAN;
  const bool is_harmless = is_gl || !has_level || (!is_buffer && opcode == spv::OpImageWrite);
  view.was_written_outside |= !only_reads;
  view.was_read_outside |= only_reads;
  if (!is_harmless && !is_robust) {
    ledger_.Void(is_buffer ? "an access is outside the texel buffer"
                           : "a texel is read outside the image");
  } else if (!is_harmless && is_buffer && !is_exact && !only_reads) {
    ledger_.Report(Problem::Kind::kOpenPath, "an access is outside the texel buffer",
                   "robust buffer access allows several results");
  }
  if (!is_exact && (!is_robust || !has_level)) {
    return Filled(ledger_.Undefined("a texel is read outside the image"));
  }
  const NoteId open = ledger_.Open("robust access allows several values for a texel outside");
  if (view.was_written_outside || (is_buffer && !is_exact)) return Filled(open);
  const bool has_alpha = view.format.channels == 4;
  Texel texel = has_alpha ? Texel() : DefaultTexel(view.format);
  if (!is_exact) texel[3].note = open;
  return texel;
}

void Machine::ImageStep(const Evaluation& evaluation) {
  const uint32_t opcode = evaluation.step.code;
  Pointer image = Pointer::From(evaluation.In(0));
  if (opcode == spv::OpSampledImage) {
    // An image has no layout, so its place holds the number of the sampler's object.
    image.layout = Pointer::From(evaluation.In(1)).object;
    evaluation.Out() = {image.ToScalar().bits,
                        ledger_.Taint(evaluation.In(0).note, evaluation.In(1).note)};
    return;
  }
  const Object* object = Resolve(evaluation.In(0), 0);
  if (!object) ledger_.GiveUp(Problem::Kind::kUndefinedBehaviour, "an image is not bound");
  const Instruction& type = ImageTypeOf(evaluation.TypeIn(0));
  const Binding& binding = *program_.objects[image.object].binding;
  ImageView& view =
      image_views_
          .try_emplace({&binding, &type}, type, binding, *object->resource, object->size, ledger_)
          .first->second;
  if (IsQuery(opcode)) return Query(evaluation, view);
  if (opcode == spv::OpImageTexelPointer) {
    const auto [offset, has_level] = Address(evaluation, view);
    if (!offset) AccessOutside(evaluation, view, has_level);
    const Pointer pointer =
        offset ? Pointer{static_cast<uint32_t>(*offset), image.object, evaluation.step.words[0]}
               : Pointer{.offset = 1};
    evaluation.Out() = pointer.ToScalar();
    return;
  }
  const bool writes = opcode == spv::OpImageWrite;
  const Shape& shape = writes ? evaluation.TypeIn(2).shape : evaluation.TypeOut().shape;
  const bool is_float = shape.kind == Shape::Kind::kFloat;
  if (is_float && shape.width != 32)
    ledger_.Unsupported("the reference models only 32-bit float texels");
  if (writes) return WriteImage(evaluation, *object, view);
  const auto read = [&](uint64_t offset) {
    Record(*object, offset, view.format.TexelBytes());
    return ReadTexel(*object->storage, object->offset + offset, view.format, shape.width, ledger_);
  };
  Texel texel;
  if (!SuitsFormat(evaluation.step, shape, view.format)) {
    texel = Filled(ledger_.Undefined("a texel is read as another type than its format's"));
  } else if (Samples(opcode)) {
    const Binding* sampler = image.layout != 0 ? program_.objects[image.layout].binding : &binding;
    if (!sampler || !HasSampler(*sampler)) {
      ledger_.GiveUp(Problem::Kind::kUndefinedBehaviour, "a sampler is not bound");
    }
    world_.expected.steps += kStepsOfSample;
    const auto shared_step = [&](uint64_t offset) {
      return SharedStep(*object->storage, object->offset + offset, view.format, ledger_);
    };
    texel = Sample(evaluation, view, SamplerOf(*sampler), {read, shared_step});
  } else {
    const auto [offset, has_level] = Address(evaluation, view);
    texel = offset ? read(*offset) : AccessOutside(evaluation, view, has_level);
  }
  std::copy_n(texel.begin(), shape.count, &evaluation.Out());
}

void Machine::WriteImage(const Evaluation& evaluation, const Object& object, ImageView& view) {
  const auto [offset, has_level] = Address(evaluation, view);
  if (!offset) {
    AccessOutside(evaluation, view, has_level);
    return;
  }
  const TexelFormat& format = view.format;
  const Shape& shape = evaluation.TypeIn(2).shape;
  Texel words = {};
  if (!SuitsFormat(evaluation.step, shape, format) || shape.count < format.channels) {
    words = Filled(ledger_.Undefined("a texel does not fit the image's format"));
  } else {
    std::copy_n(&evaluation.In(2), format.channels, words.begin());
    words = EncodeTexel(words, format, shape.width, ledger_);
  }
  Record(object, *offset, format.TexelBytes());
  for (uint32_t word = 0; word < format.Words(); ++word) {
    ledger_.Stored(words[word].note);
    object.storage->Write(object.offset + *offset + (word * format.channel_bytes),
                          format.channel_bytes, words[word]);
  }
}

}  // namespace sieve::reference
