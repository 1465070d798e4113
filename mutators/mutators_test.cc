#include "mutators/test_support.h"
#include "mutators/types.h"

namespace sieve {
namespace {

Seeds Corpus() {
  static const auto kCorpus = [] {
    std::vector<std::shared_ptr<const Case>> corpus(60);
    for (size_t at = 0; at < corpus.size(); ++at)
      corpus[at] = std::make_shared<const Case>(Generated(at));
    return corpus;
  }();
  return kCorpus;
}

class EachMutator : public testing::TestWithParam<size_t> {};

TEST_P(EachMutator, FiresAndKeepsItsPromise) {
  const Mutator& mutator = Mutators()[GetParam()];
  const Profile profile;
  int fired = 0;
  for (size_t seed = 0; seed < Corpus().size(); ++seed) {
    SCOPED_TRACE(Format("{}, seed {}", mutator.name, seed));
    const Case& original = *Corpus()[seed];
    Case changed = original;
    Random random(seed);
    MutationContext context = {random, profile, Corpus()};
    const bool has_fired = mutator.apply(changed, context);
    fired += has_fired && changed.SerializeAsString() != original.SerializeAsString() ? 1 : 0;
    if (has_fired && mutator.kind == Mutator::Kind::kBreaksRule) {
      EXPECT_NE(changed.broken_rule(), "");
      EXPECT_NE(Complaint(changed), "") << changed.broken_rule();
      continue;
    }
    ASSERT_EQ(Complaint(changed), "");
    if (has_fired && mutator.kind == Mutator::Kind::kChangesMeaning) continue;
    const Expected after = RunReference(changed);
    EXPECT_TRUE(after.IsConclusive());
    EXPECT_EQ(after.outputs.SerializeAsString(),
              RunReference(original).outputs.SerializeAsString());
  }
  EXPECT_GE(fired, 3) << mutator.name;
}

INSTANTIATE_TEST_SUITE_P(Mutators, EachMutator, testing::Range<size_t>(0, Mutators().size()));

TEST(MakeCase, MutantsOfMutantsAreValidAndReplay) {
  std::vector<uint32_t> weights = DefaultWeights();
  weights.back() = 0;
  std::vector<std::shared_ptr<const Case>> corpus(Corpus().begin(), Corpus().begin() + 10);
  int mutated = 0;
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Random again = random;
    const MadeCase result = MakeCase(random, {}, corpus, weights);
    ASSERT_EQ(Complaint(result.made), "") << Join(result.made.origin().mutators(), ", ");
    EXPECT_TRUE(result.expected.IsConclusive());
    EXPECT_EQ(result.made.SerializeAsString(),
              MakeCase(again, {}, corpus, weights).made.SerializeAsString());
    mutated += result.made.origin().mutators(0) != kGenerated ? 1 : 0;
    corpus.push_back(std::make_shared<const Case>(result.made));
  }
  EXPECT_GE(mutated, 250);
}

TEST(MakeCase, OnlyKeepsTheMeaningOfASeedBeyondTheReference) {
  const std::vector corpus = {std::make_shared<const Case>(
      CaseAround("%time = OpReadClockKHR %pair %1u  %r = OpIAdd %uint %a %b  OpStore %out %r", 1, 2,
                 "", R"(OpCapability ShaderClockKHR  OpExtension "SPV_KHR_shader_clock")"))};
  int mutated = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const MadeCase result = MakeCase(random, {}, corpus);
    if (result.made.origin().mutators(0) == kGenerated) continue;
    ++mutated;
    EXPECT_EQ(Complaint(result.made), "");
    ASSERT_TRUE(result.original.has_value());
    for (const std::string& name : result.made.origin().mutators()) {
      EXPECT_EQ(std::ranges::find(Mutators(), name, &Mutator::name)->kind,
                Mutator::Kind::kKeepsMeaning);
    }
  }
  EXPECT_GE(mutated, 10);
}

TEST(Types, LongVectorsAreLeftAlone) {
  Case donor = CaseAround("%v = OpCompositeConstruct %pair %a %b", 1, 2);
  Builder builder(*donor.mutable_modules(0));
  EXPECT_TRUE(IsData(builder, builder.TypeFor(WithCount(kUintShape, 4))));
  EXPECT_FALSE(IsData(builder, builder.TypeFor(WithCount(kUintShape, 5))));
}

TEST(BreakOneRule, NamesTheRuleThatTheValidatorThenFinds) {
  std::set<std::string> rules;
  for (int seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    const std::optional<Case> broken = BreakOneRule(*Corpus()[seed % Corpus().size()], random);
    if (!broken) continue;
    EXPECT_NE(Complaint(*broken), "") << broken->broken_rule();
    rules.insert(broken->broken_rule());
  }
  EXPECT_GE(rules.size(), 38);
}

}  // namespace
}  // namespace sieve
