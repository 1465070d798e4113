#include "targets/target.h"

#include "cases/strings.h"
#include "targets/diagnosis.h"
#include "targets/flags.h"
#include "targets/test_support.h"

namespace sieve {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Target, ReadsBackWhatItWrites) {
  for (const char* text :
       {"reference", "spirv-opt -Os | spirv-cross --version 450 | gl",
        "spirv-cross -V | glslang | vulkan:'NVIDIA H200'",
        "A=1 B='x y' spirv-opt -O | C='' vulkan:/there/icd.json --compile-only --via 'ssh board'",
        "spirv-cross --hlsl | /bin/cp {in.hlsl} {out}", "/bin/cp {in} {out} | gles:'#2'",
        "spirv-opt --set-spec-const-default-value '1:2 | it'\\''s' | spirv-val"}) {
    EXPECT_EQ(ParseTarget(text).transform(TargetText), text);
  }
}

TEST(Target, SplitsAsAShellDoes) {
  setenv("HOME", "/bin", 1);
  const Stage stage = StageOf("\t~/cp  \"a \\\"b\" c\\ d '' --in={in} {out}|vulkan");
  EXPECT_EQ(stage.tool(), "");
  EXPECT_EQ(stage.program(), "/bin/cp");
  EXPECT_THAT(StockCommand(stage, "i", "o"),
              ElementsAre("/bin/cp", "a \"b", "c d", "", "--in=i", "o"));
}

TEST(Target, SaysWhatIsWrong) {
  for (const auto& [text, words] : std::vector<std::pair<const char*, const char*>>{
           {"", "empty"},
           {"spirv-opt | | vulkan", "empty"},
           {"vulcan", "the choices are reference, vulkan"},
           {"vulkan --fast", "takes no flags"},
           {"vulkan --via", "needs one command"},
           {"vulkan --via 'a | b'", "needs one command"},
           {"vulkan --worker /bin/w", "needs --via"},
           {"A=1", "empty"},
           {"A=1 reference", "takes no variables"},
           {"/bin/cp {in} {in.hlsl} {out}", "has both"},
           {"vulkan:", "must follow the colon"},
           {"vulkan:/no/such.json", "cannot read"},
           {"vulkan | spirv-opt", "nothing can follow"},
           {"spirv-cross --msl | gl", "nothing can follow"},
           {"spirv-opt | glslang", "takes GLSL"},
           {"/no/such/spirv-opt -O", "not an executable"},
           {"/bin/cp {in}", "both {in} and {out}"},
           {"/bin/cp", "unknown stage"},
           {"spirv-opt '-O", "not closed"}}) {
    EXPECT_THAT(ParseTarget(text).error_or("no error"), HasSubstr(words)) << text;
  }
}

TEST(Flags, AreCompletedOnlyWhereTheStageSaysNothing) {
  Artifact input;
  *input.mutable_environment() = *ParseEnvironment("vulkan1.1spv1.4");
  input.set_strict_layout(true);
  const auto complete = [&](const char* text) {
    return StageText(CompleteFlags(StageOf(text), input));
  };
  EXPECT_EQ(complete("spirv-opt -O"), "spirv-opt -O --target-env=vulkan1.1spv1.4");
  EXPECT_EQ(complete("spirv-val --target-env spv1.6"), "spirv-val --target-env spv1.6");
  EXPECT_EQ(complete("glslang"), "glslang -V --target-env vulkan1.1 --target-env spirv1.4 -S comp");
  EXPECT_EQ(complete("glslang -G"), "glslang -G -S comp");
  EXPECT_EQ(complete("spirv-cross --version 310"), "spirv-cross --version 310 --es");
}

TEST(Flags, TellPassesFromOptions) {
  EXPECT_THAT(FindTool("spirv-opt")->Words(StageOf("spirv-opt --loop-fission 4 --ccp")),
              ElementsAre("--loop-fission=4", "--ccp"));
  EXPECT_EQ(FindTool("spirv-opt")->PassName("--loop-fission=4"), "--loop-fission");
  EXPECT_EQ(FindTool("spirv-opt")->PassName("--target-env=spv1.4"), "");
}

TEST(Diagnosis, FindsAssertionsAndFrames) {
  const StageResult crash =
      DiagnoseCrash("Aborted",
                    "tool: fold.cpp:12: void Fold(): Assertion `width == 32' failed.\n"
                    "/lib/libc.so.6(abort+0xd3)[0x7f01]\n"
                    "/lib/libopt.so(+0x1234)[0x7f02]\n"
                    "/lib/libopt.so(_ZN3opt4Pass3RunEi+0x1f)[0x7f03]\n"
                    "    #4 0x7f04 in opt::(anonymous namespace)::Walk(int) /src/walk.cpp:7:3\n");
  EXPECT_THAT(crash, EndsAs(StageResult::CRASHED, "Assertion `width == 32' failed"));
  EXPECT_THAT(crash.frames(), ElementsAre("opt::Pass::Run", "opt::Walk"));
}

TEST(Diagnosis, KeepsTheErrorsAfterALongListing) {
  const std::string listing = ReplaceAll(std::string(5000, 'x'), "x", "line\n");
  const std::string kept =
      MakeResult(StageResult::REFUSED, listing + "error: e\n  ^^^\n").message();
  EXPECT_THAT(kept, HasSubstr("\nerror: e\n"));
  EXPECT_LT(kept.size(), listing.size() / 2);
}

TEST(Diagnosis, FindsWhatFollowsAHeading) {
  EXPECT_EQ(PanicIn("\nthread 'x' (7) panicked at nak/ir.rs:18:3:\nno u2u1\nstack backtrace:\n"),
            "panicked at nak/ir.rs:18:3: no u2u1");
  EXPECT_EQ(PanicIn("all is well\nso far\n"), "");
  const StageResult crash = DiagnoseCrash(
      "Illegal instruction", "a.cc:78 internal compiler error: \n=====\n:2:1 error: no scalar\n");
  EXPECT_EQ(crash.assertion(), "internal compiler error: :2:1 error: no scalar");
}

}  // namespace
}  // namespace sieve
