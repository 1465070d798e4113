// Smaller vectors, structs and arrays.

#include <map>
#include <ranges>

#include "cases/builder_parts.h"
#include "cases/random.h"
#include "reducers/lanes.h"
#include "reducers/reductions.h"

namespace sieve::reducers {
namespace {

using Path = std::vector<uint32_t>;

Path LiteralsFrom(const Instruction& instruction, int first) {
  Path path;
  for (int at = first; at < instruction.operands_size(); ++at)
    path.push_back(Word(instruction, at));
  return path;
}

// Computes one part of a composite from the same parts of what the composite is made from.
class PartFinder {
 public:
  PartFinder(const Survey& survey, const Site& site, Draft& draft)
      : survey_(survey), site_(site), draft_(draft) {}

  Id Part(Id whole, const Path& path, uint32_t depth = 0) {
    if (path.empty()) return whole;
    if (const auto known = parts_.find({whole, path}); known != parts_.end()) return known->second;
    Id type = survey_.TypeOf(whole);
    for (const uint32_t member : path) type = survey_.MemberType(type, member);
    constexpr uint32_t kDeepest = 32;
    Id part = depth < kDeepest ? Follow(survey_.Definition(whole), path, type, depth + 1) : 0;
    if (part == 0) {
      Instruction extract;
      Fill(extract, spv::OpCompositeExtract, type, {whole}, path);
      part = draft_.InsertBefore(site_, extract);
    }
    return parts_[{whole, path}] = part;
  }

 private:
  Id Follow(const Instruction& source, Path path, Id type, uint32_t depth) {
    const auto width_of = [&](int operand) {
      return survey_.MemberCount(survey_.TypeOf(Word(source, operand)));
    };
    switch (source.opcode()) {
      case spv::OpConstantNull:
        return draft_.Zero(type);
      case spv::OpCopyObject:
      case spv::OpCompositeExtract: {
        const Path outer = LiteralsFrom(source, 1);
        path.insert(path.begin(), outer.begin(), outer.end());
        return Part(Word(source, 0), path, depth);
      }
      case spv::OpCompositeInsert: {
        const Path inserted = LiteralsFrom(source, 2);
        const auto [in_inserted, in_path] = std::ranges::mismatch(inserted, path);
        if (in_inserted == inserted.end())
          return Part(Word(source, 0), {in_path, path.end()}, depth);
        return in_path == path.end() ? 0 : Part(Word(source, 1), path, depth);
      }
      case spv::OpVectorShuffle: {
        const uint32_t lane = Word(source, 2 + static_cast<int>(path[0] & 0xffff));
        if (lane == UINT32_MAX) return 0;
        return lane < width_of(0) ? Part(Word(source, 0), {lane}, depth)
                                  : Part(Word(source, 1), {lane - width_of(0)}, depth);
      }
      case spv::OpConstantComposite:
      case spv::OpCompositeConstruct:
        for (int at = 0; at < source.operands_size(); ++at) {
          // Only a vector's constituents can fill several members each.
          const bool is_spread =
              survey_.OpcodeOf(source.type()) == spv::OpTypeVector && width_of(at) != 0;
          if (path[0] < (is_spread ? width_of(at) : 1)) {
            return Part(Word(source, at), {path.begin() + (is_spread ? 0 : 1), path.end()}, depth);
          }
          path[0] -= is_spread ? width_of(at) : 1;
        }
        return 0;
      default:
        return OneLane(source, path, type, depth);
    }
  }

  Id OneLane(const Instruction& source, const Path& path, Id type, uint32_t depth) {
    if (!WorksByLane(survey_, source)) return 0;
    Instruction scalar = ScalarForm(source, type);
    for (Operand& operand : *scalar.mutable_operands()) {
      if (survey_.ShapeOf(survey_.TypeOf(operand.id())).count > 1)
        operand.set_id(Part(operand.id(), path, depth));
    }
    return draft_.InsertBefore(site_, scalar);
  }

