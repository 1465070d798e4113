// The state that all kinds of statement share, and the ways to get a type or a value.

#ifndef MUTATORS_GENERATION_GENERATOR_H_
#define MUTATORS_GENERATION_GENERATOR_H_

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "mutators/generation/harness.h"

namespace sieve {

struct Value {
  enum class Kind : uint8_t {
    kData,
    // A float that is known only within bounds, so it must decide nothing.
    kInexact,
    kPointer,
    kReadOnlyPointer,
  };

  Id id = 0;
  Id type = 0;
  Shape shape;
  Kind kind = Kind::kData;
  // If not zero, an integer is known to be at least zero and below this.
  uint32_t bound = 0;

  bool IsData() const { return kind == Kind::kData; }
};

// A block that is yet to be written, with the branches that lead to it.
struct Label {
  struct Edge {
    Id parent;
    // What dominates the branch; without a value, the parent is unreachable from where the label
    // was made.
    std::optional<std::vector<Value>> scope;
  };
  Id id;
  // The frame's, when the label was made.
  uint32_t dead_depth = 0;
  std::vector<Edge> edges;

  bool IsReached() const {
    return std::ranges::any_of(edges, [](const Edge& edge) { return edge.scope.has_value(); });
  }
};

// The jumps that structured control flow allows from here.
struct Exits {
  Label* selection_merge = nullptr;
  Label* switch_merge = nullptr;
  Label* loop_merge = nullptr;
  Label* loop_continue = nullptr;
  bool may_return = false;
};

// Where in a function the generator is.
struct Frame {
  // What dominates the current place, oldest first.
  std::vector<Value> scope;
  Exits exits;
  // The blocks that branch to the one that began last.
  std::vector<Id> parents;
  // False once the current block has its terminator.
  bool is_open = true;
  // Whether the whole workgroup gets here together, as barriers and subgroup operations need.
  bool in_lockstep = false;
  // Whether invocations may have parted since the last barrier.
  bool may_have_diverged = false;
  uint32_t depth = 0;
  // How many unreachable merge blocks lie on the way here.
  uint32_t dead_depth = 0;
  // How often this place may run for each entry to the function, and the most that any has.
  uint32_t repeats = 1;
  uint32_t most_repeats = 1;
  // Those that assignments may use here.
  std::vector<Id> variables;
  // The innermost loop's counter.
  Value counter;
  // A boolean from before that loop, or zero.
  Id invariant = 0;
  // This invocation's index in its workgroup and in the dispatch; zero if it is the only one.
  Id local_index = 0;
  Id global_index = 0;
};

// A global variable, of which each invocation may use one part freely.
struct Region {
  Id variable;
  uint32_t storage;
  // Of that part.
  Id type;
  bool is_writable;
  // Whether the part is an element, chosen by the invocation's index, of an array or of a block's
  // first member.
  bool is_per_invocation = false;
};

// A sampled image.
struct Texture {
  Id image_type;
  Id sampled_type;
  // Variables. The sampler is zero if the image has its own.
  Id image;
  Id sampler;
  // The coordinates that are no layer.
  uint32_t axes;
  bool is_arrayed;
  uint32_t levels;
  // Whether its samples are known to the bit.
  bool is_exact;
};

// Buffers of one layout that are reached by address, with a record in each for each invocation.
struct AddressedBuffers {
  static constexpr uint32_t kCount = 2;

  // The variable that holds their addresses: as pointers, as pairs of words, and maybe as integers.
  Id table;
  bool has_integers;
  Id record;
  Id record_pointer;
  uint32_t stride;
};

struct CooperativeMatrices {
  struct Use {
    uint32_t rows;
    uint32_t columns;
    Shape shape;
    Id type = 0;
    // A Private variable, and two buffers.
    Id variable = 0;
    Id inputs = 0;
    Id outputs = 0;
    uint32_t used_slots = 0;
  };

  // A, B and the accumulator.
  std::array<Use, 3> uses;
  bool saturates;
};

struct Callee {
  const Function* function;
  bool needs_lockstep;
  uint32_t most_repeats;
};

// How a loop counts.
struct Counting {
  Shape shape;
  uint64_t start = 0;
  uint64_t step = 1;
  uint64_t limit = 0;
  uint32_t advance = spv::OpIAdd;
  uint32_t comparison = spv::OpSLessThan;
  bool limit_comes_first = false;
  bool exits_if_true = false;
  // At least as many as the body runs.
  uint32_t trips = 0;
  // If not zero, the counter stays at least zero and below this.
  uint32_t bound = 0;

  bool IsPlain() const {
    return start == 0 && step == 1 && advance == spv::OpIAdd && !limit_comes_first &&
           !exits_if_true && (comparison == spv::OpSLessThan || comparison == spv::OpULessThan);
  }
};

class Generator {
 public:
  // Without a harness there are no inputs, outputs or resources, which suits adding to a seed.
  Generator(Builder& builder, Random& random, const Swarm& swarm, Harness* harness);

