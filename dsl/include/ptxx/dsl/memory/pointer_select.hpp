// `select` between pointers.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>
#include <ptxx/dsl/values/select.hpp>

namespace ptxx {
namespace detail {

template <class X>
concept Null = std::is_null_pointer_v<std::remove_cvref_t<X>>;

template <class X>
concept PointerAlternative = DevicePointer<X> || Null<X> || requires(X& function) {
  { function() } -> DevicePointer;
};

// The pointer that an alternative gives, or `void` for null.
template <class X>
struct ChosenPointer : ChosenPointer<std::invoke_result_t<X&>> {};
template <DevicePointer P>
struct ChosenPointer<P> : std::type_identity<typename std::remove_cvref_t<P>::pointer_type> {};
template <Null X>
struct ChosenPointer<X> : std::type_identity<void> {};

// The node of an alternative's bits. Evaluating it leaves the whole address in `seen`.
template <class X>
auto address_node(X& alternative, std::optional<Address>& seen) {
  if constexpr (Null<X>) {
    return zeroed(Scalar::u64);
  } else if constexpr (DevicePointer<X>) {
    return seen.emplace(alternative.address()).value;
  } else {
    return hold_alternative([&] { return seen.emplace(alternative().address()).value; });
  }
}

// Where the tracing of an alternative ended, if it was traced for this call.
template <class X, class Node>
u32 end_of_alternative(const Node& node) {
  return DevicePointer<X> && !std::is_reference_v<X> ? node.position() : 0;
}

}  // namespace detail

/// `select` between two pointers of one type, of which one may be `const` or `nullptr`.
template <detail::PointerAlternative A, detail::PointerAlternative B>
  requires(!detail::Null<A> || !detail::Null<B>)
auto select(detail::MarkedCondition<true> condition, A&& if_true, B&& if_false,
            detail::Mark mark = {Location::current()}) {
  using First = typename detail::ChosenPointer<A>::type;
  using Second = typename detail::ChosenPointer<B>::type;
  using Result = std::conditional_t<detail::Null<B> || std::is_convertible_v<Second, First>, First, Second>;
  static_assert(detail::Null<A> || detail::Null<B> || std::is_convertible_v<First, Result>,
                "ptxx: select needs pointers to one type in one space");

  std::optional<detail::Address> first;
  std::optional<detail::Address> second;
  const detail::Choice node{condition.value, detail::address_node(if_true, first),
                            detail::address_node(if_false, second), mark.where};
  detail::check_alternatives(
      condition.position, mark,
      detail::latest({detail::end_of_alternative<A>(node.if_true), detail::end_of_alternative<B>(node.if_false)}));
  const detail::Handle bits = node.evaluate();
  detail::Address chosen = detail::either_address(first ? *first : detail::null_like(*second, mark.where),
                                                  second ? *second : detail::null_like(*first, mark.where), mark.where);
  chosen.value = bits;
  return Result{detail::Adopt{}, chosen};
}

}  // namespace ptxx