  const Survey& survey_;
  const Site& site_;
  Draft& draft_;
  std::map<std::pair<Id, Path>, Id> parts_;
};

// An operand that chooses a struct's member.
struct MemberUse {
  const Site* site;
  int operand;
  uint32_t member;
};

// By struct.
std::map<Id, std::vector<MemberUse>> FindMemberUses(const Survey& survey) {
  std::map<Id, std::vector<MemberUse>> uses;
  for (const Site& site : survey.sites()) {
    const uint32_t opcode = site->opcode();
    const bool takes_pointer = IsAccessChain(opcode) || opcode == spv::OpArrayLength;
    if (!takes_pointer && opcode != spv::OpCompositeExtract && opcode != spv::OpCompositeInsert)
      continue;
    const int base = opcode == spv::OpCompositeInsert ? 1 : 0;
    Id type = survey.TypeOf(Word(*site, base));
    if (takes_pointer) type = survey.Pointee(type);
    for (int at = base + 1; at < site->operands_size(); ++at) {
      const uint32_t word = Word(*site, at);
      const auto member = static_cast<uint32_t>(
          IsAccessChain(opcode) ? survey.ConstantBits(word).value_or(0) : word);
      if (survey.OpcodeOf(type) == spv::OpTypeStruct) uses[type].push_back({&site, at, member});
      type = survey.MemberType(type, member);
    }
  }
  return uses;
}

bool Constructs(const Instruction& instruction, Id type) {
  const uint32_t opcode = instruction.opcode();
  return instruction.type() == type &&
         (opcode == spv::OpCompositeConstruct || opcode == spv::OpConstantComposite ||
          opcode == spv::OpSpecConstantComposite);
}

void KeepMembers(const Survey& survey, const Site& type, std::span<const MemberUse> uses,
                 const std::set<uint32_t>& kept, Draft& draft) {
  const auto place_of = [&](uint32_t member) {
    return std::distance(kept.begin(), kept.find(member));
  };
  for (const MemberUse& use : uses) {
    Operand& operand = *draft.At(*use.site).mutable_operands(use.operand);
    if (operand.has_id()) {
      operand.set_id(draft.builder().Uint(place_of(use.member)));
    } else {
      operand.set_literal(place_of(use.member));
    }
  }
  for (const Site& site : survey.sites()) {
    Instruction& instruction = draft.At(site);
    if (&site == &type || Constructs(*site, type->result())) {
      uint32_t member = 0;
      EraseIf(*instruction.mutable_operands(),
              [&](const Operand&) { return !kept.contains(member++); });
    }
    const bool is_about =
        site->opcode() == spv::OpMemberDecorate || site->opcode() == spv::OpMemberName;
    if (!is_about || site->operands_size() < 2 || Word(*site, 0) != type->result()) continue;
    instruction.mutable_operands(1)->set_literal(place_of(Word(*site, 1)));
    if (!kept.contains(Word(*site, 1))) draft.Remove(instruction);
  }
}

void Shorten(const Survey& survey, const Site& type, uint32_t length, Draft& draft) {
  const Id constant = draft.builder().Uint(length);
  draft.At(type).mutable_operands(1)->set_id(constant);
  // The length must be declared before the array.
  auto& globals = *draft.module().mutable_globals();
  for (const Id hoisted : {constant, draft.builder().UintType()}) {
    const auto found = std::find(globals.pointer_begin(), globals.pointer_end(),
                                 &draft.builder().Definition(hoisted));
    if (found != globals.pointer_end()) std::rotate(globals.pointer_begin(), found, found + 1);
  }
  for (const Site& site : survey.sites()) {
    const int excess = site->operands_size() - static_cast<int>(length);
    if (!Constructs(*site, type->result()) || excess <= 0) continue;
    draft.At(site).mutable_operands()->DeleteSubrange(static_cast<int>(length), excess);
  }
}

}  // namespace

Edits Scalarize(const Survey& survey) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    if (site->opcode() != spv::OpCompositeExtract || !site.IsInBlock()) continue;
    edits.push_back(
        {site.key, [&](Draft& draft) {
           const Id part =
               PartFinder(survey, site, draft).Part(Word(*site, 0), LiteralsFrom(*site, 1));
           draft.Replace(draft.At(site), part);
         }});
  }
  return edits;
}

// All that no instruction chooses, and failing that each of them.
Edits DropMembers(const Survey& survey) {
  std::map<Id, std::vector<MemberUse>> all_uses = FindMemberUses(survey);
  Edits edits;
  for (const Site& site : survey.sites()) {
    if (site->opcode() != spv::OpTypeStruct) continue;
    const std::vector<MemberUse>& uses = all_uses[site->result()];
    const auto keep = [&](const std::set<uint32_t>& kept, uint32_t variant) {
      if (kept.empty() || std::cmp_greater_equal(kept.size(), site->operands_size())) return;
      edits.push_back({Mix(site.key, variant), [&survey, &site, uses, kept](Draft& draft) {
                         KeepMembers(survey, site, uses, kept, draft);
                       }});
    };
    std::set<uint32_t> used;
    for (const MemberUse& use : uses) used.insert(use.member);
    keep(used.empty() ? std::set<uint32_t>{0} : used, UINT32_MAX);
    constexpr uint32_t kMostMembers = 32;
    const auto members = std::views::iota(0U, survey.MemberCount(site->result()));
    for (const uint32_t member : members | std::views::take(kMostMembers)) {
      std::set<uint32_t> others(members.begin(), members.end());
      others.erase(member);
      if (!used.contains(member)) keep(others, member);
    }
  }
  return edits;
}

Edits ShortenArrays(const Survey& survey) {
  Edits edits;
  for (const Site& site : survey.sites()) {
    const uint32_t old =
        site->opcode() == spv::OpTypeArray ? survey.MemberCount(site->result()) : 0;
    for (const uint32_t length : std::set<uint32_t>{1, 2, old / 2}) {
      if (length == 0 || length >= old) continue;
      edits.push_back({Mix(site.key, length),
                       [&, length](Draft& draft) { Shorten(survey, site, length, draft); }});
    }
  }
  return edits;
}

}  // namespace sieve::reducers
