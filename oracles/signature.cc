#include "oracles/signature.h"

#include <algorithm>
#include <array>
#include <regex>

#include "cases/index.h"
#include "cases/operations.h"
#include "cases/text.h"

namespace sieve {
namespace {

constexpr size_t kMaxMessage = 110;
constexpr size_t kMaxNeeds = 4;
constexpr size_t kMaxFrames = 2;

// They apply in order.
const std::vector<std::pair<std::regex, std::string>>& Rewrites() {
  static const auto kRewrites = [] {
    const std::vector<std::pair<std::string, std::string>> patterns = {
        {R"(\[?VUID-[\w-]+\]?)", ""},
        {R"(^(error|ERROR|SPIRV-Cross threw an exception): )", ""},
        {R"(^(line |\S*:)?\d+: )", ""},
        {R"(\S*/(\S+))", "$1"},
        {R"(<id> )", ""},
        {R"('?\d+\[%[^\]]*\]'?|%\w+)", "ID"},
        {R"(: no operation .*| \(or there.*)", ""},
        {R"(' (temp|const|global|uniform|in|out|layout|shared|buffer|readonly)\b[^']*')", "T"},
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

// Empty for what every case has.
std::string NeedOf(const Index& index, const Instruction& instruction) {
  const uint32_t code = OperationCode(index, instruction);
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
      return Word(instruction, 0) == spv::StorageClassPrivate     ? "a Private variable"
             : Word(instruction, 0) == spv::StorageClassWorkgroup ? "a Workgroup variable"
                                                                  : "";
    case spv::OpSpecConstantOp:
      return "constant " + OpcodeName(Word(instruction, 0));
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle:
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
    case spv::OpCopyLogical:
    case spv::OpCopyMemory:
    case spv::OpSelect:
    case spv::OpArrayLength:
    case spv::OpPtrAccessChain:
    case spv::OpControlBarrier:
      return OperationName(code);
    default: {
      std::string name = OperationName(code);
      const bool is_special = name.starts_with("OpAtomic") || name.starts_with("OpGroup") ||
                              name.starts_with("OpSubgroup") || name.starts_with("OpImage");
      return is_special || FindOperation(code) ? name : "";
    }
  }
}

// What it takes to steer control flow, or to bring a value to an output.
bool IsPlumbing(std::string_view need, bool has_control_flow) {
  constexpr std::array<std::string_view, 8> kSteering = {
      "Than", "Equal", "OpLogical", "OpIAdd", "OpISub", "Select", "OpBitwiseAnd", "OpIMul"};
  return need == "OpBitcast" ||
         (has_control_flow && std::ranges::any_of(kSteering, [&](std::string_view part) {
            return need.contains(part);
          }));
}

}  // namespace

std::string NormalizeMessage(std::string_view message) {
  for (const auto part : std::views::split(message, '\n')) {
    // The limit also bounds the depth of the regular expressions' recursion.
    std::string line(std::string_view(part).substr(0, 600));
    if (line.starts_with("WARNING") || line.starts_with("warning")) continue;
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
  return Join(symptom.frames | std::views::take(kMaxFrames), ", from ");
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
  if (needs.size() > 1) {
    std::erase_if(needs,
                  [&](const std::string& need) { return IsPlumbing(need, has_control_flow); });
  }
  // Only operations feed each other; the order of the rest is chance.
  const auto rest = std::ranges::stable_partition(
      needs, [](const std::string& need) { return !need.starts_with("a "); });
  std::ranges::sort(rest);
  return needs;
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
