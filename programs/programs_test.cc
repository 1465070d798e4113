#include <map>
#include <set>

#include "judge/test_support.h"
#include "programs/check.h"
#include "programs/glsl/print.h"
#include "programs/layout.h"
#include "programs/program_case.h"
#include "programs/trigger.h"
#include "reducers/reduce.h"

namespace sieve::programs {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Api kAllApis[] = {VULKAN, OPENGL, OPENGL_ES};

Case Generated(uint64_t seed, std::span<const Api> apis = kAllApis) {
  Random random(seed);
  return GenerateProgramCase(random, {apis}).made;
}

const std::string& TextOf(const Case& made) { return made.modules(0).source().text(); }

Trial JudgedOn(const Case& made, std::string_view target) {
  return Judge(made, ParseTarget(target).value(), TestWorkers());
}

Variable NewVariable(uint32_t id, Type type) {
  Variable variable;
  variable.set_id(id);
  *variable.mutable_type() = Stored(type);
  return variable;
}

// A program with `int v0, v1, v2[2]` in a buffer, and `int f0(int, int)`, which gives its first.
class Sketch {
 public:
  Sketch() {
    program_.set_version(460);
    Buffer& buffer = *program_.add_buffers();
    for (const Variable& member : {a_, b_, array_}) *buffer.add_members() = member;
    Function& first = *program_.add_functions();
    *first.mutable_result() = Stored(kInt);
    *first.add_parameters() = NewVariable(3, kInt);
    *first.add_parameters() = NewVariable(4, kInt);
    *first.add_body() = MakeStatement(Statement::RETURN, Use(first.parameters(0)));
    program_.add_functions()->set_id(1);
    program_.mutable_functions(1)->set_name(1);
  }

  Expression a() const { return Use(a_); }
  Expression b() const { return Use(b_); }
  Expression At(const Expression& index) const {
    return Node(Expression::INDEX, kInt, {Use(array_), index});
  }
  Expression Incremented() const {
    Expression step = Node(Expression::POSTFIX_STEP, kInt, {a()});
    step.set_operation("+");
    return step;
  }

  // With `v1 = value;` as its main.
  Program Storing(const Expression& value) const {
    Program program = program_;
    *program.mutable_functions(1)->add_body() =
        MakeStatement(Statement::EXPRESSION, Assign(b(), value));
    return program;
  }

 private:
  const Variable a_ = NewVariable(0, kInt);
  const Variable b_ = NewVariable(1, kInt);
  const Variable array_ = NewVariable(2, kInt.ArrayOf(2));
  Program program_;
};

TEST(Check, TakesEffectsOnlyWhereGlslFixesTheirOrder) {
  const Sketch s;
  const auto error_of = [&](const Expression& value) {
    return CheckProgram(s.Storing(value)).error_or("");
  };
  EXPECT_EQ(error_of(Node(Expression::COMMA, kInt, {s.Incremented(), s.a()})), "");
  EXPECT_EQ(error_of(Node(Expression::CALL, kInt, {s.a(), s.Incremented()})), "");
  EXPECT_EQ(error_of(Assign(s.At(s.a()), s.Incremented())), "");
  EXPECT_THAT(error_of(Operate("+", kInt, {s.a(), s.Incremented()})), HasSubstr("order"));
  EXPECT_THAT(error_of(Assign(s.a(), s.Incremented())), HasSubstr("order"));
  EXPECT_THAT(error_of(Assign(s.b(), s.a())), HasSubstr("order"));
}

TEST(Check, RefusesWhatACompilerMay) {
  const Sketch s;
  EXPECT_TRUE(CheckProgram(s.Storing(s.At(Literal(kInt, 1)))));
  EXPECT_FALSE(CheckProgram(s.Storing(s.At(Literal(kInt, 2)))));
  EXPECT_FALSE(CheckProgram(s.Storing(Operate("+", kInt, {s.a(), Literal(kUint, 1)}))));
  EXPECT_FALSE(CheckProgram(s.Storing(Use(NewVariable(3, kInt)))));
}

// Stored cases come from other people.
TEST(Check, LeavesNoDamagedTreeThatCannotBeLowered) {
  Random random(1);
  int taken = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Case whole = Generated(seed);
    for (int tries = 0; tries < 150; ++tries) {
      Case damaged = whole;
      std::string& tree = *damaged.mutable_modules(0)->mutable_source()->mutable_program();
      char& byte = random.Pick(tree);
      byte = static_cast<char>(random.Below(20));
      const std::optional<Program> program = ProgramOf(damaged);
      if (!program) continue;
      ++taken;
      EXPECT_EQ(WhyInvalid(CaseOf(*program).modules(0), TestWorkers()), std::nullopt);
    }
  }
  EXPECT_GT(taken, 50);
}

