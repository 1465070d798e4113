#include "programs/program_case.h"

#include <ranges>
#include <set>

#include "cases/case.h"
#include "cases/instruction.h"
#include "cases/scalars.h"
#include "cases/text.h"
#include "programs/check.h"
#include "programs/glsl/print.h"
#include "programs/layout.h"
#include "reference/assumptions.h"

namespace sieve::programs {
namespace {

// How to show the buffer to a person.
ScalarType ElementTypeOf(const Program& program, const Buffer& buffer) {
  std::set<Type> scalars;
  ForEachScalar(program, buffer,
                [&](const Variable&, uint32_t, Type scalar, uint32_t) { scalars.insert(scalar); });
  const Type first = *scalars.begin();
  if (scalars.size() > 1) return UINT32;
  return first.base == FLOAT ? FloatScalarType(first.width)
                             : IntegerScalarType(first.width, first.base == INT);
}

void AddBuffers(const Program& program, Case& made, Pipeline& pipeline) {
  for (uint32_t number = 0; const Buffer& buffer : program.buffers()) {
    Resource& resource = *made.add_resources();
    resource.set_name(Format("B{}", number));
    resource.set_contents(ContentsOf(program, buffer));
    resource.set_element_type(ElementTypeOf(program, buffer));
    Binding& binding = *pipeline.add_bindings();
    binding.set_kind(buffer.kind() == Buffer::PUSH_CONSTANTS ? Binding::PUSH_CONSTANTS
                     : buffer.kind() == Buffer::UNIFORM      ? Binding::UNIFORM_BUFFER
                                                             : Binding::STORAGE_BUFFER);
    if (buffer.kind() != Buffer::PUSH_CONSTANTS) binding.set_binding(number);
    binding.set_resource(number++);
  }
}

// The case without its text and its tree, which the reference does not need.
Case Runnable(const Program& program, SourceMap* map) {
  Case made = NewCase();
  Module& module = *made.add_modules();
  module.set_name("shader");
  SourceMap own = Lower(program, module);
  if (map != nullptr) *map = std::move(own);
  module.mutable_environment()->set_api(ApiOf(program));
  module.mutable_environment()->set_spirv_version(module.version());
  module.mutable_environment()->set_vulkan_minor(1);
  *module.mutable_environment() = EnvironmentOf(module);

  Pipeline& pipeline = *made.add_pipelines();
  pipeline.set_name("pipeline");
  AddBuffers(program, made, pipeline);
  for (const Variable& global : program.globals()) {
    if (global.kind() != Variable::SPECIALIZED || global.values().empty()) continue;
    Specialization& specialization = *pipeline.add_specializations();
    specialization.set_id(global.id());
    specialization.set_bits(global.values(0));
  }
  Dispatch& dispatch = *made.add_commands()->mutable_dispatch();
  dispatch.set_x(1);
  dispatch.set_y(1);
  dispatch.set_z(1);
  return made;
}

void AddSource(const Program& program, Case& made) {
  Source& source = *made.mutable_modules(0)->mutable_source();
  source.set_language(Source::GLSL);
  source.set_text(glsl::Print(program));
  source.set_program(program.SerializeAsString());
}

// Ones are in the domain of nearly every operand.
void Defuse(const Program& program, Expression& expression) {
  const Type type = TypeOf(expression);
  if (type == Type()) {
    expression = Literal(kInt, 1);
  } else if (expression.kind() == Expression::ASSIGN) {
    expression = Assign(expression.operands(0), Filled(program, type, 1));
  } else {
    expression = Filled(program, type, 1);
  }
}

}  // namespace

Case CaseOf(const Program& program, SourceMap* map) {
  Case made = Runnable(program, map);
  AddSource(program, made);
  return made;
}

std::optional<Program> ProgramOf(const Case& test_case) {
  Program program;
  if (!HasProgram(test_case) || !program.ParseFromString(test_case.modules(0).source().program()) ||
      !CheckProgram(program))
    return std::nullopt;
  return program;
}

Api ApiOf(const Program& program) {
  return program.is_for_vulkan() ? VULKAN : IsEs(program) ? OPENGL_ES : OPENGL;
}

bool IsDefined(const Program& program, const Expected& run) {
  // GLSL need not make NaN, and leaves a conversion that overflows undefined.
  if (!run.finished || !run.IsConclusive() || run.assumes.contains(assumption::kInfinities))
    return false;
  // It does not say which bits a buffer holds for `true`.
  bool holds_true = false;
  for (int number = 0; number < program.buffers_size(); ++number) {
    if (program.buffers(number).kind() != Buffer::STORAGE) continue;
    const std::string& bytes = run.outputs.snapshots().rbegin()->resources(number);
    ForEachScalar(program, program.buffers(number),
                  [&](const Variable&, uint32_t, Type scalar, uint32_t offset) {
                    holds_true |= scalar == kBool && ReadBits(bytes, offset, 4) != 0;
                  });
  }
  return !holds_true;
}

std::optional<ProgramCase> Repair(Program& program, ReferenceOptions options) {
  constexpr int kMostRounds = 6;
  // Far above what a generated program needs, yet quick to reach if a loop is endless.
  constexpr uint64_t kMostSteps = 100'000;
  options.step_limit = std::min(options.step_limit, kMostSteps);
  for (int round = 0; round < kMostRounds; ++round) {
    SourceMap map;
    Case made = Runnable(program, &map);
    Expected run = RunReference(made, options);
    if (IsDefined(program, run)) {
      AddSource(program, made);
      return ProgramCase{std::move(made), std::move(run)};
    }
    std::set<const Expression*> culprits;
    for (const Problem& problem : run.problems) {
      const Id id = problem.instruction != nullptr ? problem.instruction->result() : 0;
      if (id < map.origins.size() && map.origins[id] != nullptr) culprits.insert(map.origins[id]);
    }
    if (culprits.empty()) break;
    // A replacement may get the address of a culprit that it freed, so all are found first.
    std::vector<Expression*> found;
    Walk(program, Visitor{.expression = [&](Expression& expression) {
           if (culprits.contains(&expression)) found.push_back(&expression);
         }});
    for (Expression* culprit : found | std::views::reverse) Defuse(program, *culprit);
    if (!CheckProgram(program)) break;
  }
  return std::nullopt;
}

}  // namespace sieve::programs
