#include "triage/probe.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "cases/operations.h"
#include "cases/scalars.h"
#include "mutators/types.h"
#include "oracles/condition_names.h"
#include "oracles/families.h"
#include "triage/removal.h"

namespace sieve {
namespace {

using namespace quality;
using enum Condition::Kind;

// A case with more has not been reduced far, and says little however long it is studied.
constexpr size_t kMostOperations = 6;
constexpr size_t kMostStandIns = 14;
// In place of an operand's number.
constexpr int kAll = -1;

int FirstValue(const Instruction& operation) {
  return operation.opcode() == spv::OpExtInst ? 2 : 0;
}

class Prober {
 public:
  Prober(Experiment& experiment, const std::function<bool()>& should_stop)
      : experiment_(experiment), should_stop_(should_stop) {}

  Trigger Run() {
    if (CanTry()) experiment_.AllowForChance();
    Collect(Site::Rank::kOwn);
    const auto has_shape = [&](std::string_view name) {
      return std::ranges::contains(trigger_, name, &Condition::name);
    };
    const bool has_flow = has_shape("a loop") || has_shape("a switch");
    Generalize();
    // They cannot all be mere carriers, so their stand-ins have met other faults.
    if (trigger_.size() > 1 && CountGeneral() == trigger_.size()) names_.clear();
    // A fault in control flow or memory needs something to bring a value out, and any would do.
    if (!IsTelling(trigger_) && !has_flow && !has_shape("a call")) Collect(Site::Rank::kMoving);
    for (const Site::Rank rank : {Site::Rank::kPlumbing, Site::Rank::kCommon}) {
      if (trigger_.empty()) Collect(rank);
    }
    for (Condition& condition : trigger_) {
      if (condition.kind == kOperation) condition.qualities = NeededQualities(condition);
    }
    for (Condition& condition : trigger_) Rename(condition);
    std::erase_if(trigger_, [](const Condition& one) { return one.name.empty(); });
    if (trigger_.empty()) Collect(Site::Rank::kCommon);
    AddWideType();
    if (has_flow) std::erase_if(trigger_, [](const auto& one) { return one.name == "a branch"; });
    // Only operations feed each other; the order of the rest is chance.
    std::ranges::stable_sort(trigger_, {}, [](const Condition& one) {
      return std::pair(one.kind, one.kind == kOperation ? "" : one.name);
    });
    return std::move(trigger_);
  }

 private:
  using Edit = std::function<bool(Builder&, Instruction&)>;

  bool CanTry() const { return experiment_.IsPossible() && !should_stop_(); }

  size_t CountOperations() const {
    return std::ranges::count(trigger_, kOperation, &Condition::kind);
  }

  // Adds what cannot be removed without losing the fault.
  void Collect(Site::Rank rank) {
    std::vector<Condition> tried;
    // Of the changed cases that fail too.
    std::vector<std::vector<Site>> others;
    for (const Site& site : experiment_.sites() | std::views::reverse) {
      const Condition condition = site.AsCondition();
      if (site.rank != rank || std::ranges::contains(tried, condition) ||
          std::ranges::contains(trigger_, site.name, &Condition::name) ||
          (site.kind == kOperation && CountOperations() == kMostOperations))
        continue;
      tried.push_back(condition);
      if (!condition.IsRemovable() || !CanTry()) {
        // Without a try, an oddity is more likely one that reduction leaves behind.
        if (site.kind == kOperation || site.kind == kShape) trigger_.push_back(condition);
      } else if (const auto outcome = experiment_.Without({&condition, 1}); outcome.FailsAlike()) {
        others.push_back(SitesOf(outcome.fault->test_case));
      } else {
        trigger_.push_back(condition);
      }
    }
    // A shape may have gone with what was removed.
    std::erase_if(trigger_, [&](const Condition& one) {
      return one.kind == kShape &&
             !std::ranges::all_of(others, [&](const auto& sites) { return Holds(sites, {one}); });
    });
  }

  // Where the operations lack it, it is a conversion's, which reduction could not remove.
  void AddWideType() {
    const auto is_wide = [](const auto& one) { return (one.qualities & kWide) != 0; };
    if (CountOperations() == 1 && std::ranges::none_of(trigger_, is_wide) &&
        std::ranges::any_of(experiment_.sites(), is_wide))
      trigger_.push_back({kShape, std::string(site::kWideType)});
  }