TEST(Print, WritesOnlyTheParenthesesThatPrecedenceNeeds) {
  const Sketch s;
  const Expression difference = Operate("-", kInt, {s.a(), Number(kInt, -1)});
  const Expression negated = Operate("-", kInt, {Operate("-", kInt, {s.a()})});
  const Expression shift = Operate("<<", kInt, {difference, negated});
  EXPECT_THAT(glsl::Print(s.Storing(Operate("-", kInt, {difference, difference}))),
              HasSubstr("v1 = v0 - -1 - (v0 - -1);"));
  EXPECT_THAT(glsl::Print(s.Storing(Operate("*", kInt, {shift, s.a()}))),
              HasSubstr("v1 = (v0 - -1 << - -v0) * v0;"));
}

TEST(Lower, LeavesUndefinedWhatGlslDoes) {
  const Sketch s;
  const auto is_defined = [&](const Expression& value) {
    const Program program = s.Storing(value);
    return IsDefined(program, RunReference(CaseOf(program)));
  };
  const auto from_float = [](double value) {
    return Convert(Convert(Number(kFloat, value), kUint), kInt);
  };
  EXPECT_TRUE(is_defined(from_float(0.5)));
  EXPECT_FALSE(is_defined(from_float(-0.5)));
  EXPECT_FALSE(is_defined(Operate("%", kInt, {Number(kInt, -1), Number(kInt, 2)})));
  EXPECT_FALSE(is_defined(Operate("/", kInt, {s.a(), s.a()})));
}

