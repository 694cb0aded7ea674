// PTX statements that have no wrapper.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {
namespace detail {

// An operand's value, or a pointer's address in its own space.
template <class X>
Handle value_or_address(X&& argument) {
  if constexpr (DevicePointer<X>) {
    return argument.address().value;
  } else {
    return evaluate(std::forward<X>(argument));
  }
}

namespace plain {

Handle insert_ptx(LocatedText text, std::optional<Layout> result, std::span<const Handle> inputs);

}  // namespace plain
}  // namespace detail

/// Inserts PTX statements, which are never moved or dropped. They name registers `%0`, `%1` and so on: first one for
/// each scalar of `Result`, which they write, then one for each scalar of the inputs, which they only read.
template <class Result = void, class... Inputs>
auto inline_ptx(LocatedText statements, Inputs&&... inputs) {
  const AtLine at{statements.where};
  const std::array<detail::Handle, sizeof...(Inputs)> values{detail::value_or_address(std::forward<Inputs>(inputs))...};
  if constexpr (std::is_void_v<Result>) {
    detail::insert_ptx(statements, std::nullopt, values);
  } else {
    return Value<Result>{detail::Adopt{}, detail::insert_ptx(statements, layout_of<Result>(), values)};
  }
}

}  // namespace ptxx
