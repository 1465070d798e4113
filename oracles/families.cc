#include "oracles/families.h"

#include <map>

#include "cases/opcode_classes.h"
#include "cases/operations.h"
#include "cases/strings.h"
#include "oracles/condition_names.h"

namespace sieve {

std::string_view FamilyName(std::string_view operation) {
  using enum OpcodeFamily;
  static const std::map<OpcodeFamily, std::string_view> kNames = {
      {kIntegerComparison, "integer comparison"},
      {kFloatComparison, "float comparison"},
      {kIntegerMinMax, "integer min or max"},
      {kShift, "a shift"},
      {kBitFieldExtraction, "bit-field extraction"},
      {kExtendedMultiplication, "extended multiplication"},
      {kConversionToFloat, "conversion to float"},
      {kAtomicMinMax, "atomic min or max"},
      {kSubgroupMinMax, "subgroup min or max"},
      {kSubgroupExchange, "subgroup exchange"},
      {kSubgroupBallot, "subgroup ballot"},
  };
  if (operation.starts_with("constant ")) return "a constant operation";
  if (operation == site::kDeadLoop) return site::kDeadCode;
  if (operation == site::kCompositeStore) return site::kStore;
  if (operation == site::kNoWrap || grammar::OperandKind("Decoration").Find(operation) != nullptr)
    return "a decoration";
  if (IsOneOf(operation, {"OpUDiv", "OpSDiv", "OpUMod", "OpSMod", "OpSRem"}))
    return site::kDivision;
  if (IsOneOf(operation, {"OpSDot", "OpUDot", "OpSUDot"})) return "an integer dot product";
  if (operation.ends_with("DotAccSat")) return "a saturating dot product";
  if (IsOneOf(operation, {"OpVectorExtractDynamic", "OpVectorInsertDynamic"}))
    return "a dynamic component";
  if (IsOneOf(operation,
              {"OpFMul", "OpVectorTimesScalar", "OpMatrixTimesScalar", "OpOuterProduct"}))
    return "float multiplication";
  const bool is_core = operation.starts_with("Op");
  const grammar::Entry* entry =
      (is_core ? grammar::Opcodes() : grammar::GlslOpcodes()).Find(operation);
  if (entry == nullptr) return operation;
  const auto family = kNames.find(FamilyOf(entry->value + (is_core ? 0 : Operation::kGlsl)));
  return family != kNames.end() ? family->second : operation;
}

}  // namespace sieve
