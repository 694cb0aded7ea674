// From modules to PTX text and back.
#pragma once

#include <ptxx/emit/module.hpp>

namespace ptxx::emit {

/// The module as PTX. The text is ASCII: comments, messages and file names are escaped.
[[nodiscard]] std::string print(const Module& module);

/// One instruction of `function`, with no indentation or line end.
[[nodiscard]] std::string print(const Instruction& instruction, const Function& function);

/// An instruction's dotted words, such as "ld.global.v4.u32".
[[nodiscard]] std::string mnemonic(const Instruction& instruction, const Function& function);

/// Reads anybody's PTX. Throws a `compile` error that names the line. For text that `print` wrote, printing the
/// result gives that text again.
[[nodiscard]] Module parse(std::string_view text);

}  // namespace ptxx::emit
