#include "reducers/reductions.h"

namespace sieve::reducers {

// A reduction is a function of this type, which the file of its subject defines.
using Finder = Edits(const Survey&);

// blocks.cc
Finder DropDeadBlocks, SortBlocks, JoinBlocks, JoinContinueTargets, BypassEmptyBlocks;
// branches.cc
Finder FoldBranches, FoldBranchesOtherWay, DropSwitchCases, UnwrapSwitches, DropSelectionMerges;
// commands.cc
Finder DropExpectations, DropCommands, DropProbes, DropUnusedParts, DropPipelineSettings;
// composites.cc
Finder Scalarize, DropMembers, ShortenArrays;
// constants.cc
Finder ConstantsToZero, ConstantsToOne, UseEarlierConstants, PlainForms;
// functions.cc
Finder InlineCalls, DropParameters;
// inputs.cc
Finder TruncateBuffers, ZeroInputs, PackArrayElements;
// instructions.cc
Finder DropUnused, DropEffects, LeaveValuesUnused, DropLocalStores, DropOptionalPreamble,
    DropAnyInstruction;
// invocations.cc
Finder PinInvocation, FewerInvocations;
// loops.cc
Finder SkipLoops, RunLoopsOnce;
// source_text.cc
Finder DropStatements, DropLines, UnwrapStatements, DropOperands;
// types.cc
Finder PlainScalarTypes, JoinDuplicates;
// values.cc
Finder ValuesToObserved, ValuesToZero, ValuesToDeepestOperand, ValuesToSecondOperand,
    ValuesToThirdOperand, ValuesToSynonyms, ValuesToFirstOfType;
// variables.cc
Finder PromoteVariables;
// word_buffer.cc
Finder StoreEarlierValues, IsolateOperations, LoadValues;

std::span<const Reduction> Reductions() {
  using enum Reduction::Phase;
  using enum Reduction::Mode;
  static constexpr Reduction kReductions[] = {
      {DropExpectations, kCoarse},
      {DropUnused, kCoarse},
      {DropCommands, kCoarse},
      {DropUnusedParts, kCoarse},

      {PinInvocation, kCoarse, kAlone},
      {DropDeadBlocks, kCoarse},
      {SortBlocks, kCoarse},
      {FoldBranches, kCoarse},
      {DropEffects, kCoarse},
      {SkipLoops, kCoarse},
      {PromoteVariables, kCoarse},
      {JoinBlocks, kCoarse},
      {ValuesToObserved, kCoarse},
      {ValuesToDeepestOperand, kCoarse},
      {DropLocalStores, kCoarse},
      {DropStatements, kCoarse},
      {DropOptionalPreamble, kFine},
      {FewerInvocations, kFine, kAlone},
      {UnwrapSwitches, kFine},
      {RunLoopsOnce, kFine},
      {FoldBranchesOtherWay, kFine},
      {DropSwitchCases, kFine},
      {InlineCalls, kFine, kAlone},
      {DropParameters, kFine, kAlone},
      {ValuesToSynonyms, kFine},
      {ValuesToSecondOperand, kFine},
      {ValuesToThirdOperand, kFine},
      {StoreEarlierValues, kFine, kAlone},
      {Scalarize, kFine},
      {LoadValues, kFine, kAlone},
      {ValuesToFirstOfType, kFine},
      {ValuesToZero, kFine},
      {IsolateOperations, kFine, kAlone},
      {DropSelectionMerges, kFine},
      {BypassEmptyBlocks, kFine, kAlone},
      {JoinContinueTargets, kFine, kAlone},
      {PlainForms, kFine},
      {DropMembers, kFine, kAlone},
      {ShortenArrays, kFine, kAlone},
      {PlainScalarTypes, kFine, kAlone},
      {JoinDuplicates, kFine},
      {PackArrayElements, kFine},
      {ConstantsToZero, kFine},
      {ConstantsToOne, kFine},
      {UseEarlierConstants, kFine, kAlone},
      {LeaveValuesUnused, kFine},
      {DropAnyInstruction, kFine},
      {DropLines, kFine},
      {UnwrapStatements, kFine},
      {DropOperands, kFine},
      {DropProbes, kFine},
      {DropPipelineSettings, kFine, kAlone},
      {TruncateBuffers, kFine, kAlone},
      {ZeroInputs, kFine},
  };
  return kReductions;
}

}  // namespace sieve::reducers
