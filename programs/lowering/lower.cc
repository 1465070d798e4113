#include "programs/lowering/lower.h"

#include "programs/lowering/expressions.h"

namespace sieve::programs {
namespace {

struct BufferClass {
  uint32_t storage;
  // What it takes to hold 8-bit and 16-bit scalars.
  uint32_t for_bytes;
  uint32_t for_halves;
};

BufferClass ClassOf(const Buffer& buffer) {
  if (buffer.kind() == Buffer::UNIFORM) {
    return {spv::StorageClassUniform, spv::CapabilityUniformAndStorageBuffer8BitAccess,
            spv::CapabilityUniformAndStorageBuffer16BitAccess};
  }
  if (buffer.kind() == Buffer::PUSH_CONSTANTS) {
    return {spv::StorageClassPushConstant, spv::CapabilityStoragePushConstant8,
            spv::CapabilityStoragePushConstant16};
  }
  return {spv::StorageClassStorageBuffer, spv::CapabilityStorageBuffer8BitAccess,
          spv::CapabilityStorageBuffer16BitAccess};
}

class Lowering {
 public:
  Lowering(const Program& program, Module& module)
      : program_(program), builder_(module), code_(program, builder_), values_(code_.values()) {}

  SourceMap Run() && {
    const Place entry = StartEntryPoint();
    for (uint32_t binding = 0; const Buffer& buffer : program_.buffers())
      DeclareBuffer(buffer, binding++);
    for (const Variable& global : program_.globals()) {
      code_.Bind(global,
                 builder_.GlobalVariable(spv::StorageClassPrivate, values_.TypeId(TypeOf(global))));
    }
    Id last = 0;
    for (const Function& function : program_.functions()) last = Define(function);
    builder_.MoveTo(entry);
    for (const Variable& global : program_.globals()) code_.Initialize(global);
    builder_.Emit(spv::OpFunctionCall, builder_.VoidType(), {last});
    builder_.ReturnNull();
    return code_.TakeSourceMap();
  }

 private:
  // Where `break` and `continue` go.
  struct Exits {
    Id broken = 0;
    Id continued = 0;
  };

  Place StartEntryPoint() {
    builder_.RequireCapability(spv::CapabilityShader);
    builder_.AddToPreamble(MakeInstruction(
        spv::OpMemoryModel, 0, 0,
        {LiteralOperand(spv::AddressingModelLogical), LiteralOperand(spv::MemoryModelGLSL450)}));
    const Operand entry =
        IdOperand(builder_.StartFunction(builder_.VoidType(), {}).header(0).result());
    builder_.AddToPreamble(MakeInstruction(
        spv::OpEntryPoint, 0, 0,
        {LiteralOperand(spv::ExecutionModelGLCompute), entry, TextOperand("main")}));
    const Operand one = LiteralOperand(1);
    builder_.AddToPreamble(
        MakeInstruction(spv::OpExecutionMode, 0, 0,
                        {entry, LiteralOperand(spv::ExecutionModeLocalSize), one, one, one}));
    return builder_.place();
  }

  void DeclareBuffer(const Buffer& buffer, uint32_t binding) {
    const BufferClass kind = ClassOf(buffer);
    std::vector<Type> types;
    std::vector<Packing> packings;
    for (const Variable& member : buffer.members()) {
      types.push_back(TypeOf(member));
      packings.push_back(PackingOf(buffer, member));
      for (const auto& [width, capability] :
           {std::pair(8, kind.for_bytes), {16, kind.for_halves}}) {
        if (Holds(program_, types.back(), [&](Type part) { return part.width == width; }))
          builder_.RequireCapability(capability);
      }
    }
    const Id block = values_.LaidOutStruct(types, packings, ExtentOf(program_, buffer));
    builder_.Decorate(block, spv::DecorationBlock);
    const Id variable = builder_.GlobalVariable(kind.storage, block);
    for (const Variable& member : buffer.members()) code_.Bind(member, variable);
    if (buffer.kind() == Buffer::PUSH_CONSTANTS) return;
    builder_.Decorate(variable, spv::DecorationDescriptorSet, {0});
    builder_.Decorate(variable, spv::DecorationBinding, {binding});
  }

