// The state of one trace. Everything in the language ends in calls to this.
#pragma once

#include <ptxx/dsl/kernel.hpp>
#include <ptxx/dsl/types/hasher.hpp>
#include <ptxx/emit/error.hpp>

#include <forward_list>

#include "builder/arena.hpp"
#include "builder/scalar_types.hpp"
#include "builder/scopes.hpp"
#include "passes/passes.hpp"

namespace ptxx::detail {

// How a leaf was computed, where a later instruction can use that.
enum class Shape : u8 {
  other,
  constant,  // `bits`.
  offset,    // `first + bits`.
  product,   // `first * second`, perhaps from narrower factors.
  widened,   // `first`, converted from a `bool` or from 32 bits to 64.
  negation,  // `!first`.
  piece,     // The bytes of the word `first` from byte `bits` on.
};

inline constexpr u64 unbounded = ~u64{0};

// One scalar. A narrow integer lives in a 32-bit register, always extended according to its sign.
struct Leaf {
  OperandType type;
  Shape shape = Shape::other;
  u32 reg = 0;
  u32 scope = Scopes::root;
  u32 position = 0;
  u32 first = 0;
  u32 second = 0;
  u64 bits = 0;
  // An integer is between zero and this, unless it is `unbounded`.
  u64 bound = unbounded;
};

// The leaf's register, or its constant as an immediate.
inline Slot slot_of(const Leaf& leaf) {
  const Family family = family_of(leaf.type.scalar);
  if (leaf.shape != Shape::constant) { return {.kind = Slot::Kind::reg, .family = family, .number = leaf.reg}; }
  const Slot::Kind kind = family == Family::single             ? Slot::Kind::f32
                          : family == Family::double_precision ? Slot::Kind::f64
                                                               : Slot::Kind::integer;
  return {.kind = kind, .value = static_cast<i64>(leaf.bits)};
}

// A loop that `break_` and `continue_` may refer to.
struct LoopFrame {
  u32 number = 0;
  u32 head_label = 0;
  u32 head_position = 0;
  u32 next_label = 0;
  u32 end_label = 0;
  bool broken = false;
  bool continued = false;
  // The line and column of each jump in this iteration.
  std::vector<std::pair<Location, u32>> jumps;
};

struct FunctionDefinition;

// A device function that a kernel calls, directly or not.
struct CalledFunction {
  std::shared_ptr<const FunctionDefinition> definition;
  std::string name;
  // Whether its last parameter is the status pointer.
  bool takes_status = false;
  bool complete = false;
};

// What is computed once, at the kernel's start.
enum class Derived : u8 {
  thread_index,
  block_size,
  block_index,
  grid_size,
  global_index,
  lane_index,
  warp_index,
  evict_first,
  evict_last,
  count
};

class Builder {
 public:
  static constexpr u32 max_instructions = 1U << 22;

  // Becomes this thread's current builder for as long as it lives.
  Builder(emit::Module& module, std::string_view name, const KernelOptions& options, Location where);
  // For a function that `caller` calls.
  Builder(Builder& caller, std::string_view name, Location where);
  ~Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  // Throws outside a kernel.
  static Builder& current(Location where = {}) {
    if (current_ == nullptr) [[unlikely]] { refuse_outside_kernel(where); }
    return *current_;
  }

  static const Builder* current_if_any() { return current_; }

  // This builder, or that of the kernel which calls its function.
  [[nodiscard]] Builder& kernel() { return *kernel_; }
  // Throws in a device function. `what` is such as "shared memory".
  void require_kernel(std::string_view what) const;

  // Lines and errors. Operators do not know their line, so their instructions and errors wait for the next one.
  void note(Location where);
  void begin_attribution(Location where);
  void end_attribution();
  [[nodiscard]] bool is_attributed() const { return attributions_ != 0; }
  [[noreturn]] void refuse(std::string_view message) const;
  // Throws now if the line is known. Otherwise it returns, and the next line that is known throws.
  void refuse_soon(std::string message);
  // For destructors: the next line that is known throws, naming this one.
  void refuse_later(Location where, std::string_view message);

