#include "triage/sites.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include "cases/control_flow.h"
#include "cases/negation.h"
#include "cases/opcode_classes.h"
#include "cases/operations.h"
#include "cases/scalars.h"
#include "oracles/families.h"
#include "triage/wrapping_counters.h"

namespace sieve {
namespace {

using namespace quality;
using enum Condition::Kind;
using Rank = Site::Rank;

struct Names {
  std::string own;
  std::string family;
  std::string in_constant;
};

// Null for a code that the grammar lacks.
const Names* NamesOf(uint32_t code) {
  static const auto kNamesByCode = [] {
    std::unordered_map<uint32_t, Names> names;
    const auto add = [&](uint32_t added) {
      const std::string own = OperationName(added);
      const std::string family(FamilyName(own));
      // Nothing can stand in for an operation outside the table, to tell it from its family.
      names[added] = {FindOperation(added) ? own : family, family, "constant " + own};
    };
    for (const grammar::Entry& entry : grammar::Opcodes().entries) add(entry.value);
    for (const grammar::Entry& entry : grammar::GlslOpcodes().entries)
      add(Operation::kGlsl + entry.value);
    return names;
  }();
  const auto found = kNamesByCode.find(code);
  return found != kNamesByCode.end() ? &found->second : nullptr;
}

// Nothing for an instruction that is no operation.
std::optional<Rank> RankOf(uint32_t code) {
  switch (code) {
    case spv::OpSelect:
    case spv::OpSConvert:
    case spv::OpFConvert:
    case spv::OpCompositeExtract:
    case spv::OpCompositeConstruct:
    case spv::OpCopyObject:
      return Rank::kMoving;
    case spv::OpUConvert:
    case spv::OpBitcast:
    case spv::OpCooperativeMatrixLoadKHR:
    case spv::OpCooperativeMatrixStoreKHR:
      return Rank::kPlumbing;
    case spv::OpVariable:
    case spv::OpLoad:
    case spv::OpStore:
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpSampledImage:
    case spv::OpImage:
      return std::nullopt;
    default:
      break;
  }
  if (code >= Operation::kGlsl) return Rank::kOwn;
  using enum OpcodeClass;
  constexpr std::array kComputing = {kMemory,     kImage, kConversion, kComposite,
                                     kArithmetic, kBit,   kRelational, kAtomic,
                                     kBarrier,    kGroup, kNonUniform};
  return std::ranges::contains(kComputing, ClassOf(code)) ? std::optional(Rank::kOwn)
                                                          : std::nullopt;
}

bool IsLiteral(uint32_t opcode) {
  return opcode >= spv::OpConstantTrue && opcode <= spv::OpConstantNull;
}

bool EndsLiveConstruct(const ControlFlow& flow, const Function& function, int block) {
  return std::ranges::any_of(std::views::iota(0, function.blocks_size()), [&](int header) {
    return flow.IsReachable(header) &&
           (flow.MergeOf(header) == block || flow.ContinueOf(header) == block);
  });
}

class Finder {
 public:
  Finder(const Module& module, int number, const Expected* observed, std::vector<Site>& sites)
      : index_(module), sites_(sites), marks_(module.id_bound() + 1) {
    at_.module = number;
    if (observed != nullptr && std::cmp_less(number, observed->observations.size()))
      observations_ = &observed->observations[number];
  }

