#include <set>

#include "cases/addresses.h"
#include "cases/binary.h"
#include "cases/case.h"
#include "cases/images.h"
#include "cases/index.h"
#include "cases/scalars.h"
#include "cases/texel_format.h"
#include "cases/text.h"
#include "formats/amber_form.h"
#include "formats/amber_reader.h"
#include "formats/amber_requirements.h"
#include "formats/disassemble.h"
#include "formats/retype.h"
#include "formats/write.h"

namespace sieve {
namespace {

using namespace formats;

constexpr size_t kValuesPerLine = 8;

std::string RealText(double value) {
  return ExactText(FLOAT64, FloatBits(value, 64)).value_or("0.0");
}

std::string OneWord(std::string_view text) {
  std::string word(text);
  const auto is_special = [](char letter) {
    return letter <= ' ' || std::string_view("#\\\"").contains(letter);
  };
  std::ranges::replace_if(word, is_special, '_');
  return word;
}

class AmberWriter {
 public:
  explicit AmberWriter(const Case& form) : case_(form) {}

  Result<std::string> Run() {
    text_ = "#!amber\n" + AmberRequirements(case_);
    for (const Module& module : case_.modules()) {
      if (Result<> written = WriteShader(module); !written) return Error(written.error());
    }
    text_ += '\n';
    for (const Resource& resource : case_.resources()) WriteBuffer(resource);
    WriteAddresses();
    const size_t sampler_place = text_.size();
    for (const Pipeline& pipeline : case_.pipelines()) WritePipeline(pipeline);
    std::string samplers;
    for (size_t nth = 0; nth < samplers_.size(); ++nth) {
      samplers += Format("SAMPLER sampler_{}{}\n", nth, samplers_[nth]);
    }
    text_.insert(sampler_place, samplers);
    text_ += '\n';
    for (const Command& command : case_.commands()) WriteCommand(command);
    return std::move(text_);
  }

 private:
  const Resource& ResourceAt(uint32_t index) const {
    return case_.resources(static_cast<int>(index));
  }

  Result<> WriteShader(const Module& module) {
    std::string_view language = module.source().language() == Source::GLSL ? "GLSL" : "SPIRV-ASM";
    std::string body = module.source().text();
    Environment environment = module.environment();
    // Of a program, the text is what compilers get.
    const bool is_compiled = module.version() != 0 && module.source().program().empty();
    if (is_compiled) {
      environment = EnvironmentOf(module);
      language = "SPIRV-ASM";
      Disassembly disassembly = DisassembleModule(module);
      body = std::move(disassembly.text);
      // Amber ends a shader at those three letters, wherever they stand.
      if (!disassembly.can_be_renumbered || body.contains("END") || NormalizeText(body) != body) {
        language = "SPIRV-HEX";
        body.clear();
        for (size_t count = 0; const unsigned char byte : EncodeSpirv(module)) {
          body += Format("0x{:02x}{}", byte, ++count % 16 == 0 ? '\n' : ' ');
        }
      }
    } else if (module.source().language() > Source::ASSEMBLY || body.empty()) {
      return Error("AmberScript takes only SPIR-V and GLSL, so the module must be compiled first");
    } else if (body.contains("END")) {
      return Error("Amber would end the shader at the letters END in its source");
    }
    text_ += Format("\nSHADER compute {} {}", module.name(), language);
    if (environment.spirv_version() != 0) {
      // The assembly's own header gives the rest of a compiled module's environment.
      const std::string name = EnvironmentName(environment);
      const bool is_named =
          !is_compiled && ParseEnvironment(name)->spirv_version() == environment.spirv_version();
      text_ +=
          " TARGET_ENV " + (is_named && !name.contains("spv")
                                ? name
                                : Format("spv1.{}", (environment.spirv_version() >> 8) & 0xff));
    }
    text_ += Format("\n{}{}END\n", body, body.ends_with('\n') ? "" : "\n");
    return {};
  }

