// Turns the instructions of one function into steps.
#pragma once

#include "code/kernel.hpp"

#include <initializer_list>
#include <span>

namespace ptxx::simulator {

using emit::Modifier;
using emit::Opcode;
using emit::Operand;
using emit::Type;

inline bool is_wide(Type type) { return emit::bits_of(type) > 32; }
inline bool is_signed(Type type) { return emit::kind_of(type) == emit::TypeKind::signed_integer; }
inline bool is_floating(Type type) { return emit::kind_of(type) == emit::TypeKind::floating; }
constexpr u64 round_up(u64 value, u64 multiple) { return (value + multiple - 1) / multiple * multiple; }

/// A function's frame starts with its results and then its parameters, each aligned to this.
inline constexpr u64 argument_alignment = 16;

/// What the functions of one kernel share while they are decoded.
struct Linkage {
  Kernel& kernel;
  const Symbols& symbols;
  std::unordered_map<const emit::Variable*, u64> shared_addresses{};
  /// Static arrays are packed downwards from here, and dynamic memory upwards from zero.
  u64 packed_end = packed_shared_bytes;
  /// The rows of narrow and of wide constants.
  std::array<std::unordered_map<u64, u32>, 2> constant_rows{};
};

/// What a variable's name stands for. In local memory, the address is relative to the frame.
struct Named {
  Space space;
  u64 address;
  u64 bytes = 0;
};

/// An address operand.
struct Address {
  Slot base;
  u64 offset;
  Space space;
};

/// Until `finish`, the rows of registers are virtual.
class Builder {
 public:
  Builder(Linkage& linkage, const emit::Function& function);

  /// Starts an instruction. Steps that are added until `end` have its guard.
  void begin(const emit::Instruction& instruction);
  /// Refuses the instruction if it has a modifier that nothing took.
  void end();
  void place_label(const std::string& name);
  /// A comment may give the size of the shared array that the next instruction names.
  void note_comment(std::string_view text);
  /// Resolves the labels and allocates the rows. Returns the function's registers.
  std::vector<Slot> finish();

  [[nodiscard]] const emit::Function& function() const { return function_; }
  [[nodiscard]] Opcode opcode() const { return instruction_->opcode; }
  /// Whether the instruction has the modifier, which then counts as understood.
  bool take(Modifier modifier);
  /// Which of the modifiers the instruction has.
  std::optional<u32> take_one_of(std::initializer_list<Modifier> modifiers);
  u32 require_one_of(std::initializer_list<Modifier> modifiers);
  void ignore(std::initializer_list<Modifier> modifiers);
  [[nodiscard]] std::size_t type_count() const { return instruction_->types.size(); }
  [[nodiscard]] Type type(std::size_t index = 0) const;
  [[nodiscard]] std::size_t operand_count() const { return instruction_->operands.size(); }
  /// Every operand must be asked for.
  const Operand& operand(std::size_t index);
  void ignore_operands() { operands_taken_ = operand_count(); }
  [[nodiscard]] const std::string& name_of(const Operand& operand) const;
  /// The type of a register operand.
  [[nodiscard]] Type type_of(const Operand& operand) const;
  [[noreturn]] void refuse(std::string_view reason = "this form is not implemented") const;
  void require(bool condition) const;

  Slot constant(u64 value, bool wide = true);
  Slot temporary(bool wide);
  /// The low or the high half of a 128-bit register, or any other register.
  Slot register_slot(const Operand& operand, u32 half = 0);
  Slot source(const Operand& operand, Type type);
  Slot source(std::size_t index, Type type) { return source(operand(index), type); }
  /// Where to put a result of this type. If the register is of another width, `end` converts it.
  Slot destination(const Operand& operand, Type type);
  Address address(const Operand& operand, Space space);
  /// The whole of an address in one slot.
  Slot sum_of(const Address& address);
  Slot whole_address(std::size_t index, Space space) { return sum_of(address(operand(index), space)); }
  [[nodiscard]] std::optional<Named> find(const std::string& name);
  [[nodiscard]] u64 frame_bytes() const { return frame_bytes_; }
  /// The register that stands for a `.reg` parameter or result.
  [[nodiscard]] Operand register_called(const std::string& name) const;

