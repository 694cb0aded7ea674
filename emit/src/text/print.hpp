// The pieces that a module's text is made of.
#pragma once

#include <ptxx/emit/module.hpp>

namespace ptxx::emit {

/// Appends the function's statements, one a line.
void append_body(std::string& out, const Function& function);

/// Appends a declaration, with its initialiser but no semicolon.
void append_variable(std::string& out, const Variable& variable);

}  // namespace ptxx::emit
