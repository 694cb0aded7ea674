// Variables, functions and modules.
#pragma once

#include <ptxx/emit/instruction.hpp>

namespace ptxx::emit {

/// Where a variable lives.
enum class Space : u8 { global, shared, constant, local, param, reg };

/// Who can see a name.
enum class Linkage : u8 { internal, visible, external, weak, common };

/// Part of a variable's initial value that is the address of another name.
struct Relocation {
  u64 offset = 0;  ///< Where in the variable, in bytes.
  std::string symbol;
  i64 addend = 0;
  bool generic = false;  ///< Whether it is written `generic(symbol)`.
};

/// What a kernel's parameter points to: `.ptr .global .align 16`.
struct Pointee {
  /// None for a generic pointer.
  std::optional<Space> space;
  /// 0 if it is not stated.
  u32 alignment = 0;
};

/// A variable in memory, or a parameter.
struct Variable {
  std::string name;
  Space space = Space::global;
  Type type = Type::b8;
  /// The number of elements of an array, where 0 is `[]`. A scalar has none.
  std::optional<u64> count;
  /// 0 means the type's own.
  u32 alignment = 0;
  Linkage linkage = Linkage::internal;
  /// The leading bytes of its initial value; the rest is zero.
  std::vector<u8> initial_bytes;
  /// In order of offset. Each fills eight bytes.
  std::vector<Relocation> relocations;
  std::optional<Pointee> pointee;
  /// Whether it has `.attribute(.managed)`.
  bool is_managed = false;

  [[nodiscard]] u64 size_in_bytes() const { return count.value_or(1) * (bits_of(type) / 8); }
  [[nodiscard]] u32 alignment_in_bytes() const { return alignment != 0 ? alignment : bits_of(type) / 8; }
};

/// `.reg .type name<count>;`, or without a count the single register `name`.
struct RegisterFamily {
  std::string name;
  Type type = Type::b32;
  std::optional<u32> count;
};

/// A directive between a function's parameters and its body, such as `.reqntid 256, 1, 1`. The name has no dot.
struct Directive {
  std::string name;
  std::vector<u32> values;
};

/// A data error that a kernel can record.
struct ErrorMessage {
  /// A hash of the text, of `error_code_bits` bits.
  u32 code = 0;
  std::string text;
};

/// A kernel records a data error by lowering its 64-bit status word, with an atomic minimum, to
/// `position << error_code_bits | code`. The position saturates at `max_error_position`.
inline constexpr u32 error_code_bits = 24;
inline constexpr u64 clear_status = ~u64{0};
inline constexpr u64 max_error_position = (clear_status >> error_code_bits) - 1;

/// The message with its code, which depends on the text alone.
[[nodiscard]] ErrorMessage make_error_message(std::string text);

/// One of the arrays that a kernel keeps in its own dynamic shared memory.
struct SharedPart {
  u32 offset = 0;
  u32 bytes = 0;
};

/// What a launch must know beyond the PTX. It is printed as `// ptxx:` comments before the kernel, and parsed back.
struct LaunchNeeds {
  /// Dynamic shared memory that the kernel uses itself. A launch's own `shared_bytes` come on top.
  u32 dynamic_shared_bytes = 0;
  /// The arrays in those bytes. The simulator checks each one's bounds; a GPU has no use for them.
  std::vector<SharedPart> shared_parts{};
  /// Whether all blocks must be resident at once.
  bool cooperative = false;
  /// Whether the kernel may start before the previous one has ended, because it waits for that one itself.
  bool overlaps_previous = false;
  /// If there are any, the last parameter is a hidden pointer to the status word, which may be null.
  std::vector<ErrorMessage> errors;
};

/// A kernel (`.entry`) or a device function (`.func`).
struct Function {
  std::string name;
  bool is_kernel = true;
  /// False for a declaration without a body.
  bool is_defined = true;
  Linkage linkage = Linkage::visible;
  std::vector<Variable> results;
  /// One in `Space::reg` is also in `registers`, under the same name.
  std::vector<Variable> parameters;
  std::vector<Directive> directives;
  LaunchNeeds needs;
  /// Nested scopes are flattened, so names are unique in a function.
  std::vector<RegisterFamily> registers;
  std::vector<Variable> variables;
  /// The names and texts that the body refers to by index.
  std::vector<std::string> names;
  std::vector<Instruction> body;
};

/// One PTX file.
struct Module {
  PtxVersion version;
  Target target = sm_75;
  /// The `.file` directives, numbered from 1.
  std::vector<std::string> files;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  /// The whole text of each `.pragma` and `.alias` outside the functions.
  std::vector<std::string> directives;
};

/// The lowest `.version` that the module's target, declarations and instructions allow.
[[nodiscard]] PtxVersion lowest_version(const Module& module);

}  // namespace ptxx::emit
