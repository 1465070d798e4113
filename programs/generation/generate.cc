#include "programs/generation/generate.h"

#include "programs/generation/expressions.h"
#include "programs/generation/statements.h"
#include "programs/layout.h"

namespace sieve::programs {
namespace {

using enum Feature;

Program DrawDialect(Random& random, Api api) {
  Program program;
  const bool is_es = api == OPENGL_ES || (api == VULKAN && random.OneIn(4));
  program.set_version(is_es ? random.Pick({310, 320}) : random.Pick({450, 460}));
  program.set_is_for_vulkan(api == VULKAN);
  if (api == VULKAN) program.set_spirv_minor(random.Pick({0, 3, 3, 4, 5, 6}));
  return program;
}

class Generator {
 public:
  Generator(Program& program, Random& random, const Swarm& swarm, uint32_t percent_of_size)
      : program_(program),
        random_(random),
        context_{program, random, swarm, Scope(program)},
        percent_of_size_(percent_of_size) {}

  Result<> Run() {
    for (int left = context_.Has(kStructs) ? Scaled(random_.Pick({1, 2, 3})) : 0; left > 0; --left)
      AddStructure();
    Buffer& outputs = *program_.add_buffers();
    if (context_.Uses(kLayouts, 40)) outputs.set_layout(Buffer::STD140);
    outputs.set_is_row_major(context_.Uses(kLayouts, 30));
    for (int left = Scaled(random_.Between(1, 3)); left > 0; --left) AddBuffer();
    for (int left = Scaled(random_.Below(5)); left > 0; --left) AddGlobal();
    for (int left = context_.Has(kFunctions) ? Scaled(random_.Pick({1, 2, 3, 4})) : 0; left > 0;
         --left) {
      if (Result<> added = AddFunction(); !added) return added;
    }
    AddMain();
    Respell(program_, random_, context_.swarm);
    return CheckProgram(program_);
  }

 private:
  // Rounds up.
  int Scaled(uint32_t count) const {
    return static_cast<int>(((count * percent_of_size_) + 99) / 100);
  }

  void AddStructure() {
    constexpr uint64_t kUsualScalars = 20;
    Structure structure;
    uint64_t scalars = 0;
    for (uint32_t left = random_.Between(1, 4); left > 0; --left) {
      const Type member = DrawType(context_);
      scalars += CountScalars(program_, member);
      if (scalars <= kUsualScalars || structure.members().empty())
        *structure.add_members() = Stored(member);
    }
    *program_.add_structures() = std::move(structure);
  }

  Variable DrawMember(const Buffer& buffer, bool is_last) {
    Type type = DrawType(context_);
    // Long enough for an index to pass the range of the narrowest types.
    if (context_.Uses(kLongArrays, 40)) {
      const Type element = random_.Pick(context_.swarm.scalars);
      type = (element == kBool ? kInt : element).ArrayOf(random_.Pick({70, 130, 256, 300}));
    }
    Variable member = context_.NewVariable(type);
    if (!context_.Has(kLayouts)) return member;
    member.set_flips_order(type.base >= FLOAT && random_.OneIn(4));
    if (!IsEs(program_) && buffer.layout() != Buffer::SCALAR) {
      if (random_.OneIn(6)) member.set_gap(random_.Between(1, 3));
      if (random_.OneIn(8)) member.set_alignment(random_.Pick({4, 8, 16, 32}));
    }
    member.set_is_unsized(is_last && type.IsArray() && type.Length() > 3 &&
                          buffer.kind() <= Buffer::READ_ONLY && !HoldsBool(program_, type));
    return member;
  }