  bool Has(Feature feature) const { return swarm.Has(feature); }
  bool Sometimes(Feature feature, uint32_t one_in) { return Has(feature) && random.OneIn(one_in); }
  // About how many instructions the module would have if it were finished now.
  uint32_t Size() const;
  bool IsFull() const { return Size() >= size_limit; }

  // ---- Types (types.cc) ----

  // From the swarm. With kOther, of any kind.
  Shape DrawShape(Shape::Kind kind = Shape::Kind::kOther);
  // An integer scalar for an index, a counter or a selector.
  Shape DrawCountingShape();
  // More often than not that of a recent value, so that chains form.
  Shape RecentShape(Shape::Kind kind);
  // Has no explicit layout.
  Id DrawType();
  // A vector, matrix, array or struct.
  Id DrawCompositeType();
  Id DrawMatrixType();
  // A new array or struct of the scalars and vectors that `draw_leaf` gives.
  Id NewAggregateType(const std::function<Shape()>& draw_leaf, uint32_t depth);
  // Literal indices into a composite type, which is changed to the type that they reach.
  std::vector<uint32_t> DrawPath(Id& type);

  // ---- Values. Each may emit instructions, but for the constants. ----

  Domain UsualDomain() const;
  // Of any type; from kUsual, it may be null or a specialization constant.
  Id Constant(Id type) { return Constant(type, UsualDomain()); }
  Id Constant(Id type, Domain domain);
  Id SpecConstant(Id type, uint64_t bits);
  // A scalar or vector that compilers cannot know; the same for all invocations if `is_uniform`.
  Id Input(Id type, Domain domain, bool is_uniform = false);
  // These bits, as a constant, a specialization constant or a load.
  Id Known(Id type, uint64_t bits);
  // A value that continues a chain, if there is one.
  Id Recent(Id type);
  // A constant, an input or an earlier value.
  Id Any(Id type);
  // Now and then an OpUndef of its own, which repair removes if it comes to matter; else zero.
  Id RareUndef(Id type);
  // An integer from zero up to the limit, which is left out.
  Id Below(Id type, uint32_t limit);
  // The same, as a scalar of any type.
  Id IndexBelow(uint32_t limit);

  // One of the values that match, likely a recent and unused one; it is not marked as used.
  template <typename Predicate>
  std::optional<Value> Find(std::span<const Value> values, Predicate matches) {
    std::optional<Value> found;
    for (size_t at = values.size(); at-- > 0;) {
      if (!matches(values[at])) continue;
      found = values[at];
      if (random.Percent(IsUsed(found->id) ? 30 : 80)) break;
    }
    return found;
  }
  template <typename Predicate>
  std::optional<Value> Find(Predicate matches) {
    return Find(frame.scope, matches);
  }

  // ---- Results ----

  // Puts a result in scope. If nothing comes to use it, it becomes an output.
  Id Offer(Id id, Value::Kind kind = Value::Kind::kData, uint32_t bound = 0);
  Id Compute(uint32_t opcode, Id type, WordList ids, WordList literals = {}) {
    return Offer(builder.Emit(opcode, type, ids, literals));
  }
  Id Use(Id id);
  // Makes the value an output of the current block, unless something uses it from now on.
  void AwaitUse(Id id);
  bool IsUsed(Id id) const { return id >= unused_.size() || !unused_[id]; }
  // Stores a value of any type where the oracles see it.
  void Output(Id value);
  // Outputs each value that is still unused.
  void OutputLeftovers();

  Builder& builder;
  Random& random;
  const Swarm& swarm;
  Harness* harness;
  Frame frame;
  uint32_t size_limit;
  std::vector<Region> regions;
  std::vector<Callee> callees;
  std::vector<Id> images;
  std::vector<Texture> textures;
  // The results of OpSpecConstantOp.
  std::vector<Value> spec_results;
  // Arrays and structs without layout.
  std::vector<Id> aggregate_types;
  // Types that OpCopyLogical converts between.
  std::vector<std::pair<Id, Id>> twin_types;
  // Loop passes look for neighbouring loops that count alike.
  std::optional<Counting> last_counting;
  // By type, a buffer of integers that all invocations update, each by one commutative operation.
  std::map<Id, Id> totals;
  // By type, for atomics that no other region may suit.
  std::vector<std::pair<Id, Region>> atomic_cells;
  std::optional<AddressedBuffers> addressed;
  // Its variable has one more index than a region's.
  std::optional<Region> descriptor_array;
  std::optional<CooperativeMatrices> matrices;
  bool reconvergence_is_promised = false;
  // While this is set, Recent and Any give constants.
  bool takes_constants = false;

 private:
  struct Result {
    Id id;
    Place place;
    Id global_index;
  };

  Id ScalarConstant(Id type, Domain domain);
  void OutputNumbers(Id value, Shape shape);

  std::vector<Result> results_;
  std::vector<bool> unused_;
  uint32_t unused_count_ = 0;
  // The last few scalar constants.
  std::vector<std::pair<Shape, uint64_t>> numbers_;
};

}  // namespace sieve

#endif  // MUTATORS_GENERATION_GENERATOR_H_
