#include "mutators/annotations.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <array>

#include "cases/builder_parts.h"

namespace sieve {
namespace {

// Front ends emit all of these; a translator must keep them from clashing with each other and
// with the words of its own language.
constexpr std::array<std::string_view, 16> kNames = {
    "a", "b",  "i",    "x",     "value", "param", "main", "",
    "_", "_7", "a__b", "f(i1;", "min",   "input", "gl_x", "float"};

void AddNames(Builder& builder, Random& random) {
  std::vector<Id> named;
  ForEachInstruction(builder.module(), [&](const Instruction& found) {
    const bool is_declaration = found.opcode() == spv::OpVariable ||
                                found.opcode() == spv::OpFunction ||
                                found.opcode() == spv::OpTypeStruct;
    if ((is_declaration || found.type() != 0) && random.OneIn(is_declaration ? 2 : 12)) {
      named.push_back(found.result());
    }
  });
  // Few in each case, or the first that a translator trips over would hide the rest.
  const std::array names = {random.Pick(kNames), random.Pick(kNames), kNames[0], kNames[1]};
  for (const Id id : named) {
    builder.AddToPreamble(
        MakeInstruction(spv::OpName, 0, 0, {IdOperand(id), TextOperand(random.Pick(names))}));
  }
}

void AddLines(Builder& builder, Random& random, Id file) {
  for (Function& function : *builder.mutable_module().mutable_functions()) {
    for (Block& block : *function.mutable_blocks()) {
      if (random.OneIn(2)) continue;
      const int position = random.Between(FirstFreePosition(block), LastFreePosition(block));
      builder.MoveTo({&function, &block, position});
      if (random.OneIn(5)) {
        builder.Emit(spv::OpNoLine, 0, {});
      } else {
        builder.Emit(spv::OpLine, 0, {file}, {random.Between(1, 99), 0});
      }
    }
  }
}

// Scopes and variables for a source-level debugger, as NonSemantic.Shader.DebugInfo.100.
class SourceDescription {
 public:
  SourceDescription(Builder& builder, Random& random, Id file)
      : builder_(builder), random_(random), set_(builder.NewId()), name_(file) {
    if (!builder.HasVersion(6)) builder.RequireExtension("SPV_KHR_non_semantic_info");
    builder.AddToPreamble(MakeInstruction(spv::OpExtInstImport, 0, set_,
                                          {TextOperand("NonSemantic.Shader.DebugInfo.100")}));
    zero_ = builder.Uint(0);
    one_ = builder.Uint(1);
    source_ = Declare(NonSemanticShaderDebugInfo100DebugSource, {file});
    unit_ = Declare(NonSemanticShaderDebugInfo100DebugCompilationUnit,
                    {one_, builder.Uint(4), source_, builder.Uint(spv::SourceLanguageGLSL)});
    word_ = Declare(
        NonSemanticShaderDebugInfo100DebugTypeBasic,
        {name_, builder.Uint(32), builder.Uint(NonSemanticShaderDebugInfo100Unsigned), zero_});
    signature_ =
        Declare(NonSemanticShaderDebugInfo100DebugTypeFunction, {zero_, builder.VoidType()});
    expression_ = Declare(NonSemanticShaderDebugInfo100DebugExpression, {});
  }

  void Describe(Function& function) {
    const Id scope = Declare(NonSemanticShaderDebugInfo100DebugFunction,
                             {name_, signature_, source_, one_, zero_, unit_, name_, zero_, one_});
    const Id inner =
        Declare(NonSemanticShaderDebugInfo100DebugLexicalBlock, {source_, one_, zero_, scope});
    for (Block& block : *function.mutable_blocks()) {
      const bool is_entry = &block == &function.blocks(0);
      builder_.MoveTo({&function, &block, FirstFreePosition(block)});
      Emit(NonSemanticShaderDebugInfo100DebugScope, {is_entry || random_.OneIn(2) ? scope : inner});
      if (is_entry)
        Emit(NonSemanticShaderDebugInfo100DebugFunctionDefinition,
             {scope, function.header(0).result()});
      if (random_.OneIn(2))
        Emit(NonSemanticShaderDebugInfo100DebugLine, {source_, one_, one_, zero_, zero_});
      for (int at = 0; at < FirstFreePosition(block); ++at) {
        const Instruction& described = block.instructions(at);
        if (random_.OneIn(3)) continue;
        const Id variable = Declare(NonSemanticShaderDebugInfo100DebugLocalVariable,
                                    {name_, word_, source_, one_, zero_, scope, zero_});
        Emit(described.opcode() == spv::OpPhi ? NonSemanticShaderDebugInfo100DebugValue
                                              : NonSemanticShaderDebugInfo100DebugDeclare,
             {variable, described.result(), expression_});
      }
    }
  }

 private:
  Instruction Make(uint32_t opcode, WordList operands) {
    Instruction made;
    Fill(made, spv::OpExtInst, builder_.VoidType(), {set_}, {opcode});
    AppendOperands(made, operands, {});
    made.set_result(builder_.NewId());
    return made;
  }
  Id Declare(uint32_t opcode, WordList operands) {
    return builder_.Declare(Make(opcode, operands));
  }
  void Emit(uint32_t opcode, WordList operands) { builder_.Insert(Make(opcode, operands)); }

  Builder& builder_;
  Random& random_;
  Id set_;
  Id name_;
  Id zero_;
  Id one_;
  Id source_;
  Id unit_;
  Id word_;
  Id signature_;
  Id expression_;
};

}  // namespace

void AddDebugInformation(Builder& builder, Random& random) {
  const Id file = builder.NewId();
  builder.AddToPreamble(MakeInstruction(spv::OpString, 0, file, {TextOperand("source")}));
  AddNames(builder, random);
  if (random.OneIn(2)) {
    AddLines(builder, random, file);
    return;
  }
  SourceDescription description(builder, random, file);
  for (Function& function : *builder.mutable_module().mutable_functions())
    description.Describe(function);
}

}  // namespace sieve
