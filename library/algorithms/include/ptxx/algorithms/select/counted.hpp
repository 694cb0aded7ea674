// What the primitives that count or locate elements have in common.
#pragma once

#include <ptxx/algorithms/base/views.hpp>

namespace ptxx {

/// Where a primitive puts a count or a position: a buffer or a span of `u64`.
template <class R>
concept CountOutput = OutputRange<R> && std::same_as<RangeValue<R>, u64>;

/// What a primitive reads lengths or offsets from.
template <class R>
concept IntegerRange = InputRange<R> && std::integral<RangeValue<R>>;

/// Where a primitive puts lengths or positions.
template <class R>
concept IntegerOutput = OutputRange<R> && IntegerRange<R> && !std::same_as<RangeValue<R>, bool>;

namespace algorithms {

/// Gives `call` a place for one count, waits, and returns the count.
template <class Call>
u64 awaited_count(OnStream stream, const Call& call) {
  const Buffer<u64> count = stream.stream.reply<u64>();
  call(count);
  return stream.stream.download_value(count);
}

/// A test of one element of `In`. As for `if_`, any number but zero is true.
template <InputRange In, class Predicate>
Operator predicate_over(const Predicate& predicate) {
  static_assert(builtin_of<Predicate> == Builtin::none, "ptxx: a predicate takes one element; write a lambda");
  return Operator::of<Dynamic, RangeValue<In>>(predicate);
}

}  // namespace algorithms
}  // namespace ptxx