  void Run() {
    const Module& module = index_.module();
    at_.function = Site::kPreamble;
    for (at_.position = 0; at_.position < module.preamble_size(); ++at_.position)
      LookInPreamble(module.preamble(at_.position));
    at_.function = Site::kGlobals;
    for (at_.position = 0; at_.position < module.globals_size(); ++at_.position)
      LookAtGlobal(module.globals(at_.position));
    for (at_.function = 0; at_.function < module.functions_size(); ++at_.function) {
      const Function& function = module.functions(at_.function);
      if (function.blocks().empty()) continue;
      MarkDeciders(function);
      wrapping_steps_ = WrappingSteps(index_, function);
      for (const Block& block : function.blocks()) {
        at_.label = block.label();
        const Instruction* merge = FindMerge(block);
        is_in_loop_header_ = merge != nullptr && merge->opcode() == spv::OpLoopMerge;
        for (at_.position = 0; at_.position < block.instructions_size(); ++at_.position)
          LookAtCode(block.instructions(at_.position));
      }
      at_.label = function.blocks(0).label();
      at_.position = 0;
      if ((Word(function.header(0), 0) & spv::FunctionControlDontInlineMask) != 0)
        Add(kOddity, site::kDontInline);
      LookAtFlow(function);
    }
  }

 private:
  struct Marks {
    // A compiler can work its value out.
    bool is_foldable = false;
    // It only counts or compares for a branch.
    bool decides = false;
    // Of a constant: the oddity that it is or holds.
    std::string_view oddity;
  };

  Marks& MarksOf(Id id) { return marks_[std::min<size_t>(id, marks_.size() - 1)]; }

  Site& Add(Condition::Kind kind, std::string_view name, Rank rank = Rank::kOwn) {
    Site& site = sites_.emplace_back(at_);
    site.kind = kind;
    site.name = site.family = name;
    site.rank = rank;
    return site;
  }

  void LookInPreamble(const Instruction& instruction) {
    constexpr std::array kOptional = {spv::DecorationRelaxedPrecision, spv::DecorationNoContraction,
                                      spv::DecorationVolatile,         spv::DecorationNonWritable,
                                      spv::DecorationNonReadable,      spv::DecorationRestrict};
    static const grammar::Kind& kDecorations = grammar::OperandKind("Decoration");
    const uint32_t opcode = instruction.opcode();
    if (opcode == spv::OpDecorate || opcode == spv::OpMemberDecorate) {
      const uint32_t decoration = Word(instruction, opcode == spv::OpDecorate ? 1 : 2);
      if (std::ranges::contains(kOptional, decoration))
        Add(kOddity, kDecorations.Find(decoration)->name);
      if (decoration == spv::DecorationNoSignedWrap || decoration == spv::DecorationNoUnsignedWrap)
        Add(kOddity, site::kNoWrap);
      if (decoration == spv::DecorationRowMajor) Add(kShape, "a row-major matrix");
      if (decoration == spv::DecorationBufferBlock) Add(kShape, "a BufferBlock", Rank::kCommon);
    }
    if (opcode == spv::OpDecorationGroup) Add(kShape, "a decoration group");
    if (opcode != spv::OpCapability) return;
    switch (Word(instruction, 0)) {
      case spv::CapabilityVariablePointers:
      case spv::CapabilityVariablePointersStorageBuffer:
        Add(kOddity, site::kVariablePointers);
        break;
      case spv::CapabilityCooperativeMatrixKHR:
        Add(kShape, "cooperative matrices");
        break;
      case spv::CapabilityPhysicalStorageBufferAddresses:
        Add(kShape, "buffer addresses");
        break;
      default:
        break;
    }
  }