  Id Define(const Function& function) {
    std::vector<Id> pointers;
    for (const Variable& parameter : function.parameters()) {
      pointers.push_back(
          builder_.PointerType(spv::StorageClassFunction, values_.TypeId(TypeOf(parameter))));
    }
    const auto& header =
        builder_.StartFunction(values_.TypeId(Read(function.result())), pointers).header();
    for (int at = 1; const Variable& parameter : function.parameters())
      code_.Bind(parameter, header.Get(at++).result());
    code_.Bind(function, header.Get(0).result());
    Run(function.body(), {});
    if (!code_.HasEnded()) builder_.ReturnNull();
    return header.Get(0).result();
  }

  void Run(const Statements& statements, Exits exits) {
    for (const Statement& statement : statements) {
      if (code_.HasEnded()) return;
      Run(statement, exits);
    }
  }

  void Run(const Statement& statement, Exits exits) {
    switch (statement.kind()) {
      case Statement::EXPRESSION:
        code_.Evaluate(statement.value());
        return;
      case Statement::DECLARATION:
        code_.Bind(statement.variable(),
                   builder_.LocalVariable(values_.TypeId(TypeOf(statement.variable()))));
        return code_.Initialize(statement.variable());
      case Statement::BLOCK:
        return Run(statement.body(), exits);
      case Statement::IF:
        return code_.Choose(
            code_.Evaluate(statement.value()).id, [&] { Run(statement.body(), exits); },
            [&] { Run(statement.other(), exits); });
      case Statement::SWITCH:
        return RunSwitch(statement, exits);
      case Statement::BREAK:
        return builder_.Branch(exits.broken);
      case Statement::CONTINUE:
        return builder_.Branch(exits.continued);
      case Statement::RETURN:
        if (!statement.has_value()) return builder_.ReturnNull();
        builder_.Emit(spv::OpReturnValue, 0, {code_.Evaluate(statement.value()).id});
        return;
      default:
        return RunLoop(statement);
    }
  }

  void RunSwitch(const Statement& statement, Exits outer) {
    const Id selector = code_.Evaluate(statement.value()).id;
    const Id merge = builder_.NewId();
    Id otherwise = merge;
    std::vector<Id> labels;
    std::vector<Builder::SwitchCase> cases;
    for (const Statement& arm : statement.body()) {
      labels.push_back(builder_.NewId());
      if (arm.has_value()) {
        cases.push_back({arm.value().bits(), labels.back()});
      } else {
        otherwise = labels.back();
      }
    }
    builder_.SelectionMerge(merge);
    builder_.Switch(selector, otherwise, cases);
    labels.push_back(merge);
    for (size_t at = 0; const Statement& arm : statement.body()) {
      builder_.StartBlock(labels[at]);
      Run(arm.body(), {merge, outer.continued});
      code_.FallTo(labels[++at]);
    }
    builder_.StartBlock(merge);
  }

  void RunLoop(const Statement& loop) {
    Run(loop.other(), {});
    const Id header = builder_.NewId();
    const Id start = builder_.NewId();
    const Exits exits = {builder_.NewId(), builder_.NewId()};
    const bool tests_last = loop.kind() == Statement::DO;
    builder_.Branch(header);
    builder_.StartBlock(header);
    builder_.LoopMerge(exits.broken, exits.continued);
    builder_.Branch(start);
    builder_.StartBlock(start);
    if (loop.has_value() && !tests_last) {
      const Id body = builder_.NewId();
      builder_.BranchIf(code_.Evaluate(loop.value()).id, body, exits.broken);
      builder_.StartBlock(body);
    }
    Run(loop.body(), exits);
    code_.FallTo(exits.continued);
    builder_.StartBlock(exits.continued);
    if (loop.has_step()) code_.Evaluate(loop.step());
    if (tests_last) builder_.BranchIf(code_.Evaluate(loop.value()).id, header, exits.broken);
    code_.FallTo(header);
    builder_.StartBlock(exits.broken);
  }

  const Program& program_;
  Builder builder_;
  ExpressionLowering code_;
  Values& values_;
};

}  // namespace

SourceMap Lower(const Program& program, Module& module) {
  module.set_version(SpirvVersion(program.spirv_minor()));
  return Lowering(program, module).Run();
}

}  // namespace sieve::programs