  void AddBuffer() {
    // Prime, so that the elements of a long array which lie a power of two apart differ.
    constexpr uint32_t kMostValues = 23;
    Buffer& buffer = *program_.add_buffers();
    if (context_.Has(kLayouts)) {
      buffer.set_kind(static_cast<Buffer::Kind>(random_.Pick({0, 0, 1, 2, 3})));
      buffer.set_layout(
          static_cast<Buffer::Layout>(random_.Below(program_.is_for_vulkan() ? 3 : 2)));
      buffer.set_is_row_major(random_.OneIn(3));
      const bool is_pushed = buffer.kind() == Buffer::PUSH_CONSTANTS;
      if (is_pushed && (!program_.is_for_vulkan() || std::exchange(has_push_constants_, true)))
        buffer.set_kind(Buffer::UNIFORM);
      if (buffer.kind() == Buffer::UNIFORM && buffer.layout() == Buffer::STD430)
        buffer.set_layout(Buffer::STD140);
    }
    for (uint32_t left = random_.Between(1, 5); left > 0; --left) {
      *buffer.add_members() = DrawMember(buffer, left == 1);
      if (!CheckBuffer(program_, buffer)) buffer.mutable_members()->RemoveLast();
    }
    if (buffer.members().empty()) return program_.mutable_buffers()->RemoveLast();
    Variable* member = nullptr;
    auto next = buffer.mutable_members()->begin();
    ForEachScalar(program_, buffer, [&](const Variable&, uint32_t number, Type scalar, uint32_t) {
      if (number == 0) member = &*next++;
      // Any bits but zeros are true.
      const uint64_t scale = scalar == kBool ? random_.Pick({1U, 1U, 2U, ~0U}) : 1;
      if (number < kMostValues || member->type().base() == STRUCT)
        member->add_values(scale * DrawBits(context_, scalar));
    });
    for (const Variable& filled : buffer.members())
      context_.scope.Declare(filled, Constness::kVariable, &buffer);
  }

  void AddGlobal() {
    const bool is_specialized = program_.is_for_vulkan() && context_.Uses(kSpecialization, 60);
    const Type type = is_specialized ? random_.Pick(context_.swarm.scalars) : DrawType(context_);
    Variable global = context_.NewVariable(type);
    if (is_specialized) {
      global.set_kind(Variable::SPECIALIZED);
      *global.mutable_initializer() = DrawConstant(context_, type);
      if (random_.OneIn(2)) global.add_values(DrawBits(context_, type));
    } else if (context_.Uses(kSharedMemory, 50)) {
      global.set_kind(Variable::SHARED);
    } else {
      if (context_.Uses(kConstants, 60)) global.set_kind(Variable::CONSTANT);
      const bool needs_constant = global.kind() == Variable::CONSTANT || IsEs(program_);
      const std::optional<Expression> first =
          needs_constant ? DrawExpression(context_, type, Constness::kSpecialized)
                         : DrawInitializer(context_, type, random_.OneIn(2));
      if (!first) return;
      *global.mutable_initializer() = *first;
    }
    // Shared memory has no value until main gives it one.
    if (global.kind() == Variable::SHARED) return shared_.push_back(std::move(global));
    const Variable& added = *program_.add_globals() = std::move(global);
    if (!CheckDeclaration(added, context_.scope)) program_.mutable_globals()->RemoveLast();
  }

  void DrawParameters(Function& function) {
    if (program_.functions_size() > 1 && context_.Uses(kOverloads, 60)) {
      const Function& other = program_.functions(static_cast<int>(random_.Below(function.id())));
      bool differs = false;
      for (const Variable& theirs : other.parameters()) {
        const Type type = TypeOf(theirs).IsBasic()
                              ? TypeOf(theirs).WithScalar(random_.Pick(context_.swarm.scalars))
                              : DrawType(context_);
        *function.add_parameters() = context_.NewVariable(HasType(program_, type) ? type : kInt);
        differs |= TypeOf(*function.parameters().rbegin()) != TypeOf(theirs);
      }
      if (differs) function.set_name(other.name());
      return;
    }
    for (uint32_t left = random_.Below(4); left > 0; --left) {
      Variable& parameter = *function.add_parameters() = context_.NewVariable(DrawType(context_));
      parameter.set_kind(random_.Pick({Variable::PLAIN, Variable::PLAIN, Variable::PLAIN,
                                       Variable::CONSTANT, Variable::OUT, Variable::INOUT}));
    }
  }