  /// The reference lasts until the next step is added.
  Step& add(Flow flow, Handler handler, std::initializer_list<Slot> sources = {}, u32 variant = 0);
  void branch_to(const std::string& label);
  void branch_to_if(const std::string& label, Slot predicate);
  /// Returns a temporary that holds the result.
  Slot apply(const Operation& operation, std::initializer_list<Slot> sources, Rounding rounding = Rounding::nearest) {
    return apply_to(operation, sources, rounding);
  }
  Slot apply_to(const Operation& operation, std::span<const Slot> sources, Rounding rounding = Rounding::nearest);
  void move(Slot to, Slot from);
  void assign(const Operand& operand, Slot value, Type type) { move(destination(operand, type), value); }
  /// Applies the operation to operands 1 and on, followed by `settings`, and assigns the result to operand 0.
  void map(const Operation& operation, std::initializer_list<u64> settings = {});
  /// Truncates or extends.
  Slot resized(Slot slot, bool wide, bool sign_extends = false);

 private:
  struct Conversion {
    Slot to;
    Slot from;
    bool sign_extends;
  };

  void lay_out_variables();
  Named place_shared(const emit::Variable& variable);
  u64 shared_address(u64 variable, u64 offset);
  Slot immediate(const Operand& operand, Type type);
  Address address_of_name(const Operand& operand);
  Slot new_row(bool wide, bool is_temporary);

  Linkage& linkage_;
  Kernel& kernel_;
  const emit::Function& function_;
  std::size_t first_step_;
  u64 frame_bytes_ = 0;
  std::unordered_map<std::string, Named> variables_;
  std::unordered_map<u64, Slot> registers_;
  /// For each virtual row.
  std::vector<bool> is_temporary_ = std::vector<bool>(reserved_rows);
  std::unordered_map<std::string, u32> labels_;
  std::vector<std::pair<std::size_t, std::string>> branches_;

  const emit::Instruction* instruction_ = nullptr;
  std::size_t instruction_start_ = 0;
  u32 modifiers_taken_ = 0;
  std::size_t operands_taken_ = 0;
  u32 guard_ = 0;
  bool guard_negated_ = false;
  u64 scoped_bytes_ = 0;
  std::vector<Conversion> conversions_;
};

/// Each decodes the instruction and returns true, if it is of its own family.
bool decode_control(Builder& builder);
bool decode_synchronisation(Builder& builder);
bool decode_memory(Builder& builder);
bool decode_asynchronous(Builder& builder);
bool decode_integer(Builder& builder);
bool decode_bits(Builder& builder);
bool decode_floating(Builder& builder);
bool decode_comparison(Builder& builder);
bool decode_conversion(Builder& builder);

void decode_bulk_copy(Builder& builder);
/// For `st.async` and `red.async`: tells the mbarrier in operand 2 that bytes have come.
void decode_completion(Builder& builder, u32 bytes);
/// Adds the dynamic array, and the parts that the kernel names of it.
void lay_out_dynamic_shared(Kernel& kernel);

/// Loads a device function's `.reg` parameters from its frame.
void decode_prologue(Builder& builder);

Space take_space(Builder& builder);
/// Takes the modifiers for ordering and scope. Without any, `usual` holds.
Semantics take_semantics(Builder& builder, Semantics usual);
void ignore_cache_hints(Builder& builder);
/// The number of operands before any cache policy.
std::size_t count_without_policy(Builder& builder);
/// Each takes the operation of an atomic or a reduction.
u32 take_reduction(Builder& builder);
Combine take_combine(Builder& builder, Type type);

/// Gives the virtual rows of a function's steps real ones, from `kernel.rows` on. Returns them.
std::vector<Slot> allocate_rows(Kernel& kernel, std::size_t first_step, const std::vector<bool>& is_temporary);

}  // namespace ptxx::simulator
