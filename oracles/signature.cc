#include "oracles/signature.h"

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include "cases/index.h"
#include "cases/operations.h"
#include "cases/text.h"

namespace sieve {
namespace {

constexpr size_t kMaxMessage = 110;
constexpr size_t kMaxNeeds = 4;
constexpr std::string_view kNullComponent = "a vector constant with a null component";

// They apply in order.
const std::vector<std::pair<std::regex, std::string>>& Rewrites() {
  static const auto kRewrites = [] {
    const std::vector<std::pair<std::string, std::string>> patterns = {
        {R"(\[?VUID-[\w-]+\]?)", ""},
        {R"(^(error|ERROR|SPIRV-Cross threw an exception): )", ""},
        {R"(^(line |\S*:)?\d+: )", ""},
        {R"(^[\d:]*\(\d+\) ?: (fatal )?error( C\d+)?: )", ""},
        {R"(^.*(wrong operand type|cannot convert|non-convertible|[Tt]ype.* (does not|must) match).*)",
         "types do not match"},
        {R"(^Expected .*(to be of|to be equal to|same type as) .*Result Type.*)",
         "types do not match"},
        {R"(^.*(redefinition|redeclar|[Bb]lock name|function cannot take|already contains).*)",
         "names clash"},
        {R"(^.*(definitions of \w+ block|has mismatching definitions|conflicts with previous).*)",
         "names clash"},
        {R"(, the \w+ storage class has .*|, or of the minimum by -1)", ""},
        {R"(`\w+')", "ID"},
        {R"(<<|>>)", "OP"},
        {R"(^.*(Reserved word|unexpected (?!IDENTIFIER|LEFT|RIGHT|SEMI|EQUAL|COMMA|DOT)\w).*)",
         "a keyword is out of place"},
        {R"(^(Compute info|-+)$)", ""},
        {R"("[^"]*")", "T"},
        {R"(\S*/(\S+))", "$1"},
        {R"(<id> )", ""},
        {R"(, expecting .*)", ""},
        {R"('?\d+\[%[^\]]*\]'?|%\w+)", "ID"},
        {R"(: no operation .*| \(or there.*)", ""},
        {R"(^'[^']*' ?: *(?=\w))", ""},
        {R"(\b(Op)?(I(Add|Sub|Mul)|[SU](Div|Mod|Rem)|Bitwise(And|Or|Xor)|Shift\w+|SNegate|Not)\b)",
         "OP"},
        {R"(\b_\d\w*)", "ID"},
        {R"(\b0x[0-9a-fA-F]+|-?\b\d+\b)", "N"},
        {R"(\s+)", " "},
        {R"(^ |[ .:]+$)", ""},
    };
    std::vector<std::pair<std::regex, std::string>> rewrites;
    rewrites.reserve(patterns.size());
    for (const auto& [pattern, replacement] : patterns) rewrites.emplace_back(pattern, replacement);
    return rewrites;
  }();
  return kRewrites;
}

bool HasAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.contains(part); });
}

// Operations that compilers handle in one place share a name.
std::string FamilyOf(std::string name) {
  if (HasAny(name, {"AtomicSM", "AtomicUM"})) return "atomic min or max";
  if (name.starts_with("OpGroup")) {
    if (HasAny(name, {"Shuffle", "Quad", "Broadcast"})) return "subgroup exchange";
    if (name.contains("Ballot")) return "subgroup ballot";
    return HasAny(name, {"SM", "UM"}) ? "subgroup min or max" : name;
  }
  if (HasAny(name, {"SMin", "SMax", "UMin", "UMax", "SClamp", "UClamp"}))
    return "integer min or max";
  if (HasAny(name, {"FieldSExtract", "FieldUExtract"})) return "bit-field extraction";
  if (name.contains("MulExtended")) return "extended multiplication";
  if (HasAny(name, {"SToF", "UToF"})) return "conversion to float";
  if (HasAny(name, {"OpFOrd", "OpFUnord"})) return "float comparison";
  if (HasAny(name, {"Than", "OpIEqual", "OpINotEqual"})) return "integer comparison";
  return name;
}

// Empty for what every case has. Structure starts with "a ".
std::string NeedOf(const Index& index, const Instruction& instruction) {
  const uint32_t code = OperationCode(index, instruction);
  const std::string name = OperationName(code);
  switch (code) {
    case spv::OpLoopMerge:
      return "a loop";
    case spv::OpSwitch:
      return "a switch";
    case spv::OpSelectionMerge:
      return "a branch";
    case spv::OpFunctionCall:
      return "a call";
    case spv::OpVariable:
      return Word(instruction, 0) == spv::StorageClassPrivate ? "a Private variable" : "";
    case spv::OpConstantComposite:
      return std::ranges::any_of(instruction.operands(),
                                 [&](const Operand& part) {
                                   return index.OpcodeOf(part.id()) == spv::OpConstantNull &&
                                          index.OpcodeOf(instruction.type()) == spv::OpTypeVector;
                                 })
                 ? std::string(kNullComponent)
                 : "";
    case spv::OpSpecConstantOp:
      return "constant " + FamilyOf(OpcodeName(Word(instruction, 0)));
    default:
      return FindOperation(code) ||
                     HasAny(name, {"OpAtomic", "OpGroupNon", "OpSubgroup", "OpImage", "OpVector",
                                   "OpSelect", "OpCompositeInsert", "OpCopyLogical", "OpCopyMemory",
                                   "OpArrayLength", "OpPtr", "OpControlBarrier"})
                 ? FamilyOf(name)
                 : "";
  }
}