  void WriteBuffer(const Resource& resource) {
    const ScalarType type = resource.element_type();
    const uint32_t size = ByteSize(type);
    const std::optional<TexelFormat> format = FindTexelFormat(resource.format());
    std::string_view contents = resource.contents();
    if (resource.image().levels() > 1) {
      contents =
          contents.substr(0, LevelOf(resource.image(), 1).first_texel * format->TexelBytes());
    }
    const std::string type_name = format ? format->Name() : std::string(kAmberScalarNames.at(type));
    const bool is_uniform =
        contents.size() >= size &&
        contents.compare(size, contents.size(), contents, 0, contents.size() - size) == 0;
    // Amber's FILL takes floats only for plain types of 32 and 64 bits.
    const uint64_t first = is_uniform ? ReadBits(contents, 0, size) : 0;
    const bool is_filled =
        contents.empty() || (is_uniform && (first == 0 || (!format && type != FLOAT16)));
    if (resource.has_image()) {
      const Image& image = resource.image();
      text_ += Format("IMAGE {} FORMAT {}", resource.name(), type_name);
      if (image.samples() > 1) text_ += Format(" SAMPLES {}", image.samples());
      if (image.levels() > 1) text_ += Format(" MIP_LEVELS {}", image.levels());
      text_ += Format(" DIM_{}D WIDTH {}", std::clamp(image.dimensions(), 1U, 3U), image.width());
      if (image.dimensions() > 1 || image.height() > 1)
        text_ += Format(" HEIGHT {}", image.height());
      if (image.dimensions() > 2 || image.depth() > 1) text_ += Format(" DEPTH {}", image.depth());
      if (image.samples() > 1) return text_.push_back('\n');
    } else {
      text_ += Format("BUFFER {} DATA_TYPE {}", resource.name(), type_name);
      if (is_filled)
        text_ += Format(" SIZE {}", contents.size() / (format ? format->TexelBytes() : size));
    }
    if (is_filled) {
      text_ += Format(" FILL {}\n", *ExactText(type, first));
      return;
    }
    text_ += " DATA";
    for (size_t nth = 0; nth < contents.size() / size; ++nth) {
      text_ += nth % kValuesPerLine == 0 ? "\n  " : " ";
      text_ += *ExactText(type, ReadBits(contents, nth * size, size));
    }
    text_ += "\nEND\n";
  }

  void WriteAddresses() {
    const AddressMap addresses(case_);
    std::string lines;
    for (const Resource& holder : case_.resources()) {
      for (const HeldAddress& held : addresses.In(holder)) {
        lines += Format("ADDRESS_OF {}{} IN {} IDX {}\n", ResourceAt(held.target).name(),
                        held.distance != 0 ? Format(" OFFSET {}", held.distance) : "",
                        holder.name(), held.offset);
      }
    }
    if (lines.empty()) return;
    text_ +=
        "# Amber cannot store a buffer's device address; spirv-sieve runs these lines.\n" + lines;
  }

  void WritePipeline(const Pipeline& pipeline) {
    const Module& module = case_.modules(static_cast<int>(pipeline.module()));
    text_ += Format("\nPIPELINE compute {}\n  ATTACH {}", pipeline.name(), module.name());
    const Instruction* entry = Index(module).FindEntryPoint(pipeline.entry_point());
    const std::string entry_name(entry != nullptr ? Text(*entry, 2) : pipeline.entry_point());
    if (!entry_name.empty() && entry_name != "main") text_ += " ENTRY_POINT " + entry_name;
    for (const Specialization& given : pipeline.specializations()) {
      text_ += Format(" \\\n    SPECIALIZE {} AS uint32 {}", given.id(), given.bits() & UINT32_MAX);
    }
    text_ += '\n';
    // A compiled module has been through them.
    if (module.version() == 0 && !module.script_passes().empty()) {
      text_ += Format("  SHADER_OPTIMIZATION {}\n    {}\n  END\n", module.name(),
                      Join(module.script_passes() | std::views::transform(OneWord), "\n    "));
    }
    WriteSubgroup(pipeline, module.name());

    std::map<std::tuple<bool, uint32_t, uint32_t>, std::vector<const Binding*>> arrays;
    for (const Binding& binding : pipeline.bindings()) {
      arrays[{binding.kind() == Binding::PUSH_CONSTANTS, binding.set(), binding.binding()}]
          .push_back(&binding);
    }
    for (auto& [place, elements] : arrays) {
      std::ranges::stable_sort(elements, {}, &Binding::element);
      WriteBind(elements);
    }
    text_ += "END\n";
  }

  void WriteSubgroup(const Pipeline& pipeline, const std::string& shader) {
    const Pipeline::SubgroupSizing sizing = pipeline.subgroup_sizing();
    if (sizing == Pipeline::DEVICE_DEFAULT && !pipeline.full_subgroups()) return;
    text_ += Format("  SUBGROUP {}\n", shader);
    if (pipeline.full_subgroups()) text_ += "    FULLY_POPULATED on\n";
    if (sizing == Pipeline::VARYING) text_ += "    VARYING_SIZE on\n";
    if (sizing == Pipeline::SMALLEST) text_ += "    REQUIRED_SIZE MIN\n";
    if (sizing == Pipeline::LARGEST) text_ += "    REQUIRED_SIZE MAX\n";
    if (sizing == Pipeline::REQUIRED) {
      text_ += Format("    REQUIRED_SIZE {}\n", pipeline.required_subgroup_size());
    }
    text_ += "  END\n";
  }

  // Its name, after a space.
  std::string SamplerWord(const Binding& binding) {
    const std::string options = SamplerOptionsText(SamplerOf(binding));
    if (!std::ranges::contains(samplers_, options)) samplers_.push_back(options);
    return Format(" sampler_{}", std::ranges::find(samplers_, options) - samplers_.begin());
  }

