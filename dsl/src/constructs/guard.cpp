// The guards behind `&&`, `||` and `select`.
#include <ptxx/dsl/values/select.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "values/lowering.hpp"

namespace ptxx::detail {

Guard::Guard(Handle condition, Location where) : condition_(truth_of(condition)), where_(where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  label_ = builder.add_name({});
  branch_ = builder.branch_if(condition_, false, label_);
  builder.open_scope("conditional operand", where, false);
}

Guard::~Guard() {
  if (!closed_) { Builder::current().scopes.close(); }
}

Handle Guard::close(Handle result, Handle otherwise) {
  const AtLine at{where_};
  Builder& builder = Builder::current();
  const bool harmless = builder.outward_effect(branch_ + 1, builder.position()) == Effect::none;
  if (harmless) {
    builder.code.steps[branch_].effect = Effect::erased;
    builder.scopes.close(true);
    closed_ = true;
    return choose(condition_, result, otherwise);
  }

  // Choosing by a constant gives one side in the type that both share.
  const Handle taken = choose(evaluate(true), result, otherwise);
  const OperandType type = builder.leaf(taken).type;
  Handle variable;
  {
    const Builder::Displace before_branch{builder, branch_ + 1};
    variable = declare_variable(choose(evaluate(false), zeroed(taken.layout()), otherwise), {});
  }
  write_variable(variable, taken, {});
  std::vector<Leaf> leaves;
  for (const Handle scalar : scalars_of(variable)) { leaves.push_back(builder.leaf(scalar)); }
  builder.scopes.close();
  closed_ = true;
  builder.function.names[label_] = fmt::format("$skip_{}", builder.next_construct());
  builder.emit_text(Opcode::label, label_);

  // Nothing assigns the variable again, so it can serve as the value.
  leaves.front().type = type;
  const Handle first = builder.add_leaf(leaves.front());
  for (const Leaf& leaf : std::span{leaves}.subspan(1)) { static_cast<void>(builder.add_leaf(leaf)); }
  return Builder::part(first, taken.layout(), 0);
}

Handle settled_by_host(bool result) {
  const Handle value = evaluate(result);
  Builder::current().settled_leaf = Builder::index_of(value);
  return value;
}

// This catches what types cannot: a function with a deduced result type looks like an expression over its locals.
void plain::check_condition(Handle condition, u32 start) {
  const Builder& builder = Builder::current();
  if (builder.settled_leaf == Builder::index_of(condition) &&
      builder.outward_effect(start, builder.position()) == Effect::writes) {
    builder.refuse(
        "this condition has changed something, though a host value before && or || rules that out; write "
        "Value{condition} on the left, or give the whole condition a name first");
  }
}

void plain::check_not_stale(u32 made_at, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (builder.outward_effect(made_at, builder.position()) == Effect::writes) {
    builder.refuse_soon(
        "something was changed between writing this expression and reading it; write `Value x = ...` rather than "
        "`auto x = ...`, or give it a name first");
  }
}

void check_alternatives(u32 condition_position, Mark mark, u32 end) {
  const AtLine at{mark.where};
  const Builder& builder = Builder::current();
  const u32 begin = std::min(condition_position, mark.position);
  if (builder.outward_effect(begin, end) != Effect::none ||
      builder.outward_effect(begin, builder.position()) == Effect::writes) {
    builder.refuse(
        "an argument of select has already read or changed something, whichever side is chosen; wrap that side in "
        "[&] { return ...; }, or give the condition a name first");
  }
}

}  // namespace ptxx::detail
