// Device functions: tracing one into the module, calling it, and returning from it.
#include <ptxx/dsl/function.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "calls/call.hpp"
#include "constructs/access.hpp"

namespace ptxx::detail {

struct FunctionDefinition {
  std::string name;
  std::optional<Layout> result;
  std::unique_ptr<Body> body;
  Location where;
};

namespace {

constexpr std::string_view result_name = "$result";

// The calling convention has nothing narrower than 32 bits, so all else travels as words.
bool travels_whole(Layout layout) { return layout.is_scalar() && layout.size() >= sizeof(u32); }

std::vector<Handle> carriers_of(Handle value) {
  return travels_whole(value.layout()) ? std::vector{value} : to_words(value, sizeof(u32));
}

// `next(type, offset)` gives each carrier in turn.
template <class Next>
Handle from_carriers(Layout layout, const Next& next) {
  if (travels_whole(layout)) { return next(layout.scalar(), 0); }
  std::vector<Handle> words;
  for (u32 offset = 0; offset < layout.size(); offset += sizeof(u32)) { words.push_back(next(Scalar::u32, offset)); }
  return from_words(layout, words, sizeof(u32));
}

emit::Variable result_variable(Layout layout) {
  emit::Variable variable{.name = std::string{result_name}, .space = emit::Space::param};
  if (travels_whole(layout)) {
    variable.type = memory_type(layout.scalar());
  } else {
    variable.count = (layout.size() + sizeof(u32) - 1) / sizeof(u32) * sizeof(u32);
    variable.alignment = sizeof(u32);
  }
  return variable;
}

emit::Operand parameter_operand(u32 name, u32 offset) {
  return emit::Operand::group(emit::Operand::Kind::address, {emit::Operand::named(name)}, offset);
}

// Two functions may have one name, and each kernel of a module has its own copy of a function.
std::string unused_name(Builder& kernel, const std::string& wanted) {
  const auto taken = [&](const std::string& name) {
    return name == kernel.function.name || std::ranges::count(kernel.called, name, &CalledFunction::name) != 0 ||
           std::ranges::count(kernel.module.functions, name, &emit::Function::name) != 0 ||
           std::ranges::count(kernel.module.variables, name, &emit::Variable::name) != 0;
  };
  const std::size_t number = kernel.module.functions.size() + kernel.called.size();
  return taken(wanted) ? fmt::format("{}${}", wanted, number) : wanted;
}

void hand_needs_to_caller(emit::LaunchNeeds& own, Builder& caller) {
  emit::LaunchNeeds& needs = caller.function.needs;
  needs.cooperative = needs.cooperative || own.cooperative;
  needs.overlaps_previous = needs.overlaps_previous || own.overlaps_previous;
  for (const emit::ErrorMessage& error : own.errors) { caller.add_error(error); }
  own = {};
}

void trace_function(Builder& caller, const FunctionDefinition& definition, std::size_t number) {
  Builder& kernel = caller.kernel();
  Builder callee{caller, kernel.called[number].name, definition.where};
  callee.result = definition.result;
  if (definition.result) { callee.function.results.push_back(result_variable(*definition.result)); }
  definition.body->trace();
  CalledFunction& traced = kernel.called[number];
  if (traced.takes_status) { static_cast<void>(callee.status_pointer()); }
  traced.takes_status = callee.has_status();
  traced.complete = true;
  hand_needs_to_caller(callee.function.needs, caller);
  const FinishedCode body = std::move(callee).finish();
  for (const u32 position : body.sequence) {
    body.code.unflatten(body.code.steps[position], kernel.module.functions.back().body.emplace_back());
  }
}

const CalledFunction& traced_function(Builder& caller, const SharedDefinition& definition) {
  Builder& kernel = caller.kernel();
  std::vector<CalledFunction>& called = kernel.called;
  const auto number =
      static_cast<std::size_t>(std::ranges::find(called, definition, &CalledFunction::definition) - called.begin());
  if (number == called.size()) {
    constexpr std::size_t max_functions = 1024;
    if (number == max_functions) {
      caller.refuse(
          fmt::format("a kernel may call {} device functions; make each one once, outside it", max_functions));
    }
    called.push_back({definition, unused_name(kernel, definition->name)});
    trace_function(caller, *definition, number);
  } else if (!called[number].complete) {
    // It calls itself, and what is left of its body may yet record an error.
    called[number].takes_status = true;
  }
  return called[number];
}

}  // namespace

std::optional<u32> emit_call(const std::string& callee, std::span<const Handle> arguments,
                             std::optional<emit::Variable> result) {
  Builder& builder = Builder::current();
  std::vector<emit::Operand> operands;
  std::optional<u32> name;
  if (result) {
    result->name = fmt::format("$returned_{}", builder.function.variables.size());
    name = builder.add_name(result->name);
    builder.function.variables.push_back(*std::move(result));
    operands.push_back(emit::Operand::group(emit::Operand::Kind::list, {emit::Operand::named(*name)}));
  }
  operands.push_back(emit::Operand::named(builder.add_name(callee)));
  operands.push_back(emit::Operand::group(emit::Operand::Kind::list, {}));
  for (const Handle argument : arguments) { operands.back().items.push_back(builder.in_register(argument)); }
  builder.emit({Opcode::call}, operands, Effect::writes);
  return name;
}

SharedDefinition define_function(std::string_view name, std::optional<Layout> result, std::unique_ptr<Body> body,
                                 Location where) {
  check_name(name, "a function", ErrorKind::configuration, where);
  return std::make_shared<const FunctionDefinition>(
      FunctionDefinition{std::string{name}, result, std::move(body), where});
}

Handle call_function(const SharedDefinition& definition, std::span<const Handle> arguments, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const CalledFunction& callee = traced_function(builder, definition);
  std::vector<Handle> carriers;
  for (const Handle argument : arguments) { std::ranges::copy(carriers_of(argument), std::back_inserter(carriers)); }
  if (callee.takes_status) {
    const bool has_none = builder.function.is_kernel && builder.function.needs.errors.empty();
    carriers.push_back(has_none ? zeroed(Scalar::u64) : builder.status_pointer());
  }
  const std::optional<Layout> layout = definition->result;
  const std::optional<u32> returned =
      emit_call(callee.name, carriers, layout ? std::optional{result_variable(*layout)} : std::nullopt);
  if (!layout || !returned) { return {}; }
  return from_carriers(*layout, [&](Scalar scalar, u32 offset) {
    const Handle carrier = builder.fresh(scalar);
    builder.emit({Opcode::ld, {Modifier::param}, {memory_type(scalar)}},
                 {builder.operand(carrier), parameter_operand(*returned, offset)}, Effect::writes, true);
    return carrier;
  });
}

Handle function_parameter(Layout layout) {
  return from_carriers(layout, [](Scalar scalar, u32 /*offset*/) { return load_parameter(scalar); });
}

namespace {

void leave_function(std::optional<Handle> result, bool is_pointer, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (builder.function.is_kernel) {
    builder.refuse("return_() is valid only in a device_function; write exit_() to end the thread");
  }
  if (result.has_value() != builder.result.has_value()) {
    builder.refuse(builder.result ? fmt::format("this function gives {}; write return_(value)", builder.result->name())
                                  : "this function gives nothing; write return_()");
  }
  if (is_pointer != builder.pointer_result.has_value()) {
    builder.refuse(is_pointer ? "this function gives a value, not a pointer"
                              : "this function gives a pointer, not a value");
  }
  if (result && builder.result) {
    const u32 name = builder.add_name(std::string{result_name});
    for (u32 offset = 0; const Handle carrier : carriers_of(coerced(*result, *builder.result, where))) {
      builder.emit({Opcode::st, {Modifier::param}, {memory_type(scalar_in(carrier))}},
                   {parameter_operand(name, offset), builder.operand(carrier)}, Effect::writes);
      offset += carrier.layout().size();
    }
  }
  builder.emit({Opcode::ret}, {}, Effect::writes);
}

}  // namespace

void return_from_function(std::optional<Handle> result, Location where) { leave_function(result, false, where); }

void declare_pointer_result(const Address& type) { Builder::current().pointer_result = type; }

void return_pointer(const Address& result, Location where) {
  if (const std::optional<Address>& type = Builder::current(where).pointer_result) {
    check_pointer(result, type->space, type->element, !type->read_only, where);
  }
  leave_function(result.value, true, where);
}

}  // namespace ptxx::detail