  // Nothing if the edit gives no case that can tell.
  std::optional<bool> FailsAfter(const Condition& condition, const Edit& edit) {
    if (!CanTry()) return std::nullopt;
    Case changed = experiment_.test_case();
    const bool has_changed =
        EditSites(changed, experiment_.sites(), {&condition, 1},
                  [&](Builder& builder, Instruction& instruction, const Site& site) {
                    return site.function >= 0 && edit(builder, instruction);
                  });
    if (!has_changed) return std::nullopt;
    const Experiment::Outcome outcome = experiment_.Try(std::move(changed));
    if (outcome.kind == Experiment::Outcome::Kind::kUnknown) return std::nullopt;
    return outcome.FailsAlike();
  }

  // Finds the operations for which others would do, the last to be used first.
  void Generalize() {
    for (const Condition& condition : trigger_) {
      const auto own = std::ranges::find_if(Operations(), [&](const Operation& operation) {
        return OperationName(operation.code) == condition.name;
      });
      if (own == Operations().end()) continue;
      size_t tried = 0;
      std::set<std::string> families;
      const std::string family(FamilyName(condition.name));
      for (const Operation* other : StandInsFor(*own)) {
        const std::optional<bool> fails =
            FailsAfter(condition, [&](Builder& builder, Instruction& instruction) {
              std::vector<Id> values;
              for (int at = FirstValue(instruction); at < instruction.operands_size(); ++at)
                values.push_back(Word(instruction, at));
              builder.Rewrite(instruction, other->code, values);
              return true;
            });
        tried += fails ? 1 : 0;
        if (fails == true) families.emplace(FamilyName(OperationName(other->code)));
      }
      if (families.erase(family) != 0) names_[condition.name] = family;
      // One stand-in may only have met another fault. That matters most where this is all there is.
      const bool is_alone = trigger_.size() == 1 + CountGeneral();
      if (families.size() >= (is_alone ? 3 : tried < 4 ? 1 : 2))
        names_[condition.name] = Condition::kAnyOperation;
    }
  }

  size_t CountGeneral() const {
    return std::ranges::count(names_ | std::views::values, Condition::kAnyOperation);
  }

  // Its family first. The validator turns down those that do not suit the types.
  static std::vector<const Operation*> StandInsFor(const Operation& own) {
    const auto is_integer_binary = [](const Prototype& one) {
      return one.result().kind == Shape::Kind::kInt && !one.result().IsStruct() &&
             one.operands().size() == 2;
    };
    std::vector<const Operation*> others;
    for (const Operation& other : Operations()) {
      const bool fits = other.prototype == own.prototype ||
                        (is_integer_binary(other.prototype) && is_integer_binary(own.prototype));
      if (fits && &other != &own && other.capability == own.capability) others.push_back(&other);
    }
    std::ranges::stable_partition(others, [&](const Operation* other) {
      return FamilyName(OperationName(other->code)) == FamilyName(OperationName(own.code));
    });
    others.resize(std::min(others.size(), kMostStandIns));
    return others;
  }

  // An operation for which any would do counts only by its qualities, and only if it is alone.
  void Rename(Condition& condition) const {
    const auto found = names_.find(condition.name);
    if (found == names_.end()) {
      // A compiler that singles such operands out does so for the whole family. But each division
      // by a constant has its own formula.
      const std::string family(FamilyName(condition.name));
      if ((condition.qualities & kValues) != 0 && family != site::kDivision)
        condition.name = family;
      return;
    }
    const bool is_telling =
        (condition.qualities & ~(kConstants | kVector)) != 0 && trigger_.size() == 1;
    condition.name = found->second != Condition::kAnyOperation || is_telling ? found->second : "";
  }

