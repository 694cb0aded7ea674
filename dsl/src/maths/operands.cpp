// From the operands that users pass to the `Real`s that the bodies take.
#include <fmt/format.h>

#include <bit>

#include "maths/real.hpp"

namespace ptxx::detail::maths {

Floats::Floats(std::initializer_list<Handle> operands) {
  Builder& builder = Builder::current();
  std::vector<OperandType> types;
  for (const Handle operand : operands) {
    types.push_back(operand.layout().is_scalar() ? builder.leaf(operand).type
                                                 : OperandType{.category = Category::aggregate});
  }
  const Typing typing = float_rule(types);
  if (typing.refusal == Refusal::none) {
    type = typing.result;
    for (const Handle operand : operands) { values.push_back(convert_to(operand, type.scalar)); }
    return;
  }
  std::string names;
  for (const Handle operand : operands) {
    names += fmt::format("{}{}", names.empty() ? "" : " with ", operand.layout().name());
  }
  builder.refuse_soon(fmt::format("{}: {}", names, explain(typing.refusal)));
  type = plain_type(Scalar::f32);
  values.assign(operands.size(), zeroed(Scalar::f32));
}

Real Floats::operator[](std::size_t index) const {
  return Real{is_half(type.scalar) ? convert_to(values[index], Scalar::f32) : values[index]};
}

Handle Floats::result(Handle value) const {
  Builder& builder = Builder::current();
  Leaf leaf = builder.leaf(convert_to(value, type.scalar));
  leaf.type = type;
  return builder.add_leaf(leaf);
}

namespace {

// Identities last only as long as the process, so a body's address can stand for it.
Handle summary_of(u64 body, const Floats& floats) {
  constexpr u8 not_an_operation = 0xff;
  Builder& builder = Builder::current();
  Handle result = builder.constant(Scalar::u64, body);
  for (const Handle value : floats.values) { result = builder.summary(not_an_operation, floats.type, result, value); }
  return result;
}

}  // namespace

Handle Unary::operator()(Handle x) const {
  const Builder::Harmless harmless;
  const Floats floats{x};
  if (Builder::current().is_only_hashed()) { return summary_of(std::bit_cast<u64>(body), floats); }
  return floats.result(body(floats[0]).handle());
}

Handle Binary::operator()(Handle x, Handle y) const {
  const Builder::Harmless harmless;
  const Floats floats{x, y};
  if (Builder::current().is_only_hashed()) { return summary_of(std::bit_cast<u64>(body), floats); }
  return floats.result(body(floats[0], floats[1]).handle());
}

}  // namespace ptxx::detail::maths
