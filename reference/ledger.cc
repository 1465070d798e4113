#include "reference/ledger.h"

#include <algorithm>

#include "cases/scalars.h"
#include "cases/text.h"
#include "reference/rules.h"

namespace sieve::reference {
namespace {

using enum Problem::Kind;

constexpr uint64_t kMaxScalarsShown = 16;

std::string ValueText(const Value& value, const Site& site, const Ledger& ledger) {
  std::vector<std::string> parts;
  ForEachScalar(*value.type, [&](const Shape& shape) {
    const Scalar& scalar = site.registers[value.at + parts.size()];
    if (ledger.addresses().Find(scalar.note)) {
      parts.emplace_back("an address");
    } else if (ledger.CertaintyOf(scalar.note) >= Certainty::kUndefined) {
      parts.emplace_back("undefined");
    } else if (shape.kind == Shape::Kind::kOther) {
      parts.emplace_back("a pointer");
    } else if (shape.kind == Shape::Kind::kBool) {
      parts.emplace_back(scalar.bits != 0 ? "true" : "false");
    } else if (shape.kind == Shape::Kind::kFloat && FloatFormat(shape).is_brain) {
      parts.push_back(ScalarText(FLOAT32, scalar.bits << 16));
    } else {
      parts.push_back(ScalarText(shape.Scalar(), scalar.bits));
    }
  });
  return parts.size() == 1 ? parts[0] : "(" + Join(parts, ", ") + ")";
}

// A run that was given up is explained by what went wrong before.
int Gravity(Problem::Kind kind) {
  constexpr std::array kOrder = {kUndefinedBehaviour, kOpenPath,   kUnsupported, kStepLimit,
                                 kUndefinedOutput,    kOpenOutput, kUnpromised};
  return static_cast<int>(std::ranges::find(kOrder, kind) - kOrder.begin());
}

}  // namespace

std::string InstructionText(const Step& step) {
  std::string text = OperationName(step.code);
  if (step.instruction && step.instruction->result() != 0) {
    text = Format("%{} = {}", step.instruction->result(), text);
  }
  return step.line != 0 ? Format("{} (line {})", text, step.line) : text;
}

void SortByGravity(std::vector<Problem>& problems) {
  std::ranges::stable_sort(problems, {}, [](const Problem& one) { return Gravity(one.kind); });
}

Ledger::Ledger() : notes_{{}, {.certainty = Certainty::kPadding}} {}

NoteId Ledger::NoteFor(Certainty certainty, std::string_view rule, const Ledger& asker) {
  const Instruction* instruction = asker.site.step ? asker.site.step->instruction : nullptr;
  const auto [found, is_new] = doubts_.try_emplace({instruction, rule.data()}, notes_.size());
  if (is_new) {
    notes_.push_back({.certainty = certainty, .cause = static_cast<uint32_t>(causes_.size())});
    causes_.push_back({rule, "", "", instruction, asker.site.module, UINT64_MAX});
  }
  if (Cause& cause = causes_[notes_[found->second].cause]; asker.rank < cause.rank) {
    cause.rank = asker.rank;
    cause.where = asker.SiteText();
  }
  return found->second;
}

NoteId Ledger::Doubt(Certainty certainty, std::string_view rule) {
  if (!common_) return NoteFor(certainty, rule, *this);
  NoteId& note = doubts_[{site.step ? site.step->instruction : nullptr, rule.data()}];
  if (note != 0) return note;
  const std::scoped_lock lock(*mutex_);
  note = common_->NoteFor(certainty, rule, *this);
  notes_ = common_->notes_;
  causes_.append_range(std::span(common_->causes_).subspan(causes_.size()));
  return note;
}

Ledger Ledger::Fork(Ledger& common, std::mutex& mutex) const {
  Ledger fork = *this;
  fork.common_ = &common;
  fork.mutex_ = &mutex;
  fork.problems_.clear();
  fork.problem_of_.clear();
  return fork;
}

void Ledger::Absorb(std::span<Ledger* const> forks) {
  std::multimap<uint64_t, Problem*> by_rank;
  for (Ledger* fork : forks) {
    for (size_t index = 0; index < fork->problems_.size(); ++index) {
      by_rank.emplace(fork->problem_ranks_[index], &fork->problems_[index]);
    }
    assumptions_.merge(fork->assumptions_);
    has_mixed_zeros |= fork->has_mixed_zeros;
    rank = std::max(rank, fork->rank);
  }
  for (const auto& [first_rank, one] : by_rank) {
    if (Problem* problem = Add(one->kind, one->instruction, one->module))
      *problem = std::move(*one);
  }
}

void Ledger::AddAddressNotes(uint32_t resources) {
  addresses_ = {static_cast<NoteId>(notes_.size()), resources};
  while (const auto note = addresses_.Find(static_cast<NoteId>(notes_.size()))) {
    notes_.push_back({.certainty = Certainty::kPadding, .width = note->width()});
  }
}

NoteId Ledger::TaintSlowly(NoteId first, NoteId second) {
  for (NoteId* note : {&first, &second}) {
    if (addresses_.Find(*note)) *note = Open("the bits of a buffer's address are used");
  }
  const NoteId worse = CertaintyOf(first) >= CertaintyOf(second) ? first : second;
  if (HasExactBits(worse)) return 0;
  if (worse == kPadding) return Undefined("padding is read");
  if (CertaintyOf(worse) >= Certainty::kOpen) return worse;
  return HasBounds(worse) && BoundsNote::From(worse).kind() == BoundsNote::Kind::kIntegers
             ? Open(kRoundingDecides)
             : Open("the bits of an inexact float, or the sign of a zero, are used");
}

void Ledger::DecideSlowly(NoteId note, std::string_view what) {
  const Note tainted = notes_[Taint(note)];
  const Cause& cause = causes_[tainted.cause];
  const bool is_open = tainted.certainty == Certainty::kOpen;
  if (Problem* problem =
          Add(is_open ? kOpenPath : kUndefinedBehaviour, cause.instruction, cause.module)) {
    problem->rule = cause.rule;
    problem->is_at_branch = what == kBranch;
    problem->detail = Format("{}{}; the {} value decides {}{}", cause.rule, cause.where,
                             is_open ? "open" : "undefined", what, SiteText());
  }
}

void Ledger::Stored(NoteId note) {
  const Certainty certainty = CertaintyOf(note);
  if (certainty != Certainty::kOpen && certainty != Certainty::kUndefined) return;
  const auto remember = [&](Ledger& ledger) {
    Cause& cause = ledger.causes_[notes_[note].cause];
    if (rank >= cause.rank_of_store) return false;
    cause.rank_of_store = rank;
    cause.stored = "; first stored" + SiteText();
    return true;
  };
  if (!remember(*this) || !common_) return;
  const std::scoped_lock lock(*mutex_);
  remember(*common_);
}

void Ledger::ReachedOutput(NoteId note, std::string_view place) {
  const Note tainted = notes_[Taint(note)];
  const Cause& cause = causes_[tainted.cause];
  const bool is_open = tainted.certainty == Certainty::kOpen;
  if (Problem* problem =
          Add(is_open ? kOpenOutput : kUndefinedOutput, cause.instruction, cause.module)) {
    problem->rule = cause.rule;
    problem->detail = Format("{}{}; the {} value reaches {}{}", cause.rule, cause.where,
                             is_open ? "open" : "undefined", place, cause.stored);
  }
}

void Ledger::Report(Problem::Kind kind, std::string_view rule, std::string_view more) {
  if (Problem* problem = Add(kind, site.step ? site.step->instruction : nullptr, site.module)) {
    problem->rule = rule;
    problem->detail = Format("{}{}{}{}", rule, SiteText(), more.empty() ? "" : "; ", more);
  }
}

void Ledger::ReportRace(const Instruction* other, Race race) {
  const auto text_of = [](const Race::Access& access) {
    return Format("{} at {} in {}", access.action, access.instruction, access.invocation);
  };
  std::string detail = Format("{} on {}: the {} is not ordered with the {}; {}", kDataRace,
                              race.place, text_of(race.later), text_of(race.earlier), race.cause);
  pairs_.insert(std::minmax(site.step->instruction, other));
  problems_.push_back({path_is_open_ ? kOpenPath : kUndefinedBehaviour, std::string(kDataRace),
                       std::move(detail), site.step->instruction, site.module, other,
                       std::move(race)});
}

void Ledger::Void(std::string_view rule, std::string_view more) {
  // SPIR-V does not say whether a specialization constant that no invocation uses is computed.
  const bool is_in_constant = site.step && site.step->instruction &&
                              site.step->instruction->opcode() == spv::OpSpecConstantOp;
  Report(is_in_constant ? kUnpromised : kUndefinedBehaviour, rule, more);
}

bool Ledger::HasReported(Problem::Kind kind) const {
  const auto found = problem_of_.find(site.step->instruction);
  return found != problem_of_.end() &&
         Gravity(problems_[found->second].kind) <= Gravity(path_is_open_ ? kOpenPath : kind);
}

void Ledger::GiveUp(Problem::Kind kind, std::string_view rule, std::string_view more) {
  // The reason must be heard, whatever else was said of the instruction.
  problem_of_.clear();
  Report(kind, rule, more);
  throw GivenUp();
}

Problem* Ledger::Add(Problem::Kind kind, const Instruction* instruction, uint32_t module) {
  if (common_ && kind != kUnpromised) throw GivenUp();
  // Past an open choice, this run is only one of many.
  if (path_is_open_ && kind == kUndefinedBehaviour) kind = kOpenPath;
  path_is_open_ |= kind == kOpenPath;
  const auto [found, is_new] = problem_of_.try_emplace(instruction, problems_.size());
  if (is_new) problems_.emplace_back();
  if (is_new && common_) problem_ranks_.push_back(rank);
  Problem& problem = problems_[found->second];
  if (!is_new && Gravity(problem.kind) <= Gravity(kind)) return nullptr;
  problem = {.kind = kind, .instruction = instruction, .module = module};
  return &problem;
}

std::string Ledger::SiteText() const {
  if (!site.step) return "";
  std::string text = " at " + InstructionText(*site.step);
  if (site.in_invocation) {
    text += Format(" in invocation ({}, {}, {}) of workgroup ({}, {}, {})", site.local[0],
                   site.local[1], site.local[2], site.workgroup[0], site.workgroup[1],
                   site.workgroup[2]);
  }
  std::vector<std::string> operands;
  for (const Value& operand : site.step->operands) {
    if (!site.registers) break;
    const bool is_shown = operand.type->size <= kMaxScalarsShown;
    operands.push_back(is_shown ? ValueText(operand, site, *this) : "a large composite");
  }
  return operands.empty() ? text : text + ", with operands " + Join(operands, ", ");
}

std::vector<Problem> Ledger::TakeProblems() {
  SortByGravity(problems_);
  return std::move(problems_);
}

}  // namespace sieve::reference