  Function& StartFunction() {
    Function& function = *program_.add_functions();
    function.set_id(program_.functions_size() - 1);
    function.set_name(function.id());
    return function;
  }

  Result<> AddFunction() {
    Function& function = StartFunction();
    const Type result = random_.OneIn(4) ? Type() : DrawType(context_);
    *function.mutable_result() = Stored(result);
    DrawParameters(function);
    const int first_output = program_.buffers(0).members_size();
    Context inner = context_;
    inner.scope.Open();
    for (const Variable& parameter : function.parameters()) {
      inner.scope.Declare(parameter, Constness::kVariable);
      if (parameter.kind() != Variable::OUT) continue;
      *function.add_body() = MakeStatement(
          Statement::EXPRESSION, Assign(Use(parameter), DrawConstant(inner, TypeOf(parameter))));
    }
    AddStatements(inner, *function.mutable_body(), {result}, Scaled(random_.Below(4)));
    for (const Variable& parameter : function.parameters()) {
      if (random_.OneIn(3)) Observe(inner, *function.mutable_body(), Use(parameter));
    }
    if (result != Type()) {
      *function.add_body() = MakeStatement(
          Statement::RETURN, DrawExpression(inner, result).value_or(Filled(program_, result, 1)));
    }
    context_.next_id = inner.next_id;
    const Buffer& outputs = program_.buffers(0);
    for (int at = first_output; at < outputs.members_size(); ++at)
      context_.scope.Declare(outputs.members(at), Constness::kVariable, &outputs);
    return CheckFunction(function, context_.scope);
  }

  // See Observe.
  void ClearBooleans(Statements& body, const Expression& place) {
    const Type type = TypeOf(place);
    if (type.base == BOOL) {
      Observe(context_, body, place);
      *body.Add() = MakeStatement(Statement::EXPRESSION, Assign(place, Filled(program_, type, 0)));
    } else if (HoldsBool(program_, type)) {
      for (uint32_t at = 0; at < PartsOf(program_, type).size(); ++at)
        ClearBooleans(body, PartOf(program_, place, at));
    }
  }

  void AddMain() {
    Statements& body = *StartFunction().mutable_body();
    for (Variable& shared : shared_) {
      const Variable& global = *program_.add_globals() = std::move(shared);
      context_.scope.Declare(global, Constness::kVariable);
      *body.Add() = MakeStatement(Statement::EXPRESSION,
                                  Assign(Use(global), DrawConstant(context_, TypeOf(global))));
    }
    context_.scope.Open();
    // Globals are observed after the names that hide them have gone out of reach.
    Statements& block = context_.Has(kHiding)
                            ? *(*body.Add() = MakeStatement(Statement::BLOCK)).mutable_body()
                            : body;
    AddStatements(context_, block, {}, Scaled(random_.Pick({4, 8, 12, 20})));
    context_.scope.Close();
    for (const Variable& global : program_.globals()) Observe(context_, body, Use(global));
    for (int at = 1; at < program_.buffers_size(); ++at) {
      if (program_.buffers(at).kind() != Buffer::STORAGE) continue;
      for (const Variable& member : program_.buffers(at).members())
        ClearBooleans(body, Use(member));
    }
    if (program_.buffers(0).members().empty())
      Observe(context_, body, DrawConstant(context_, kInt));
  }

  Program& program_;
  Random& random_;
  Context context_;
  uint32_t percent_of_size_;
  std::vector<Variable> shared_;
  bool has_push_constants_ = false;
};

}  // namespace

Result<Program> GenerateProgram(Random& random, Api api, const CapabilityCheck& allows,
                                uint32_t percent_of_size) {
  Program program = DrawDialect(random, api);
  const Swarm swarm = DrawSwarm(random, program, allows);
  return Generator(program, random, swarm, percent_of_size).Run().transform([&] {
    return std::move(program);
  });
}

}  // namespace sieve::programs