  void LookAtGlobal(const Instruction& global) {
    const uint32_t opcode = global.opcode();
    Marks& marks = MarksOf(global.result());
    marks.is_foldable = IsLiteral(opcode);
    if (opcode == spv::OpUndef) marks.oddity = site::kUndefined;
    if (opcode == spv::OpConstantNull && index_.MemberCount(global.type()) != 0)
      marks.oddity = site::kNullComposite;
    if (opcode == spv::OpConstantComposite) {
      for (const Operand& part : global.operands()) {
        if (!MarksOf(part.id()).oddity.empty()) marks.oddity = MarksOf(part.id()).oddity;
        if (index_.OpcodeOf(part.id()) == spv::OpConstantNull && marks.oddity.empty() &&
            index_.OpcodeOf(global.type()) == spv::OpTypeVector)
          marks.oddity = site::kNullComponent;
      }
    }
    if (opcode == spv::OpSpecConstantOp) {
      if (const Names* names = NamesOf(Word(global, 0))) {
        Site& site = Add(kOperation, names->in_constant);
        Describe(global, 1, site);
        site.qualities &= kLasting;
      }
    } else if (opcode >= spv::OpSpecConstantTrue && opcode < spv::OpSpecConstantOp) {
      Add(kShape, "a specialization constant", Rank::kCommon);
    }
    if (opcode == spv::OpSpecConstant && IsInWorkgroupSize(global.result()))
      Add(kOddity, site::kSpecializedSize);
    if (opcode == spv::OpVariable) LookAtVariable(global);
    if (opcode == spv::OpTypeMatrix) Add(kShape, "a matrix", Rank::kCommon);
    if (const Shape shape = index_.ShapeOf(global.result()); shape.count == 1 && shape.width > 1) {
      if (shape.width != 32)
        Add(kShape, shape.width == 64 ? site::kWideType : "a narrow type", Rank::kCommon);
    }
  }