  // Values.
  [[nodiscard, gnu::always_inline]] Leaf leaf(Handle value, u32 index = 0) {
    const bool plainly_usable = value.trace_ == trace_ && scopes.is_open(leaves_[value.first_ + index].scope);
    return *(plainly_usable ? &leaves_[value.first_ + index] : &checked_leaf(value, index));
  }
  [[nodiscard, gnu::always_inline]] std::optional<u64> constant_bits(Handle scalar) {
    const Leaf found = leaf(scalar);
    return found.shape == Shape::constant ? std::optional{found.bits} : std::nullopt;
  }
  [[nodiscard]] Handle add_leaf(Leaf leaf);
  [[nodiscard]] Handle constant(Scalar scalar, u64 bits);
  [[nodiscard]] Handle fresh(Scalar scalar);
  [[nodiscard]] static Handle part(Handle value, Layout layout, u32 first_leaf) {
    return {layout, value.trace_, value.first_ + first_leaf};
  }
  [[nodiscard]] Handle gather(Layout layout, std::span<const Handle> scalars);
  [[nodiscard]] Handle scalar_at(u32 leaf_index) const { return {leaves_[leaf_index].type.scalar, trace_, leaf_index}; }
  [[nodiscard]] static u32 index_of(Handle value) { return value.first_; }
  // For refining what is known about a scalar that has just been made.
  [[nodiscard]] Leaf& facts(Handle value) { return leaves_[value.first_]; }
  // A register, or an immediate where PTX has one for the type.
  [[nodiscard]] Slot slot(Handle value) {
    const Leaf found = leaf(value);
    const bool lacks_immediate = found.shape == Shape::constant && family_of(found.type.scalar) <= Family::half;
    return lacks_immediate ? register_slot(value) : slot_of(found);
  }
  [[nodiscard, gnu::noinline]] Slot register_slot(Handle value);
  [[nodiscard]] emit::Operand operand(Handle value) { return operand_in(slot(value)); }
  [[nodiscard]] emit::Operand in_register(Handle value) { return operand_in(register_slot(value)); }

  // Instructions. If one `defines`, it writes its first operand.
  u32 emit(const Mnemonic& mnemonic, const std::vector<emit::Operand>& operands, Effect effect, bool defines = false);
  // The same without allocating, for the frequent ones.
  u32 append(const Mnemonic& mnemonic, std::span<const Slot> slots, u32 result_slots, Effect effect);
  Handle compute(Scalar scalar, const Mnemonic& mnemonic, std::initializer_list<Handle> sources,
                 Effect effect = Effect::none);
  void move(Handle to, Handle from, Effect effect);
  void emit_text(Opcode opcode, u32 text, Effect effect = Effect::steers);
  u32 branch(u32 label, Effect effect = Effect::steers);
  u32 branch_if(Handle condition, bool holds, u32 label);
  [[nodiscard]] u32 add_name(std::string name);
  // Such as "$if_3_else".
  [[nodiscard]] u32 add_label(std::string_view construct, u32 number, std::string_view part = {});
  [[nodiscard]] u32 position() const { return static_cast<u32>(code.steps.size()); }
  // The strongest effect in a range that matters outside it; assigning its own variables does not.
  [[nodiscard]] Effect outward_effect(u32 begin, u32 end) const;
  // Throws, naming the intrinsic, if the target lacks the last instruction.
  void require_support(std::string_view intrinsic) const;
  void require_target(Target lowest, std::string_view intrinsic) const;

  // Control.
  void open_scope(const char* construct, Location where, bool indented = true);
  [[nodiscard]] u32 next_construct() { return constructs_++; }

  // Parameters and special registers, which are read once at the kernel's start.
  [[nodiscard]] u32 add_parameter(Layout layout);
  [[nodiscard]] Handle special(emit::Special which, u64 bound = unbounded);
  template <class Compute>
  [[nodiscard]] Handle once(Derived which, const Compute& compute) {
    std::optional<Handle>& known = derived_.at(static_cast<std::size_t>(which));
    if (!known) {
      const Displace at_start{*this, Step::prologue};
      known = compute();
    }
    return *known;
  }

