// From modules to PTX text and back.
#pragma once

#include <ptxx/emit/module.hpp>

namespace ptxx::emit {

/// The module as PTX. The text is ASCII: comments, messages and file names are escaped.
[[nodiscard]] std::string print(const Module& module);

/// The bodies of a module's kernels, for a writer that keeps them in a denser form of its own. Kernels are numbered
/// in the module's order, and may name only functions that come before them.
class KernelBodies {
 public:
  virtual ~KernelBodies() = default;
  [[nodiscard]] virtual std::size_t size(std::size_t kernel) const = 0;
  /// It need last only until the next call.
  virtual const Instruction& statement(std::size_t kernel, std::size_t index) = 0;
};

/// The same, with these in place of each kernel's `body`.
[[nodiscard]] std::string print(const Module& module, KernelBodies& bodies);

/// One instruction of `function`, with no indentation or line end.
[[nodiscard]] std::string print(const Instruction& instruction, const Function& function);

/// An instruction's dotted words, such as "ld.global.v4.u32".
[[nodiscard]] std::string mnemonic(const Instruction& instruction, const Function& function);

/// Whether a kernel, function, parameter or variable may be called `name`.
[[nodiscard]] bool is_valid_name(std::string_view name);

/// What `parse` refuses to go beyond.
namespace limits {
/// The length of the text.
inline constexpr u64 text_bytes = u64{256} << 20;
/// Scopes, brackets or operators inside each other, and an array's dimensions.
inline constexpr u32 nesting = 128;
/// The registers that one function declares.
inline constexpr u64 registers = u64{1} << 22;
/// All of a module's `.global` variables together.
inline constexpr u64 global_bytes = u64{1} << 40;
/// One variable in any other space.
inline constexpr u64 variable_bytes = u64{16} << 20;
}  // namespace limits

/// Reads anybody's PTX. Throws a `compile` error that names the line. For text that `print` wrote, printing the
/// result gives that text again.
[[nodiscard]] Module parse(std::string_view text);

}  // namespace ptxx::emit