  void WriteBind(const std::vector<const Binding*>& elements) {
    const Binding& first = *elements[0];
    const bool is_sampler = first.kind() == Binding::SAMPLER;
    const bool is_combined = first.kind() == Binding::COMBINED_IMAGE_SAMPLER;
    text_ += Format("  BIND {}{}", is_sampler ? "SAMPLER" : "BUFFER",
                    elements.size() > 1 ? "_ARRAY" : "");
    std::string dynamic_offsets;
    std::string offsets;
    std::string ranges;
    for (const Binding* binding : elements) {
      text_ += binding->kind() == Binding::SAMPLER ? SamplerWord(*binding)
                                                   : " " + ResourceAt(binding->resource()).name();
      dynamic_offsets += Format(" {}", binding->dynamic_offset());
      offsets += Format(" {}", binding->offset());
      ranges += binding->range() == 0 ? " -1" : Format(" {}", binding->range());
    }
    if (!is_sampler) {
      text_ += Format(" AS {}{}", kAmberBindingNames.at(first.kind()),
                      first.has_dynamic_offset() ? "_dynamic" : "");
    }
    if (is_combined) text_ += " SAMPLER" + SamplerWord(first);
    if (first.kind() != Binding::PUSH_CONSTANTS) {
      text_ += Format(" DESCRIPTOR_SET {} BINDING {}", first.set(), first.binding());
      if (first.base_level() != 0) text_ += Format(" BASE_MIP_LEVEL {}", first.base_level());
      if (first.has_dynamic_offset()) text_ += " OFFSET" + dynamic_offsets;
      if (std::ranges::any_of(elements, &Binding::offset)) text_ += " DESCRIPTOR_OFFSET" + offsets;
      if (std::ranges::any_of(elements, &Binding::range)) text_ += " DESCRIPTOR_RANGE" + ranges;
    }
    text_ += '\n';
  }

  void WriteCommand(const Command& command) {
    if (command.has_dispatch()) {
      const Dispatch& dispatch = command.dispatch();
      text_ +=
          Format("RUN {} {} {} {}\n", case_.pipelines(static_cast<int>(dispatch.pipeline())).name(),
                 dispatch.x(), dispatch.y(), dispatch.z());
      return;
    }
    if (command.has_copy()) {
      text_ += Format("COPY {} TO {}\n", ResourceAt(command.copy().from()).name(),
                      ResourceAt(command.copy().to()).name());
      return;
    }
    const Expect& expect = command.expect();
    const Resource& resource = ResourceAt(expect.resource());
    if (expect.comparison() == Expect::SAME_BYTES ||
        expect.comparison() == Expect::ROOT_MEAN_SQUARE_ERROR) {
      text_ += Format("EXPECT {} {} {}", resource.name(), kAmberComparisons.at(expect.comparison()),
                      ResourceAt(expect.other_resource()).name());
      if (expect.comparison() != Expect::SAME_BYTES)
        text_ += " TOLERANCE " + RealText(expect.largest_error());
      text_ += '\n';
      return;
    }
    const Retyped retyped = Retype(expect, resource.element_type());
    if (retyped.weakened > 0) {
      text_ += Format(
          "# {} expected values are checked loosely or not at all, since a buffer has one type.\n",
          retyped.weakened);
    }
    for (const Expect& part : retyped.expectations) WriteProbes(part, resource);
  }

  void WriteProbes(const Expect& expect, const Resource& resource) {
    const uint32_t size = ByteSize(expect.type());
    const std::optional<TexelFormat> format = FindTexelFormat(resource.format());
    const uint32_t element = format ? format->TexelBytes() : size;
    const Probe* last = nullptr;
    size_t count = 0;
    for (const Probe& probe : expect.probes()) {
      // Amber starts a probe only at a whole element.
      const bool is_full = count >= kValuesPerLine && probe.offset() % element == 0;
      if (last == nullptr || is_full || probe.offset() != last->offset() + size ||
          probe.tolerance() != last->tolerance() ||
          probe.tolerance_is_percent() != last->tolerance_is_percent()) {
        text_ += Format("{}EXPECT {} IDX {}", last != nullptr ? "\n" : "", resource.name(),
                        probe.offset());
        const bool needs_tolerance = probe.tolerance() != 0 || expect.type() == FLOAT64;
        if (expect.comparison() == Expect::EQUAL && needs_tolerance) {
          text_ += Format(" TOLERANCE {}{}", RealText(probe.tolerance()),
                          probe.tolerance_is_percent() ? "%" : "");
        }
        text_ += Format(" {}", kAmberComparisons.at(expect.comparison()));
        count = 0;
      }
      // Amber does not round an expected half, so it needs every digit.
      text_ += ' ' + (expect.type() == FLOAT16 ? RealText(FloatValue(probe.bits(), 16))
                                               : *ExactText(expect.type(), probe.bits()));
      last = &probe;
      ++count;
    }
    text_ += '\n';
  }

  const Case& case_;
  std::string text_;
  // The options of each.
  std::vector<std::string> samplers_;
};

}  // namespace

Result<std::string> AmberScriptText(const Case& written) {
  if (!written.unsupported().empty()) return Error("unsupported: " + written.unsupported());
  return ToAmberForm(written).and_then([](const Case& form) { return AmberWriter(form).Run(); });
}

}  // namespace sieve