  // Data errors.
  void add_error(const emit::ErrorMessage& message);
  [[nodiscard]] Handle status_pointer();
  [[nodiscard]] bool has_status() const { return status_.has_value(); }

  // Throws unless a variable or function of the user's can have this name. `what` is such as "a variable".
  void check_module_name(std::string_view name, std::string_view what) const;

  // Adds the function to the module, and gives its body.
  [[nodiscard]] FinishedCode finish() &&;

  // A primitive hashes its lambda on every call, so arithmetic and parameters go straight into the hash, as no steps.
  // `trace_identity` gives its kernel no name.
  [[nodiscard]] bool is_only_hashed() const { return function.name.empty(); }
  // Stands for all that `what` would compute from two scalars.
  [[nodiscard]] Handle summary(u8 what, OperandType type, Handle a, Handle b);
  [[nodiscard]] Handle hashed_parameter(Layout layout);
  void hash_result(Handle value);
  [[nodiscard]] KernelIdentity hash() &&;

  // While it lives, instructions go to the kernel's start, or before an earlier instruction.
  class Displace {
   public:
    Displace(Builder& builder, u32 placement)
        : builder_(builder), previous_(std::exchange(builder.placement_, placement)) {}
    ~Displace() { builder_.placement_ = previous_; }
    Displace(const Displace&) = delete;
    Displace& operator=(const Displace&) = delete;

   private:
    Builder& builder_;
    u32 previous_;
  };

  // While it lives, what is traced counts as arithmetic, which `select` and `&&` may run whatever their condition. So
  // its loops must end and its loads be in bounds for every input, and it may assign only its own variables.
  class Harmless {
   public:
    explicit Harmless(Builder& builder = current())
        : builder_(builder), previous_(std::exchange(builder.harmless_, true)) {}
    ~Harmless() { builder_.harmless_ = previous_; }
    Harmless(const Harmless&) = delete;
    Harmless& operator=(const Harmless&) = delete;

   private:
    Builder& builder_;
    bool previous_;
  };

  KernelOptions options;
  emit::Module& module;
  emit::Function function;
  Code code;
  Scopes scopes;
  std::vector<LoopFrame> loops;
  Arena arena;
  // A kernel's functions, and a function's result.
  std::vector<CalledFunction> called;
  std::optional<Layout> result;
  std::optional<Address> pointer_result;
  std::forward_list<std::array<u64, variable_bytes / sizeof(u64)>> variable_rooms;
  // The leaf of the latest `&&` or `||` whose right side a host condition has ruled out.
  std::optional<u32> settled_leaf;

 private:
  [[noreturn]] static void refuse_outside_kernel(Location where);
  [[noreturn, gnu::noinline]] void refuse_size(std::size_t limit, std::string_view things) const;
  [[nodiscard, gnu::noinline]] const Leaf& checked_leaf(Handle value, u32 index);
  u32 add_step(const Mnemonic& mnemonic, std::size_t first_slot, std::size_t slot_count, u32 result_slots,
               Effect effect);
  void stamp();
  [[nodiscard]] u32 file_number(const char* file);

  static constinit inline thread_local Builder* current_ = nullptr;

  Builder* outer_;
  Builder* kernel_ = this;
  u32 trace_;
  std::array<std::optional<Handle>, static_cast<std::size_t>(Derived::count)> derived_;
  Pile<Leaf> leaves_;
  std::vector<std::pair<emit::Special, Handle>> specials_;
  std::optional<u32> status_;
  u32 placement_ = Step::in_place;
  bool harmless_ = false;
  u32 constructs_ = 0;
  Hasher hasher_;

  Location line_;
  u32 attributions_ = 0;
  u32 stamped_ = 0;
  const char* last_file_ = nullptr;
  u32 last_file_number_ = 0;
  std::string waiting_message_;
  Location waiting_line_;
};

// Throws unless PTX lets the user give `what`, such as "a kernel", this name.
void check_name(std::string_view name, std::string_view what, ErrorKind kind, Location where);

// "file.cpp:12", without the folders.
std::string describe(Location where);

}  // namespace ptxx::detail
