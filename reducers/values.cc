// Replacing a value by a constant or by an earlier value.

#include <map>
#include <ranges>

#include "cases/random.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

// Those that a constant could stand for, the last first.
std::vector<const Site*> ComputedValues(const Survey& survey) {
  std::vector<const Site*> values;
  for (const Site& site : std::views::reverse(survey.sites())) {
    const bool is_data =
        survey.ShapeOf(site->type()).count != 0 || survey.MemberCount(site->type()) != 0;
    if (site.IsInBlock() && site->result() != 0 && is_data) values.push_back(&site);
  }
  return values;
}

Edit Replacement(const Site& site, Id replacement) {
  return {site.key,
          [&site, replacement](Draft& draft) { draft.Replace(draft.At(site), replacement); }};
}

// For each instruction, the longest chain of instructions in blocks that ends in it.
std::vector<uint32_t> Depths(const Survey& survey) {
  std::vector<uint32_t> depths(survey.sites().size());
  for (const Site& site : survey.sites()) {
    if (site.function == ControlFlow::kNone) continue;
    for (const Operand& operand : site->operands()) {
      const Site* source = survey.SiteOf(operand.id());
      if (source != nullptr)
        depths[site.ordinal] = std::max(depths[site.ordinal], depths[source->ordinal]);
    }
    ++depths[site.ordinal];
  }
  return depths;
}

// The nearest values of the site's type that it is computed from, past conversions and the like.
void FindSources(const Survey& survey, const Site& site, const Instruction& from, int reach,
                 std::vector<const Site*>& sources) {
  constexpr int kMostOperands = 8;
  for (const Operand& operand : from.operands() | std::views::take(kMostOperands)) {
    const Site* source = survey.SiteOf(operand.id());
    if (source == nullptr || source->function == ControlFlow::kNone) continue;
    if ((*source)->type() != site->type() || (*source)->opcode() == spv::OpFunction) {
      if (reach > 0) FindSources(survey, site, **source, reach - 1, sources);
    } else if (!std::ranges::contains(sources, source) && survey.Dominates(operand.id(), site)) {
      sources.push_back(source);
    }
  }
}

Edits ValuesToOperand(const Survey& survey, size_t rank) {
  constexpr int kReach = 3;
  const std::vector<uint32_t> depths = Depths(survey);
  Edits edits;
  for (const Site& site : std::views::reverse(survey.sites())) {
    if (!site.IsInBlock() || site->type() == 0) continue;
    std::vector<const Site*> sources;
    FindSources(survey, site, *site, kReach, sources);
    std::ranges::stable_sort(sources, std::greater(),
                             [&](const Site* source) { return depths[source->ordinal]; });
    if (rank < sources.size()) edits.push_back(Replacement(site, (*sources[rank])->result()));
  }
  return edits;
}

// Replaces each value by the first that dominates it in its group. Zero is no group.
template <typename GroupOf>
Edits ValuesToFirstOfGroup(const Survey& survey, GroupOf group_of) {
  constexpr size_t kMostRemembered = 8;
  std::map<std::pair<int, uint64_t>, std::vector<Id>> firsts;
  Edits edits;
  for (const Site& site : survey.sites()) {
    const bool is_value =
        site->type() != 0 && site->opcode() != spv::OpFunction && site->opcode() != spv::OpVariable;
    const uint64_t group = is_value && site.function != ControlFlow::kNone ? group_of(site) : 0;
    if (group == 0) continue;
    std::vector<Id>& earlier = firsts[{site.function, group}];
    const auto found =
        std::ranges::find_if(earlier, [&](Id id) { return survey.Dominates(id, site); });
    if (found != earlier.end() && site.IsInBlock()) {
      edits.push_back(Replacement(site, *found));
    } else if (earlier.size() < kMostRemembered) {
      earlier.push_back(site->result());
    }
  }
  std::ranges::reverse(edits);
  return edits;
}

}  // namespace

// Keeps the case's meaning, unless the value varies.
Edits ValuesToObserved(const Survey& survey) {
  Edits edits;
  for (const Site* site : ComputedValues(survey)) {
    edits.push_back({site->key, [site](Draft& draft) { draft.Remove(draft.At(*site)); }});
  }
  return edits;
}

Edits ValuesToZero(const Survey& survey) {
  Edits edits;
  for (const Site* site : ComputedValues(survey)) {
    edits.push_back({site->key, [site](Draft& draft) {
                       draft.Replace(draft.At(*site), draft.Zero((*site)->type()));
                     }});
  }
  return edits;
}

// The deepest operand is the likeliest to carry a wrong value.
Edits ValuesToDeepestOperand(const Survey& survey) { return ValuesToOperand(survey, 0); }
Edits ValuesToSecondOperand(const Survey& survey) { return ValuesToOperand(survey, 1); }
Edits ValuesToThirdOperand(const Survey& survey) { return ValuesToOperand(survey, 2); }

// Sees through memory, casts and composites, and unlike a constant gives an optimiser nothing new.
Edits ValuesToSynonyms(const Survey& survey) {
  return ValuesToFirstOfGroup(survey, [&](const Site& site) -> uint64_t {
    const Observation* seen = survey.Observed(site->result());
    if (seen == nullptr || seen->first_value.empty()) return 0;
    uint64_t group = site->type();
    for (const uint64_t bits : seen->first_value) group = Mix(group, bits);
    return group;
  });
}

Edits ValuesToFirstOfType(const Survey& survey) {
  return ValuesToFirstOfGroup(survey, [](const Site& site) { return site->type(); });
}

}  // namespace sieve::reducers