  bool IsInWorkgroupSize(Id constant) const {
    return std::ranges::any_of(index_.module().globals(), [&](const Instruction& size) {
      return size.opcode() == spv::OpSpecConstantComposite &&
             std::ranges::contains(size.operands(), constant, &Operand::id) &&
             index_.Decoration(size.result(), spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize;
    });
  }

  void LookAtVariable(const Instruction& variable) {
    const uint32_t storage = Word(variable, 0);
    if (storage == spv::StorageClassFunction) Add(kShape, "a local variable");
    if (storage == spv::StorageClassPrivate) Add(kShape, "a Private variable");
    if (storage == spv::StorageClassWorkgroup) Add(kShape, "a Workgroup variable");
  }

  void MarkDeciders(const Function& function) {
    std::vector<Id> pending;
    for (const Block& block : function.blocks()) {
      for (const Instruction& last :
           block.instructions() | std::views::reverse | std::views::take(1)) {
        if (last.opcode() == spv::OpBranchConditional || last.opcode() == spv::OpSwitch)
          pending.push_back(Word(last, 0));
      }
    }
    while (!pending.empty()) {
      const Instruction& definition = index_.Definition(pending.back());
      pending.pop_back();
      const uint32_t opcode = definition.opcode();
      const bool counts = opcode == spv::OpPhi || opcode == spv::OpIAdd || opcode == spv::OpISub ||
                          FamilyOf(opcode) == OpcodeFamily::kIntegerComparison;
      if (!counts || std::exchange(MarksOf(definition.result()).decides, true)) continue;
      for (const Operand& operand : definition.operands()) pending.push_back(operand.id());
    }
  }

  bool IsLogicalPointer(Id type) const {
    const Instruction& definition = index_.Definition(type);
    return definition.opcode() == spv::OpTypePointer &&
           Word(definition, 0) != spv::StorageClassPhysicalStorageBuffer;
  }

  // A compiler's analysis of loops may keep that number for a value that it does not know.
  bool IsLoopVariableAtMaximum(const Instruction& phi) const {
    return is_in_loop_header_ && index_.ShapeOf(phi.type()).kind == Shape::Kind::kInt &&
           std::ranges::any_of(phi.operands(), [&](const Operand& one) {
             return (ValuesOf(index_.Definition(one.id())) & kMaximum) != 0;
           });
  }

  // Unlike other bitcasts, it takes code of its own, which packs or unpacks.
  bool Reshapes(const Instruction& cast) const {
    return cast.opcode() == spv::OpBitcast &&
           index_.ShapeOf(cast.type()).count != index_.ShapeOf(index_.TypeOf(Word(cast, 0))).count;
  }

  void LookAtCode(const Instruction& instruction) {
    const uint32_t code = OperationCode(index_, instruction);
    for (const Operand& operand : instruction.operands()) {
      if (const std::string_view oddity = MarksOf(operand.id()).oddity; !oddity.empty())
        Add(kOddity, oddity);
    }
    if (wrapping_steps_.contains(instruction.result())) Add(kOddity, site::kWrappingCounter);
    if (code == spv::OpCopyObject && index_.OpcodeOf(instruction.type()) == spv::OpTypePointer) {
      Add(kOddity, site::kPointerCopy);
      return;
    }
    if ((code == spv::OpSelect || code == spv::OpPtrAccessChain) &&
        IsLogicalPointer(instruction.type()))
      Add(kOddity, site::kVariablePointers);
    const Names* names = NamesOf(code);
    if (const std::optional<Rank> rank = RankOf(code); rank && names != nullptr) {
      Site& site = Add(kOperation, names->own,
                       MarksOf(instruction.result()).decides ? Rank::kCommon : *rank);
      site.family =
          NegatedBy(index_, instruction) != 0 ? NamesOf(spv::OpSNegate)->own : names->family;
      if (Reshapes(instruction)) {
        site.name = site.family = site::kReshaping;
        site.rank = Rank::kMoving;
      }
      Describe(instruction, code >= Operation::kGlsl ? 2 : 0, site);
      if (instruction.result() != 0)
        MarksOf(instruction.result()).is_foldable = (site.qualities & kAllConstant) != 0;
      return;
    }
    const auto is_computed = [&](const Operand& one) { return !MarksOf(one.id()).is_foldable; };
    switch (code) {
      case spv::OpUndef:
        MarksOf(instruction.result()).oddity = site::kUndefined;
        break;
      case spv::OpVariable:
        LookAtVariable(instruction);
        break;
      case spv::OpPhi:
        // Drivers keep these in registers of another kind.
        if (index_.ShapeOf(instruction.type()).kind == Shape::Kind::kBool)
          Add(kOperation, "a boolean OpPhi");
        if (IsLoopVariableAtMaximum(instruction)) Add(kShape, site::kLoopAtMaximum);
        break;
      case spv::OpFunctionCall:
        Add(kShape, "a call");
        break;
      case spv::OpSwitch:
        Add(kShape, "a switch");
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        if (std::ranges::none_of(instruction.operands() | std::views::drop(1), is_computed)) break;
        Add(kShape, "a computed index", Rank::kCommon);
        // It keeps a variable out of registers.
        if (const uint32_t storage = Word(index_.Definition(instruction.type()), 0);
            storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate)
          Add(kOperation, site::kDynamicIndexing);
        break;
      case spv::OpLoad:
        Add(kShape, "a load", Rank::kCommon);
        break;
      case spv::OpStore:
        Add(kShape,
            index_.MemberCount(index_.TypeOf(Word(instruction, 1))) != 0 ? site::kCompositeStore
                                                                         : site::kStore,
            Rank::kCommon)
            .family = site::kStore;
        break;
      case spv::OpBranchConditional:
        if (IsLiteral(index_.OpcodeOf(Word(instruction, 0)))) Add(kHint, site::kConstantBranch);
        if (Word(instruction, 1) == Word(instruction, 2)) Add(kOddity, site::kOneTarget);
        break;
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge:
        if (Word(instruction, code == spv::OpLoopMerge ? 2 : 1) != 0)
          Add(kHint, site::kControlHint);
        break;
      default:
        break;
    }
  }

  // Its values start at the operand `first`.
  void Describe(const Instruction& operation, int first, Site& site) {
    std::array<bool, 2> has_sign = {};
    const auto add_type = [&](Id type) {
      const Shape shape = index_.ShapeOf(type);
      if (shape.count == 0 && index_.MemberCount(type) != 0) site.qualities |= kAggregate;
      if (shape.count > 1) site.qualities |= kVector;
      if (shape.kind == Shape::Kind::kInt) has_sign[shape.is_signed ? 1 : 0] = true;
      if (shape.width <= 1 || shape.width == 32) return;
      site.qualities |= shape.width == 64 ? kWide : kNarrow;
      site.width = site.width == 0 ? shape.width : std::min<uint32_t>(site.width, shape.width);
    };
    if (index_.ShapeOf(operation.type()).count != 0) add_type(operation.type());
    bool are_all_constant = true;
    Id previous = 0;
    for (size_t at = 0; const Operand& operand : operation.operands() | std::views::drop(first)) {
      const Instruction& source = index_.Definition(operand.id());
      if (source.type() == 0) continue;
      add_type(source.type());
      const bool is_constant = MarksOf(operand.id()).is_foldable;
      are_all_constant &= is_constant;
      const Qualities values = ValuesOf(source);
      (is_constant ? site.qualities : site.computed_values) |= values;
      if (at < site.values.size()) site.values[at++] = values;
      if (is_constant) site.qualities |= kSomeConstant;
      if (!is_constant && operand.id() == previous) site.qualities |= kEqualOperands;
      if (source.opcode() == operation.opcode() && source.opcode() != spv::OpExtInst)
        site.qualities |= kChained;
      previous = operand.id();
    }
    if (are_all_constant && (site.qualities & kSomeConstant) != 0) site.qualities |= kAllConstant;
    if (has_sign[0] && has_sign[1]) site.qualities |= kMixedSigns;
    // It only moves values, and reduction leaves either kind of composite.
    if (ClassOf(operation.opcode()) != OpcodeClass::kComposite) return;
    site.qualities &= ~(kAggregate | kVector | kValues);
    site.values = {};
  }

  Qualities ValuesOf(const Instruction& value) const {
    const Shape shape = index_.ShapeOf(value.type());
    if (shape.width <= 1) return 0;
    const auto of_bits = [&](uint64_t bits) {
      return QualitiesOfValue(bits, shape.width, shape.kind == Shape::Kind::kFloat);
    };
    Qualities all = 0;
    if (value.opcode() == spv::OpConstantComposite) {
      for (const Operand& part : value.operands()) all |= ValuesOf(index_.Definition(part.id()));
    } else if (IsLiteral(value.opcode())) {
      all = of_bits(index_.ConstantBits(value.result()).value_or(0));
    } else if (observations_ == nullptr) {
      all = kValues;
    } else if (const auto seen = observations_->find(value.result());
               seen != observations_->end()) {
      for (const uint64_t bits : seen->second.first_value) all |= of_bits(bits);
    }
    return all;
  }

  void LookAtFlow(const Function& function) {
    if (function.blocks_size() == 1) return;
    const ControlFlow flow(function);
    const auto is_loop = [&](int block) { return flow.ContinueOf(block) != ControlFlow::kNone; };
    const auto add = [&](int block, Condition::Kind kind, std::string_view name) -> Site& {
      at_.label = function.blocks(block).label();
      return Add(kind, name);
    };
    bool has_loop = false;
    std::string_view dead_code;
    for (int block = 0; block < function.blocks_size(); ++block) {
      const Block& code = function.blocks(block);
      const uint32_t last = code.instructions().rbegin()->opcode();
      for (const int end : {flow.MergeOf(block), flow.ContinueOf(block)}) {
        if (end != ControlFlow::kNone && is_loop(end))
          add(end, kOddity, end == block ? site::kOwnContinue : site::kSharedHeader);
      }
      if (!flow.IsReachable(block)) {
        if (code.instructions_size() == 1 && EndsLiveConstruct(flow, function, block)) {
          add(block, kShape, "an unreachable block");
        } else if (dead_code != site::kDeadLoop) {
          dead_code = is_loop(block) ? site::kDeadLoop : site::kDeadCode;
        }
        continue;
      }
      int around = flow.EnclosingHeader(block);
      if ((last == spv::OpReturn || last == spv::OpReturnValue) && around != ControlFlow::kNone)
        add(block, kShape, "an early return");
      if (!is_loop(block)) {
        if (FindMerge(code) != nullptr && last != spv::OpSwitch) add(block, kShape, "a branch");
        continue;
      }
      while (around != ControlFlow::kNone && !is_loop(around))
        around = flow.EnclosingHeader(around);
      add(block, kShape,
          around != ControlFlow::kNone    ? "nested loops"
          : std::exchange(has_loop, true) ? "two loops"
                                          : "a loop");
      const int merge = flow.MergeOf(block);
      if (flow.Predecessors(merge).size() > 1) add(block, kShape, "a break");
      if (!is_loop(merge) && function.blocks(merge).instructions(0).opcode() == spv::OpPhi)
        add(merge, kOddity, site::kPhiAfterLoop);
      if (!flow.IsReachable(flow.ContinueOf(block))) add(block, kOddity, site::kDeadContinue);
    }
    if (!dead_code.empty()) add(0, kOddity, dead_code).family = site::kDeadCode;
    if (!std::ranges::is_sorted(flow.StructuredOrder())) add(0, kOddity, site::kBlockOrder);
  }

  const Index index_;
  std::vector<Site>& sites_;
  const std::unordered_map<Id, Observation>* observations_ = nullptr;
  // By id.
  std::vector<Marks> marks_;
  Site at_ = {};
  // Of the current function.
  std::set<Id> wrapping_steps_;
  bool is_in_loop_header_ = false;
};

}  // namespace

bool Site::Meets(const Condition& condition) const {
  // Beside a constant, any value but the minimum is taken to be that constant's.
  const Qualities held =
      qualities |
      (computed_values & ((condition.qualities & kConstants) != 0 ? kMinimum : kValues));
  return kind == condition.kind && (condition.qualities & ~held) == 0 &&
         (condition.name == name || condition.name == family ||
          (condition.name == Condition::kAnyOperation && rank == Rank::kOwn));
}

std::vector<Site> SitesOf(const Case& test_case, const Expected* observed) {
  std::vector<Site> sites;
  for (int module = 0; module < test_case.modules_size(); ++module)
    Finder(test_case.modules(module), module, observed, sites).Run();
  return sites;
}

bool Holds(std::span<const Site> sites, const Trigger& trigger) {
  return std::ranges::all_of(trigger, [&](const Condition& condition) {
    return std::ranges::any_of(sites, [&](const Site& site) { return site.Meets(condition); });
  });
}

Trigger Widened(Trigger trigger) {
  for (Condition& condition : trigger) {
    if (condition.name != Condition::kAnyOperation || (condition.qualities & kLasting) != 0)
      condition.qualities &= kLasting;
  }
  if (IsTelling(trigger)) return TellingPart(std::move(trigger));
  if (std::ranges::contains(trigger, "a loop", &Condition::name)) {
    std::erase_if(trigger, [](const Condition& one) {
      return one.name != "a loop" && one.name != site::kControlHint;
    });
  }
  return trigger;
}

Qualities QualitiesOfValue(uint64_t bits, uint32_t width, bool is_float) {
  const auto if_so = [](bool holds, Qualities some) { return holds ? some : 0; };
  bits &= WidthMask(width);
  const uint64_t sign = 1ULL << (width - 1);
  if (is_float) {
    const double value = FloatValue(bits, width);
    const uint64_t exponent = bits & FloatBits(INFINITY, width);
    return if_so(value != 0 && exponent == 0, kDenormal) | if_so(value == 0, kZero) |
           if_so(value == 1, kOne) | if_so(value == -1, kMinusOne) | if_so(value < 0, kNegative);
  }
  return if_so(bits == sign, kMinimum) | if_so(bits == sign - 1, kMaximum) |
         if_so(bits == WidthMask(width), kMinusOne) | if_so(bits == 0, kZero) |
         if_so(bits == 1, kOne) | if_so(std::has_single_bit(bits), kPowerOfTwo) |
         if_so(bits >= sign, kNegative);
}

}  // namespace sieve
