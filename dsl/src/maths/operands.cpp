// From the operands that users pass to the `Real`s that the bodies take.
#include <fmt/format.h>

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

Handle Unary::operator()(Handle x) const {
  const Builder::Harmless harmless;
  const Floats floats{x};
  return floats.result(body(floats[0]).handle());
}

Handle Binary::operator()(Handle x, Handle y) const {
  const Builder::Harmless harmless;
  const Floats floats{x, y};
  return floats.result(body(floats[0], floats[1]).handle());
}

}  // namespace ptxx::detail::maths
