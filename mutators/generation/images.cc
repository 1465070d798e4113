// Storage images and texel buffers. Each invocation has texels of its own.

#include "cases/texel_format.h"
#include "mutators/generation/statements.h"

namespace sieve {
namespace {

// Of each invocation, along x.
constexpr uint32_t kTexels = 2;
// Along the other axes.
constexpr uint32_t kExtent = 2;

// The operands of OpTypeImage.
enum ImageOperand : uint8_t { kSampledType = 0, kDim = 1, kArrayed = 3, kFormat = 6 };

uint32_t CountAxes(uint32_t dim, bool is_arrayed) {
  return (dim == spv::DimBuffer ? 1 : dim + 1) + (is_arrayed ? 1 : 0);
}

Id DeclareImage(Generator& generator) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  uint32_t dim =
      random.Pick({spv::Dim2D, spv::Dim2D, spv::Dim2D, spv::Dim3D, spv::Dim1D, spv::DimBuffer});
  if (dim == spv::Dim1D || dim == spv::DimBuffer) {
    const uint32_t capability =
        dim == spv::Dim1D ? spv::CapabilityImage1D : spv::CapabilityImageBuffer;
    if (generator.swarm.Allows(capability)) {
      builder.RequireCapability(capability);
    } else {
      dim = spv::Dim2D;
    }
  }
  const bool is_arrayed = dim == spv::Dim2D && random.OneIn(4);
  // Those that every device supports.
  const uint32_t format =
      random.Pick({spv::ImageFormatR32ui, spv::ImageFormatR32ui, spv::ImageFormatR32i,
                   spv::ImageFormatR32f, spv::ImageFormatRgba32ui, spv::ImageFormatRgba32i,
                   spv::ImageFormatRgba32f, spv::ImageFormatRgba8ui, spv::ImageFormatRgba8i,
                   spv::ImageFormatRgba16ui, spv::ImageFormatRgba16i});
  const TexelFormat texel = *FindSpirvTexelFormat(format);
  const Shape channel = texel.encoding == TexelFormat::Encoding::kFloat
                            ? kFloatShape
                            : WithSign(kIntShape, texel.encoding == TexelFormat::Encoding::kSint);
  const Id type = builder.Intern(spv::OpTypeImage, 0, {builder.TypeFor(channel)},
                                 {dim, 0, is_arrayed ? 1U : 0U, 0, 2, format});
  const Id variable = builder.GlobalVariable(spv::StorageClassUniformConstant, type);

  const uint32_t axes = CountAxes(dim, is_arrayed);
  Image image;
  image.set_dimensions(CountAxes(dim, false));
  image.set_width(kTexels * generator.swarm.Invocations());
  image.set_height(axes > 1 ? kExtent : 1);
  image.set_depth(axes > 2 ? kExtent : 1);
  image.set_samples(1);
  std::vector<Field> fields(image.width() * image.height() * image.depth() * texel.channels);
  for (uint32_t at = 0; at < fields.size(); ++at) {
    fields[at] = {at * texel.channel_bytes, WithWidth(channel, 8 * texel.channel_bytes)};
  }
  Resource resource;
  resource.set_format(texel.Name());
  resource.set_element_type(texel.StoredType());
  resource.mutable_contents()->resize(fields.size() * texel.channel_bytes);
  if (dim != spv::DimBuffer) *resource.mutable_image() = image;
  generator.harness->Bind(
      variable, dim == spv::DimBuffer ? Binding::STORAGE_TEXEL_BUFFER : Binding::STORAGE_IMAGE,
      std::move(resource), std::move(fields));
  return variable;
}

Id DrawCoordinate(Generator& generator, uint32_t axes) {
  Builder& builder = generator.builder;
  const Id integer = builder.TypeFor(kIntShape);
  std::vector<Id> parts = {generator.Below(integer, kTexels)};
  if (const Id invocation = generator.frame.global_index) {
    const Id first = builder.Emit(spv::OpIMul, integer, {invocation, builder.Uint(kTexels)});
    parts[0] = builder.Emit(spv::OpIAdd, integer, {first, parts[0]});
  }
  if (axes == 1) return parts[0];
  while (parts.size() < axes) parts.push_back(generator.Below(integer, kExtent));
  return builder.Emit(spv::OpCompositeConstruct, builder.TypeFor(WithCount(kIntShape, axes)),
                      parts);
}

}  // namespace

void AddImageAccess(Generator& generator) {
  Builder& builder = generator.builder;
  Random& random = generator.random;
  if (generator.images.empty() || (generator.images.size() < 3 && random.OneIn(6))) {
    generator.images.push_back(DeclareImage(generator));
  }
  const Id variable = random.Pick(generator.images);
  const Instruction& image = builder.Definition(builder.Pointee(builder.TypeOf(variable)));
  const uint32_t axes = CountAxes(Word(image, kDim), Word(image, kArrayed) != 0);
  if (random.OneIn(8) && generator.swarm.Allows(spv::CapabilityImageQuery)) {
    builder.RequireCapability(spv::CapabilityImageQuery);
    const Id size = builder.TypeFor(WithCount(kIntShape, axes));
    generator.Compute(spv::OpImageQuerySize, size, {builder.Load(variable)});
    return;
  }
  const TexelFormat texel = *FindSpirvTexelFormat(Word(image, kFormat));
  const Id scalar = Word(image, kSampledType);
  const Shape channel = builder.ShapeOf(scalar);
  const Id vector = builder.TypeFor(WithCount(channel, 4));
  const Id coordinate = DrawCoordinate(generator, axes);
  if (texel.channels == 1 && IsInt(channel) && random.OneIn(3)) {
    const Id type = builder.PointerType(spv::StorageClassImage, scalar);
    AddAtomicOn(generator, builder.Emit(spv::OpImageTexelPointer, type,
                                        {variable, coordinate, builder.Uint(0)}));
  } else if (random.OneIn(2)) {
    generator.Compute(spv::OpImageRead, vector, {builder.Load(variable), coordinate});
  } else {
    // A value that does not fit a narrow channel is stored as an undefined one.
    const Id value =
        texel.channel_bytes < 4 ? generator.Below(vector, 128) : generator.Recent(vector);
    builder.Emit(spv::OpImageWrite, 0, {builder.Load(variable), coordinate, value});
  }
}

}  // namespace sieve