  // Reduction has tried plainer types and operands. But it makes constants, and small ones.
  Qualities NeededQualities(const Condition& condition) {
    if (!CanTry()) return condition.qualities & ~(kConstants | kValues);
    const auto backwards = std::views::reverse(experiment_.sites());
    const Site& site =
        *std::ranges::find_if(backwards, [&](const Site& one) { return one.Meets(condition); });
    if (site.function == Site::kGlobals) return condition.qualities;
    Qualities needed = condition.qualities & ~kValues;
    if ((needed & kConstants) != 0 && FailsAfter(condition, Hiding(kAll)) != false)
      needed &= ~kConstants;
    Qualities values = 0;
    for (int operand = 0; std::cmp_less(operand, site.values.size()); ++operand) {
      Qualities own = site.values[operand];
      const bool is_computed = (own & condition.qualities) != own;
      if ((needed & kAllConstant) != 0 || (is_computed && own != 0)) {
        const bool may_hide = FailsAfter(condition, Hiding(operand)) == true;
        if (may_hide) needed &= ~kAllConstant;
        // Where it matters what computes the operand, no other value can be tried.
        if (is_computed && !may_hide) own = 0;
      }
      own = NeededValues(condition, operand, own);
      values |= is_computed && (needed & kConstants) != 0 ? own & kMinimum : own;
    }
    // It may only matter that they are equal.
    return needed | NeededValues(condition, kAll, values);
  }

  // Replaces one of the operands that are scalars or vectors, or all.
  static Edit Replacing(int only, const std::function<Id(Builder&, Id value, Shape)>& replace) {
    return [=](Builder& builder, Instruction& operation) {
      bool has_replaced = false;
      for (int at = FirstValue(operation); at < operation.operands_size(); ++at) {
        const Id value = operation.operands(at).id();
        const Shape shape = builder.ShapeOf(builder.TypeOf(value));
        if (shape.count == 0 || (only != kAll && at != FirstValue(operation) + only)) continue;
        operation.mutable_operands(at)->set_id(replace(builder, value, shape));
        has_replaced = true;
      }
      return has_replaced;
    };
  }

  static Id Opaque(Builder& builder, Id value, Id other, Shape shape) {
    const Id condition = OpaqueTrue(builder, shape.count);
    return builder.Emit(spv::OpSelect, builder.TypeOf(value), {condition, value, other});
  }

  static Edit Hiding(int only) {
    return Replacing(only, [only](Builder& builder, Id value, Shape shape) {
      if (only == kAll && !IsConstant(builder, value)) return value;
      const bool is_zero =
          builder.OpcodeOf(value) == spv::OpConstantNull || builder.ConstantBits(value) == 0U;
      return Opaque(builder, value, builder.Constant(builder.TypeOf(value), is_zero ? 1 : 0),
                    shape);
    });
  }

  // Those of the qualities that every other value which shows the fault has too.
  Qualities NeededValues(const Condition& condition, int only, Qualities needed) {
    bool has_passed = false;
    for (const int number : {3, -5, 8, 21, -100}) {
      const Qualities kept = needed & QualitiesOfValue(number, 32, /*is_float=*/false);
      const Edit edit = Replacing(only, [&](Builder& builder, Id value, Shape shape) {
        const Id other = builder.Constant(
            builder.TypeOf(value),
            shape.kind == Shape::Kind::kFloat ? FloatBits(number, shape.width) : number);
        return IsConstant(builder, value) ? other : Opaque(builder, other, value, shape);
      });
      const std::optional<bool> fails = kept != needed ? FailsAfter(condition, edit) : std::nullopt;
      if (fails == true) needed = kept;
      has_passed |= fails == false;
    }
    // An operand such as a scope takes no other value.
    return has_passed || only == kAll ? needed : 0;
  }

  Experiment& experiment_;
  const std::function<bool()>& should_stop_;
  Trigger trigger_;
  // More general ones, by the operations' own.
  std::map<std::string, std::string> names_;
};

}  // namespace

Trigger FindTrigger(Experiment& experiment, const std::function<bool()>& should_stop) {
  return Prober(experiment, should_stop).Run();
}

std::optional<Trigger> FindTriggerSparingly(Experiment& experiment) {
  Trigger removed;
  for (const Site& site : experiment.sites()) {
    if (site.kind == kOddity && !std::ranges::contains(removed, site.AsCondition()))
      removed.push_back(site.AsCondition());
  }
  // All go, and come back one by one.
  for (Trigger needed;; removed.pop_back()) {
    const Experiment::Outcome outcome =
        removed.empty() ? experiment.Try(experiment.test_case()) : experiment.Without(removed);
    if (outcome.FailsAlike()) return needed;
    if (removed.empty()) return std::nullopt;
    needed = outcome.Passes() ? Trigger{removed.back()} : Trigger();
  }
}

}  // namespace sieve
