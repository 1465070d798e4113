// The kinds of statement. Each adds code at the current place, which must be open, or does nothing
// if it does not fit there.

#ifndef MUTATORS_GENERATION_STATEMENTS_H_
#define MUTATORS_GENERATION_STATEMENTS_H_

#include "mutators/generation/generator.h"

namespace sieve {

// One of the swarm's kinds.
void AddStatement(Generator& generator);
// One that stays within the current block.
void AddStraightStatement(Generator& generator);
// As many as suit the arm of a branch or the body of a loop; they may close the block.
void AddStatements(Generator& generator);

// arithmetic.cc
void AddArithmetic(Generator& generator);
// Gives a result the decorations that the swarm asks for and that its opcode takes.
void DecorateResult(Generator& generator, Id result);

// shaped_arithmetic.cc: operations whose operands follow rules of their own.
void AddShapedOperation(Generator& generator, const Operation& operation);

// composites.cc
void AddCompositeOperation(Generator& generator);
void AddSelect(Generator& generator);

// spec_operations.cc
void AddSpecOperation(Generator& generator);
// An integer or boolean scalar with these bits, as an expression on a specialization constant.
Id SpecExpression(Generator& generator, Id type, uint64_t bits);

// assignments.cc. The first two are for the start of a function.
void DeclareAssignedVariables(Generator& generator);
// A Private variable of this function alone, which keeps its value from one call to the next.
void DeclareStaticVariable(Generator& generator);
void AddAssignment(Generator& generator);
// Keeps the frame's variables live across a construct, which may or may not write them.
void AddAcrossConstruct(Generator& generator, const std::function<void()>& add_construct);

// memory.cc
void AddLocalAccess(Generator& generator);
// After a construct: uses a pointer that was made inside it, if one is still in scope. No variable
// of a source language can carry that out. The scope had `first_inside` values before.
void AddAccessThroughInnerPointer(Generator& generator, size_t first_inside);
void AddPrivateAccess(Generator& generator);
void AddBufferAccess(Generator& generator);
// Returns the variable, which is initialised and in scope.
Id AddLocalVariable(Generator& generator, Id type);
// Reads back the variables in scope, so that what was stored in them matters.
void OutputVariables(Generator& generator, bool with_globals);

// regions.cc: run once, at the start of the entry point.
void DeclareRegions(Generator& generator);

// branches.cc and loops.cc
void AddBranch(Generator& generator);
void AddSwitch(Generator& generator);
void AddConditionalJump(Generator& generator);
// A conditional continue and a conditional break, in either order. There must be a loop to leave.
void AddLoopGuards(Generator& generator);
void AddLoop(Generator& generator);

// sweeps.cc
void AddSweeps(Generator& generator);

// calls.cc
void AddCall(Generator& generator);
// Starts a frame in the function that the builder has just started.
void EnterFunction(Generator& generator);
// Outputs what is unused and closes the last block.
void LeaveFunction(Generator& generator, bool is_entry_point);

// cooperation.cc
void AddBuiltIn(Generator& generator);
void AddSharedAccess(Generator& generator);
void AddAtomic(Generator& generator);
void AddBarrier(Generator& generator);
// On an integer that no other invocation touches.
void AddAtomicOn(Generator& generator, Id pointer);
// On an integer of that type that all invocations update.
void AddContendedAtomic(Generator& generator, Id type);

// wide_atomics.cc
void AddWideAtomic(Generator& generator);

// addresses.cc, descriptor_arrays.cc and cooperative_matrices.cc. DeclareRegions calls the first
// of each.
void DeclareAddressedBuffers(Generator& generator);
void AddAddressAccess(Generator& generator);
void DeclareDescriptorArray(Generator& generator);
void AddDescriptorArrayAccess(Generator& generator);
void DeclareCooperativeMatrices(Generator& generator);
void AddMatrixOperation(Generator& generator);
// Any statement may have used such pointers, so these two run on the finished code.
void PromiseAlignments(Builder& builder, Random& random);
void MarkNonUniformPointers(Builder& builder);

// communication.cc: once, where all invocations come together, of which there are several.
void AddCommunication(Generator& generator);

// subgroups.cc, images.cc and sampling.cc
void AddSubgroupOperation(Generator& generator);
void AddImageAccess(Generator& generator);
void AddSample(Generator& generator);

}  // namespace sieve

#endif  // MUTATORS_GENERATION_STATEMENTS_H_
