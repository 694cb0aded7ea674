// The constants that turn a sample into one of some even bins.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "histogram/binning.hpp"

namespace ptxx::algorithms {
namespace {

__extension__ using Exact = __int128;
__extension__ using DoubleWord = unsigned __int128;

Exact exact_value(BinBound bound) { return bound.real < 0 ? Exact{static_cast<i64>(bound.bits)} : Exact{bound.bits}; }

// The fraction is rounded up, by less than 1 / range^2. No distance within the range makes that reach the next bin.
void set_ratio(EvenIntegers& even, u64 bins, u64 range, u32 word_bits) {
  const DoubleWord first_rest = DoubleWord{bins % range} << word_bits;
  const DoubleWord second_rest = first_rest % range << word_bits;
  const DoubleWord fraction = (first_rest / range << word_bits) + (second_rest + range - 1) / range;
  even.whole = bins / range;
  even.high = static_cast<u64>(fraction >> word_bits);
  even.low = static_cast<u64>(fraction);
}

bool make_even_integers(const Plan& plan, Binning& binning, Scalar sample, Exact lower, Exact upper) {
  if (upper - lower > std::numeric_limits<u64>::max()) {
    plan.fail(ErrorKind::configuration, "the bounds are 2^64 or more apart; give them one type");
  }
  const auto range = static_cast<u64>(upper - lower);
  const u32 bits = 8 * size_of(sample);
  const Exact lowest = is_signed(sample) ? -(Exact{1} << (bits - 1)) : 0;
  const Exact first = std::max(lower, lowest);
  const Exact last = std::min(upper, lowest + (Exact{1} << bits)) - 1;
  if (first > last) { return false; }

  const bool narrow = bits <= 32 && binning.key == Scalar::u32 && range <= std::numeric_limits<u32>::max();
  binning.word = narrow ? Scalar::u32 : Scalar::u64;
  binning.integers = {static_cast<u64>(first), static_cast<u64>(last - first), static_cast<u64>(first - lower)};
  set_ratio(*binning.integers, binning.bins, range, 8 * binning.word.size());
  return true;
}

// The scale is rounded up, so that a sample exactly on an edge falls into the bin that begins there.
EvenReals even_reals(f64 lower, f64 upper, u64 bins) {
  constexpr int widest_exponent = 1000;
  const int exponent = std::ilogb(std::max(std::abs(lower), std::abs(upper)));
  const f64 prescale = std::ldexp(1.0, -std::clamp(exponent, -widest_exponent, widest_exponent));
  const f64 range = upper * prescale - lower * prescale;
  const auto count = static_cast<f64>(bins);
  const f64 scale = count / range;
  const bool rounded_down = std::fma(scale, range, -count) < 0;
  return {lower, upper, prescale, rounded_down ? std::nextafter(scale, 2 * scale) : scale};
}

std::string bound_text(BinBound bound) {
  if (!bound.is_integer) { return fmt::format("{}", bound.real); }
  return bound.real < 0 ? fmt::format("{}", static_cast<i64>(bound.bits)) : fmt::format("{}", bound.bits);
}

}  // namespace

bool Binning::make_even(const Plan& plan, Scalar sample, BinBound lower, BinBound upper) {
  const bool exact = !is_float(sample) && lower.is_integer && upper.is_integer;
  const bool ordered = exact ? exact_value(lower) < exact_value(upper) : lower.real < upper.real;
  if (!ordered || !std::isfinite(lower.real) || !std::isfinite(upper.real)) {
    plan.fail(ErrorKind::configuration,
              fmt::format("the bounds are {} and {}; they must be finite, and the lower below the upper",
                          bound_text(lower), bound_text(upper)));
  }
  if (exact) { return make_even_integers(plan, *this, sample, exact_value(lower), exact_value(upper)); }
  reals = even_reals(lower.real, upper.real, bins);
  return true;
}

}  // namespace ptxx::algorithms