TEST(Lower, PromisesOnlyTheLowerPrecisionOfASelection) {
  const Sketch s;
  Program program = s.Storing(
      Operate("+", kInt,
              {Node(Expression::SELECT, kInt, {Literal(kBool, 0), s.At(Literal(kInt, 0)), s.a()}),
               Literal(kInt, 100'000)}));
  EXPECT_TRUE(IsDefined(program, RunReference(CaseOf(program))));
  program.mutable_buffers(0)->mutable_members(0)->set_is_mediump(true);
  EXPECT_FALSE(IsDefined(program, RunReference(CaseOf(program))));
}

TEST(Layout, FollowsEachSetOfRules) {
  Program program;
  Buffer& buffer = *program.add_buffers();
  for (const Type type :
       {kBool, kFloat.WithRows(3), kFloat.ArrayOf(2), Type{FLOAT, 32, 2, 3}, kDouble})
    *buffer.add_members() = NewVariable(0, type);
  const auto offsets = [&](Buffer::Layout layout, bool is_row_major) {
    buffer.set_layout(layout);
    buffer.set_is_row_major(is_row_major);
    return ExtentOf(program, buffer).offsets;
  };
  EXPECT_THAT(offsets(Buffer::STD140, false), ElementsAre(0, 16, 32, 64, 112));
  EXPECT_THAT(offsets(Buffer::STD430, false), ElementsAre(0, 16, 28, 40, 64));
  EXPECT_THAT(offsets(Buffer::STD430, true), ElementsAre(0, 16, 28, 48, 80));
  EXPECT_THAT(offsets(Buffer::SCALAR, false), ElementsAre(0, 4, 16, 24, 48));
}

TEST(Generate, ReplaysFromItsSeed) {
  EXPECT_EQ(Generated(7).SerializeAsString(), Generated(7).SerializeAsString());
  EXPECT_NE(TextOf(Generated(7)), TextOf(Generated(8)));
}

TEST(Mutate, GivesValidDefinedCasesWithEveryMutator) {
  std::set<std::string> mutators;
  Random random(1);
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const std::optional<ProgramCase> mutant =
        MutateProgramCase(random, {kAllApis}, Generated(seed));
    if (!mutant) continue;
    const Trial trial = JudgedOn(mutant->made, "reference");
    EXPECT_THAT(trial.verdict, ::testing::AnyOf(Verdict::kPass, Verdict::kInconclusive))
        << trial.detail;
    mutators.insert(mutant->made.origin().mutators().begin(),
                    mutant->made.origin().mutators().end());
  }
  EXPECT_EQ(mutators.size(), 6);
}

// The compilers have faults, so not every program passes. A construct that we print or lower
// wrongly would pass in hardly any. `refused` is the one that docs/glsl-bugs.md says the compiler
// lacks.
void ExpectAgreement(std::string_view target, std::span<const Api> apis, uint64_t count,
                     const std::string& refused) {
  std::map<std::string, std::pair<int, int>> passed_of_all;
  for (uint64_t seed = 0; seed < count; ++seed) {
    const Case made = Generated(seed, apis);
    const Trial trial = JudgedOn(made, target);
    ASSERT_NE(trial.verdict, Verdict::kInvalidInput) << trial.detail;
    ASSERT_NE(trial.verdict, Verdict::kUndefined) << trial.detail;
    const Trigger conditions = ConditionsOf(made).value();
    std::set<std::string> names;
    for (const Condition& condition : conditions) names.insert(condition.name);
    for (const std::string& name : names) {
      passed_of_all[name].first += trial.verdict == Verdict::kPass ? 1 : 0;
      ++passed_of_all[name].second;
    }
  }
  EXPECT_GT(passed_of_all.size(), 60);
  passed_of_all.erase(refused);
  for (const auto& [name, counts] : passed_of_all)
    EXPECT_TRUE(counts.second < 10 || 2 * counts.first > counts.second) << name;
}

TEST(Compilers, GlslangAgreesOnEveryCommonConstruct) {
  ExpectAgreement("glslang", kAllApis, 250, "a pasted number");
}

TEST(Compilers, MesaAgreesOnEveryCommonConstruct) {
  ExpectAgreement("gl:llvmpipe", std::array{OPENGL}, 60, "a pasted operator");
  ExpectAgreement("gles:llvmpipe", std::array{OPENGL_ES}, 40, "");
}

TEST(Compilers, GetTheTextWithNoTranslatorBetween) {
  const auto tools_of = [](Api api, std::string_view target) {
    const Plan plan =
        PlanFor(Generated(0, std::array{api}), ParseTarget(target).value(), TestWorkers()).value();
    std::vector<std::string> tools;
    tools.reserve(plan.steps.size());
    for (const Step& step : plan.steps) tools.push_back(step.stage.tool());
    return tools;
  };
  EXPECT_THAT(tools_of(OPENGL, "gl"), ElementsAre("gl"));
  EXPECT_THAT(tools_of(OPENGL_ES, "gles"), ElementsAre("gles"));
  EXPECT_THAT(tools_of(VULKAN, "glslang"), ElementsAre("glslang", "reference"));
  EXPECT_THAT(tools_of(VULKAN, "spirv-opt -O | vulkan"),
              ElementsAre("glslang", "spirv-opt", "vulkan"));
}

TEST(Reduce, LeavesAShortDefinedShaderWhoseTitleNamesWhatItNeeds) {
  const CasePredicate shifts = [](const Case& candidate, int) {
    return Covers({{Condition::Kind::kOperation, "operator <<"}}, ConditionsOf(candidate).value());
  };
  int reduced_count = 0;
  for (uint64_t seed = 0; reduced_count < 4; ++seed) {
    const Case start = Generated(seed);
    if (!shifts(start, 0)) continue;
    ++reduced_count;
    const Case reduced = Reduce(start, shifts, {}, {});
    EXPECT_LE(std::ranges::count(TextOf(reduced), '\n'), 10) << TextOf(reduced);
    EXPECT_TRUE(IsDefined(ProgramOf(reduced).value(), RunReference(reduced)));
    EXPECT_THAT(TriggerTitle(TriggerOf(reduced).value()), HasSubstr("operator <<"));
  }
}

}  // namespace
}  // namespace sieve::programs
