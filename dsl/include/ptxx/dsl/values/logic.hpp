// `&&` and `||`, which evaluate their right side only where C++ would.
#pragma once

#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {

/// An operand, or a function without parameters that gives one, such as `[&] { return helper(x); }`.
template <class X>
concept Alternative = Operand<X> || requires(X& function) {
  { function() } -> Operand;
};

namespace detail {

// What is traced from its construction until `close` runs only where the condition holds.
class Guard {
 public:
  Guard(Handle condition, Location where);
  ~Guard();
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  // `otherwise` is the result where the condition fails. It must be a constant, or older than the guard.
  Handle close(Handle result, Handle otherwise);

 private:
  Handle condition_;
  Location where_;
  u32 branch_ = 0;
  u32 label_ = 0;
  bool closed_ = false;
};

template <class X>
concept OnDevice = DeviceOperand<X> || DevicePointer<X>;

// The right side of `&&` or `||`, as a `bool`.
template <class X>
Handle right_side(X&& right) {
  if constexpr (Testable<X>) {
    return truth_of(tested(std::forward<X>(right)));
  } else {
    return truth_of(tested(right()));
  }
}

// C++ evaluates the left side of `&&` and `||`, conversion included, before the right. So converting to this opens a
// guard under which the whole right side is traced, the bodies of the functions that it calls too.
template <bool RightRunsIf>
struct LeftSide {
  Guard guard;

  template <OnDevice X>
  LeftSide(X&& left, Location where = Location::current())
      : guard(RightRunsIf ? tested(std::forward<X>(left)) : logical_not(tested(std::forward<X>(left))), where) {}

  template <class X>
  Computed<bool> finish(X&& right) {
    const Handle result = right_side(std::forward<X>(right));
    return Computed<bool>{guard.close(result, evaluate(!RightRunsIf))};
  }
};

// The result where a host condition on the left has settled it.
Handle settled_by_host(bool result);

// A host condition cannot convert to `LeftSide`, since the built-in operator would then match as well. So whatever the
// right side does has been traced by now.
template <bool RightRunsIf, class X>
Computed<bool> after_host_side(bool left, X&& right) {
  if constexpr (Testable<X>) {
    static_assert(!comes_from_call<X>,
                  "ptxx: after a host condition, a call or an assignment has been traced before && or || can skip it; "
                  "write Value{condition} on the left, or wrap the right side in [&] { return ...; }");
  }
  return Computed<bool>{left == RightRunsIf ? right_side(std::forward<X>(right)) : settled_by_host(left)};
}

template <class X>
concept HostCondition = std::is_arithmetic_v<std::remove_cvref_t<X>>;

template <class X>
concept DeviceSide = OnDevice<X> || requires(X& function) {
  { function() } -> OnDevice;
};

#define PTXX_LOGICAL(function, right_runs_if)                                          \
  template <class Right>                                                               \
    requires(!HostCondition<Right> && (Alternative<Right> || DeviceSide<Right>))       \
  Computed<bool> function(LeftSide<right_runs_if>&& left, Right&& right) {             \
    return left.finish(std::forward<Right>(right));                                    \
  }                                                                                    \
  template <OnDevice Left, HostCondition Right>                                        \
  Computed<bool> function(Left&& left, Right right) {                                  \
    return LeftSide<right_runs_if>{std::forward<Left>(left), {}}.finish(right);        \
  }                                                                                    \
  template <HostCondition Left, DeviceSide Right>                                      \
  Computed<bool> function(Left left, Right&& right) {                                  \
    return after_host_side<right_runs_if>(left != Left{}, std::forward<Right>(right)); \
  }

PTXX_LOGICAL(operator&&, true)
PTXX_LOGICAL(operator||, false)

#undef PTXX_LOGICAL

}  // namespace detail

// Between a host condition and a lambda, no operand leads to these.
using detail::operator&&;
using detail::operator||;

}  // namespace ptxx
