#include "cases/builder.h"

#include "mutators/test_support.h"

namespace sieve {
namespace {

class BuilderTest : public testing::Test {
 protected:
  Case made = CaseAround(R"(
      %less = OpULessThan %bool %a %b
      OpSelectionMerge %end None
      OpBranchConditional %less %then %end
      %then = OpLabel
      %sum = OpIAdd %uint %a %b
      OpBranch %end
      %end = OpLabel
      %r = OpPhi %uint %a %entry %sum %then
      OpStore %out %r)",
                         2, 3);
  Builder builder{*made.mutable_modules(0)};
  Function& function = *made.mutable_modules(0)->mutable_functions(0);

  void MoveTo(int block, int position) {
    builder.MoveTo({&function, function.mutable_blocks(block), position});
  }
  Id ResultAt(int block, int position) {
    return function.blocks(block).instructions(position).result();
  }
  char Output() { return RunReference(made).outputs.snapshots(0).resources(0)[8]; }
};

TEST_F(BuilderTest, ReusesDeclarationsButNotDecoratedOnes) {
  const int before = made.modules(0).globals_size();
  builder.Uint(4);
  EXPECT_EQ(made.modules(0).globals_size(), before);
  const Id array = builder.ArrayType(builder.UintType(), 4);
  EXPECT_FALSE(builder.Decoration(array, spv::DecorationArrayStride));
  EXPECT_EQ(builder.ArrayType(builder.UintType(), 4), array);
}

TEST_F(BuilderTest, NarrowAndWideConstantsBringTheirCapabilities) {
  const Id narrow = builder.Constant(builder.TypeFor({Shape::Kind::kInt, 8, true, 1}), 0x80);
  const Id wide = builder.Constant(builder.TypeFor({Shape::Kind::kInt, 64, false, 1}), 5ULL << 32);
  EXPECT_EQ(Word(builder.Definition(narrow), 0), 0xffffff80);
  EXPECT_EQ(builder.ConstantBits(wide), 5ULL << 32);
  EXPECT_EQ(Complaint(made), "");
}

TEST_F(BuilderTest, ScopeHoldsOnlyWhatDominates) {
  MoveTo(2, 1);
  EXPECT_THAT(builder.ValuesInScope(), testing::IsSupersetOf({ResultAt(0, 4), ResultAt(2, 0)}));
  EXPECT_THAT(builder.ValuesInScope(), testing::Not(testing::Contains(ResultAt(1, 0))));
}

TEST_F(BuilderTest, SplittingRenamesTheParentInPhis) {
  MoveTo(2, 0);
  EXPECT_FALSE(builder.CanSplitBlock());
  MoveTo(1, 0);
  ASSERT_TRUE(builder.CanSplitBlock());
  builder.Branch(builder.SplitBlock().label());
  ASSERT_EQ(Complaint(made), "");
  EXPECT_EQ(Output(), 5);
}

TEST_F(BuilderTest, TakingAndReplacingLeaveAValidModule) {
  const Id sum = ResultAt(1, 0);
  builder.Decorate(sum, spv::DecorationRelaxedPrecision);
  MoveTo(1, 0);
  const Instruction taken = builder.Take();
  builder.ReplaceUses(sum,
                      builder.Emit(spv::OpIMul, taken.type(), {Word(taken, 0), Word(taken, 1)}));
  builder.RemoveOrphanedAnnotations();
  ASSERT_EQ(Complaint(made), "");
  EXPECT_EQ(Output(), 6);
}

}  // namespace
}  // namespace sieve
