// A kernel's entry and end: its parameters, its special registers, and the function that a trace becomes.
#include <ptxx/emit/text.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "builder/builder.hpp"

namespace ptxx::detail {
namespace {

constexpr std::string_view status_name = "$status";

std::vector<emit::Directive> directives_for(const KernelOptions& options) {
  std::vector<emit::Directive> directives;
  if (const std::optional<BlockShape>& block = options.block) {
    directives.push_back(
        {"reqntid", {static_cast<u32>(block->x), static_cast<u32>(block->y), static_cast<u32>(block->z)}});
  }
  if (const std::optional<BlockShape>& cluster = options.cluster) {
    directives.push_back({"explicitcluster"});
    directives.push_back({"reqnctapercluster",
                          {static_cast<u32>(cluster->x), static_cast<u32>(cluster->y), static_cast<u32>(cluster->z)}});
  }
  if (options.max_threads != 0) { directives.push_back({"maxntid", {options.max_threads, 1, 1}}); }
  if (options.max_registers != 0) { directives.push_back({"maxnreg", {options.max_registers}}); }
  if (options.min_blocks != 0) { directives.push_back({"minnctapersm", {options.min_blocks}}); }
  return directives;
}

}  // namespace

u32 Builder::add_parameter(Layout layout) {
  emit::Variable parameter{.name = "$param_" + std::to_string(function.parameters.size()), .space = emit::Space::param};
  if (layout.is_scalar() && !is_half(layout.scalar())) {
    parameter.type = memory_type(layout.scalar());
  } else {
    parameter.count = layout.size();
    parameter.alignment = layout.alignment();
  }
  function.parameters.push_back(std::move(parameter));
  return add_name(function.parameters.back().name);
}

Handle Builder::special(emit::Special which, u64 bound) {
  const auto known = std::ranges::find(specials_, which, &std::pair<emit::Special, Handle>::first);
  if (known != specials_.end()) { return known->second; }
  const Displace at_start{*this, Step::prologue};
  const Handle value = fresh(Scalar::u32);
  emit({Opcode::mov, {}, {emit::Type::u32}}, {operand(value), emit::Operand::of(which)}, Effect::none, true);
  facts(value).bound = std::min(bound, facts(value).bound);
  return specials_.emplace_back(which, value).second;
}

void Builder::add_error(const emit::ErrorMessage& message) {
  std::vector<emit::ErrorMessage>& errors = function.needs.errors;
  if (std::ranges::find(errors, message.text, &emit::ErrorMessage::text) == errors.end()) { errors.push_back(message); }
}

Handle Builder::status_pointer() {
  if (!status_) { status_ = add_name(std::string{status_name}); }
  const Handle pointer = fresh(Scalar::u64);
  emit({Opcode::ld, {Modifier::param}, {emit::Type::u64}},
       {operand(pointer), emit::Operand::group(emit::Operand::Kind::address, {emit::Operand::named(*status_)})},
       Effect::none, true);
  return pointer;
}

void check_name(std::string_view name, std::string_view what, ErrorKind kind, Location where) {
  if (!emit::is_valid_name(name) || name.find('$') != std::string_view::npos) {
    throw Error(kind,
                fmt::format("{}: {:?} cannot name {}; use ASCII letters, digits and underscores, and no word that "
                            "PTX reserves",
                            describe(where), name, what));
  }
}

void Builder::check_module_name(std::string_view name, std::string_view what) const {
  check_name(name, what, ErrorKind::trace, line_);
  if (name == kernel_->function.name || std::ranges::count(kernel_->called, name, &CalledFunction::name) != 0 ||
      std::ranges::count(module.functions, name, &emit::Function::name) != 0) {
    refuse(fmt::format("{:?} cannot name {}, since a kernel or function has that name", name, what));
  }
}

FinishedCode Builder::finish() && {
  note(line_);
  emit({Opcode::ret}, {}, Effect::writes);
  stamp();
  if (status_) {
    function.parameters.push_back(
        {.name = std::string{status_name}, .space = emit::Space::param, .type = emit::Type::u64});
  }
  if (function.is_kernel) { function.directives = directives_for(options); }
  arena.declare(*this);
  leaves_ = {};
  FinishedCode body = finish_code(std::move(code), function);
  arena.describe_scoped_arrays(body, function);
  module.version = std::max(module.version, body.version);
  module.functions.push_back(std::move(function));
  return body;
}

}  // namespace ptxx::detail
