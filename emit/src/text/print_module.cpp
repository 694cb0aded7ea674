// Functions and modules as text.
#include "text/print.hpp"
#include "text/syntax.hpp"

#include <ptxx/emit/pages.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <unordered_set>

namespace ptxx::emit {
namespace {

using NameSet = std::unordered_set<std::string_view>;

void append_needs(std::string& out, const LaunchNeeds& needs) {
  const auto start = [&](std::string_view key) -> std::string& {
    return out += fmt::format("// {} {}", needs_syntax::marker, key);
  };
  if (needs.dynamic_shared_bytes != 0) {
    start(needs_syntax::dynamic_shared_bytes) += fmt::format(" {}\n", needs.dynamic_shared_bytes);
  }
  for (const SharedPart& part : needs.shared_parts) {
    start(needs_syntax::shared_array) += fmt::format(" {} {}\n", part.offset, part.bytes);
  }
  if (needs.cooperative) { start(needs_syntax::cooperative) += '\n'; }
  if (needs.overlaps_previous) { start(needs_syntax::overlaps_previous) += '\n'; }
  for (const ErrorMessage& error : needs.errors) {
    start(needs_syntax::error) += fmt::format(" {} ", error.code);
    append_quoted(out, error.text);
    out += '\n';
  }
}

void append_parameters(std::string& out, const std::vector<Variable>& parameters, std::string_view line_break) {
  out += '(';
  for (const Variable& parameter : parameters) {
    if (&parameter != parameters.data()) { out += ','; }
    out += line_break;
    append_variable(out, parameter);
  }
  out += ')';
}

void append_signature(std::string& out, const Function& function) {
  if (function.linkage != Linkage::internal) {
    (out += linkage_directives.at(static_cast<std::size_t>(function.linkage))) += ' ';
  }
  out += function.is_kernel ? ".entry " : ".func ";
  if (!function.results.empty()) {
    append_parameters(out, function.results, "");
    out += ' ';
  }
  out += function.name;
  append_parameters(out, function.parameters, "\n  ");
  for (const Directive& directive : function.directives) {
    (out += "\n.") += directive.name;
    for (const u32& value : directive.values) {
      (out += &value == directive.values.data() ? " " : ", ") += std::to_string(value);
    }
  }
}

void append_declarations(std::string& out, const Function& function, bool has_statements) {
  NameSet in_signature;
  for (const Variable& result : function.results) { in_signature.insert(result.name); }
  for (const Variable& parameter : function.parameters) { in_signature.insert(parameter.name); }
  const std::size_t start = out.size();
  for (const RegisterFamily& family : function.registers) {
    if (family.count ? *family.count == 0 : in_signature.contains(family.name)) { continue; }
    out += fmt::format("  .reg .{:<4} {}", spelling(family.type), family.name);
    out += family.count ? fmt::format("<{}>;\n", *family.count) : ";\n";
  }
  for (const Variable& variable : function.variables) {
    append_variable(out += "  ", variable);
    out += ";\n";
  }
  if (out.size() != start && has_statements) { out += '\n'; }
}

// `bodies` is null if the function's own `body` is meant.
void append_definition(std::string& out, const Function& function, KernelBodies* bodies, std::size_t kernel) {
  constexpr std::size_t bytes_per_statement = 64;
  const std::size_t statements = bodies != nullptr ? bodies->size(kernel) : function.body.size();
  out += '\n';
  if (function.is_kernel) { append_needs(out, function.needs); }
  append_signature(out, function);
  out += "\n{\n";
  append_declarations(out, function, statements != 0);
  out.reserve(out.size() + bytes_per_statement * (statements + 1));
  prefer_huge_pages(out.data(), out.capacity());
  bodies != nullptr ? append_body(out, function, *bodies, kernel) : append_body(out, function);
  out += "}\n";
}

void note_relocations(NameSet& used, const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    for (const Relocation& relocation : variable.relocations) { used.insert(relocation.symbol); }
  }
}

void note_uses(NameSet& used, const Function& function) {
  note_relocations(used, function.variables);
  for (const Instruction& instruction : function.body) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::name) { used.insert(function.names.at(operand.name)); }
    }
  }
}

// PTX wants a function declared before anything names it.
void append_prototypes(std::string& out, const Module& module) {
  const auto declare = [&](const Function& function) {
    append_signature(out += '\n', function);
    out += ";\n";
  };
  for (const Function& function : module.functions) {
    if (!function.is_defined) { declare(function); }
  }
  NameSet used;
  note_relocations(used, module.variables);
  for (const Function& function : module.functions) {
    if (function.is_defined && used.contains(function.name)) { declare(function); }
    if (&function != &module.functions.back()) { note_uses(used, function); }
  }
}

std::string text_of(const Module& module, KernelBodies* bodies) {
  std::string out;
  out += fmt::format(".version {}.{}\n.target {}\n.address_size 64\n", module.version.major, module.version.minor,
                     module.target.name());
  if (!module.files.empty()) { out += '\n'; }
  for (std::size_t index = 0; index < module.files.size(); ++index) {
    append_quoted(out += fmt::format(".file {} ", index + 1), module.files[index]);
    out += '\n';
  }
  append_prototypes(out, module);
  if (!module.variables.empty()) { out += '\n'; }
  for (const Variable& variable : module.variables) {
    append_variable(out, variable);
    out += ";\n";
  }
  for (std::size_t kernels = 0; const Function& function : module.functions) {
    if (function.is_defined) { append_definition(out, function, function.is_kernel ? bodies : nullptr, kernels); }
    kernels += function.is_kernel ? 1 : 0;
  }
  for (const std::string& directive : module.directives) { (out += directive) += '\n'; }
  return out;
}

}  // namespace

std::string print(const Module& module) { return text_of(module, nullptr); }

std::string print(const Module& module, KernelBodies& bodies) { return text_of(module, &bodies); }

}  // namespace ptxx::emit
