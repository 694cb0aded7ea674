// The steps of the exponential that other functions are built from.
#pragma once

#include "maths/pair.hpp"

namespace ptxx::detail::maths {

// e^x as `(1 + head + tail) * 2^exponent`, where `head` is exact and at most about log(2) / 2.
struct Exponential {
  Integer exponent;
  Real head;
  Real tail;

  [[nodiscard]] Pair significand() const {
    const Pair leading = ordered_sum(1, head);
    return {leading.high, leading.low + tail};
  }
};

Exponential exponential_of(Pair x);
// `significand * 2^exponent`, which is `base^x`, or else zero, infinity or NaN where `x` is out of range.
Real scaled_exponential(Real significand, Integer exponent, Real x, double log2_of_base);
// e^x, where that is known to be normal and its last few bits do not matter.
Real moderate_exp(Real x);

}  // namespace ptxx::detail::maths