// "Loop::IsLCSSA", without namespaces.
std::string_view ShortName(std::string_view function) {
  const size_t method = function.rfind("::");
  const size_t owner = method == std::string_view::npos || method == 0
                           ? std::string_view::npos
                           : function.rfind("::", method - 1);
  return owner == std::string_view::npos ? function : function.substr(owner + 2);
}

}  // namespace

std::string NormalizeMessage(std::string_view message) {
  // A driver's log may start with a heading.
  if (const size_t error = message.find("error C"); error != std::string_view::npos) {
    message.remove_prefix(message.rfind('\n', error) + 1);
  }
  for (const auto part : std::views::split(message, '\n')) {
    // The limit also bounds the depth of the regular expressions' recursion.
    std::string line(std::string_view(part).substr(0, 600));
    if (line.starts_with("WARNING") || line.starts_with("warning") || line.contains(": warning"))
      continue;
    std::ranges::replace_if(line, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
    for (const auto& [pattern, replacement] : Rewrites()) {
      line = std::regex_replace(line, pattern, replacement);
    }
    if (!line.empty()) return line.substr(0, kMaxMessage);
  }
  return "";
}

std::string KeyOf(const Symptom& symptom) {
  if (symptom.verdict == Verdict::kWrongResult || symptom.verdict == Verdict::kHang) return "";
  if (symptom.verdict != Verdict::kCrash) return NormalizeMessage(symptom.message);
  for (const std::string_view mark : {"Assertion", "what():"}) {
    const size_t at = symptom.message.find(mark);
    if (at != std::string::npos) return NormalizeMessage(symptom.message.substr(at));
  }
  return symptom.frames.empty() ? "" : Format("in {}", ShortName(symptom.frames[0]));
}

std::vector<std::string> NeedsOf(const Case& reduced) {
  std::vector<std::string> needs;
  for (const Module& module : reduced.modules()) {
    const Index index(module);
    ForEachInstruction(module, [&](const Instruction& instruction) {
      std::string need = NeedOf(index, instruction);
      if (!need.empty() && !std::ranges::contains(needs, need)) needs.push_back(std::move(need));
    });
  }
  std::ranges::reverse(needs);
  const auto has = [&](std::string_view need) { return std::ranges::contains(needs, need); };
  const bool has_control_flow = has("a loop") || has("a branch") || has("a switch");
  if (has("a loop") || has("a switch")) std::erase(needs, "a branch");
  // Where control flow, other lanes or an odd constant are needed, any arithmetic would do beside.
  if (has_control_flow || has("subgroup exchange") || has("subgroup ballot") ||
      has(kNullComponent)) {
    std::erase_if(needs, [](const std::string& need) {
      return !need.starts_with("a ") &&
             !HasAny(need, {"tomic", "roup", "Image", "Barrier", "Copy", "Ptr"});
    });
  }
  // These bring a value to an output.
  for (const std::string_view plumbing : {"OpBitcast", "OpSelect", "OpUConvert"}) {
    if (needs.size() > 1) std::erase(needs, plumbing);
  }
  // Only operations feed each other; the order of the rest is chance.
  const auto rest = std::ranges::stable_partition(
      needs, [](const std::string& need) { return !need.starts_with("a "); });
  std::ranges::sort(rest);
  return needs;
}

std::vector<std::string> NeedsOf(const Case& reduced, const Module& output) {
  const Index index(output);
  std::set<Id> odd;
  ForEachInstruction(output, [&](const Instruction& instruction) {
    if (NeedOf(index, instruction) == kNullComponent) odd.insert(instruction.result());
    // One that is stored is a result of the folding, and not its cause.
    if (instruction.opcode() == spv::OpStore) odd.erase(Word(instruction, 1));
  });
  return odd.empty() ? NeedsOf(reduced) : std::vector{std::string(kNullComponent)};
}

std::string SignatureOf(const Symptom& symptom, const std::vector<std::string>& needs) {
  std::string title = Format("{}: {}", symptom.culprit, VerdictName(symptom.verdict));
  std::replace(title.begin() + static_cast<int>(symptom.culprit.size()), title.end(), '-', ' ');
  if (const std::string key = KeyOf(symptom); !key.empty()) return Format("{}: {}", title, key);
  std::string_view separator = " for ";
  for (const std::string& need : needs | std::views::take(kMaxNeeds)) {
    title.append(separator == " of " && need.starts_with("a ") ? " with " : separator).append(need);
    separator = need.starts_with("a ") ? " and " : " of ";
  }
  return title;
}

}  // namespace sieve
