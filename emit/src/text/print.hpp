// The pieces that a module's text is made of.
#pragma once

#include <ptxx/emit/text.hpp>

namespace ptxx::emit {

/// Appends the function's statements, one a line.
void append_body(std::string& out, const Function& function);
void append_body(std::string& out, const Function& function, KernelBodies& bodies, std::size_t kernel);

/// Appends a declaration, with its initialiser but no semicolon.
void append_variable(std::string& out, const Variable& variable);

}  // namespace ptxx::emit
