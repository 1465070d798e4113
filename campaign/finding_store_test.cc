#include "campaign/finding_store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cases/text.h"

namespace sieve {
namespace {

Fingerprint WrongFor(const std::vector<std::string>& operations) {
  Fingerprint fingerprint = {
      .verdict = Verdict::kWrongResult, .tool = "compiler", .pass = "--fold"};
  fingerprint.version = 2;
  for (const std::string& name : operations) fingerprint.trigger.push_back({.name = name});
  return fingerprint;
}

std::map<std::string, uint64_t> CountsIn(const FindingStore& store) {
  std::map<std::string, uint64_t> counts;
  for (const Finding& finding : store.Findings()) counts[finding.signature] = finding.count;
  return counts;
}

TEST(FindingStore, ListsTheSameWhateverTheOrderOfFaults) {
  const std::vector faults = {WrongFor({"OpSDiv"}), WrongFor({"OpSDiv", "OpNot"}),
                              WrongFor({"OpIAdd", "OpSDiv", "OpNot"}),
                              WrongFor({"OpIMul", "OpNot"})};
  const std::map<std::string, uint64_t> expected = {
      {"compiler --fold: wrong result for OpSDiv", 3},
      {"compiler --fold: wrong result for OpIMul of OpNot", 1}};
  std::string order = "0123";
  do {
    const CampaignFolder folder(std::filesystem::path(testing::TempDir()) / order);
    std::filesystem::remove_all(folder.root());
    FindingStore store(folder, {});
    for (const char digit : order) {
      const Fingerprint& fault = faults[digit - '0'];
      if (const FindingStore::Entry entry = store.CountOrReserve(fault); entry.is_new)
        ASSERT_TRUE(store.Add({.finding = {.verdict = fault.verdict}}, entry.signature));
    }
    EXPECT_EQ(CountsIn(store), expected) << order;
    ASSERT_TRUE(store.Save());
    FindingStore resumed(folder, {});
    ASSERT_TRUE(resumed.Load());
    EXPECT_EQ(CountsIn(resumed), expected) << order;
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace

}  // namespace sieve
