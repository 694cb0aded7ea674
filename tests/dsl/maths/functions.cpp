#include "dsl/maths/functions.hpp"

#include <cmath>

namespace ptxx::maths_test {
namespace {

constexpr double exact = 0;
// The reference's own rounding can put a correctly rounded result just past a half.
constexpr double rounded_once = 0.501;

// C leaves the order of the zeros open.
Exact smaller_of(Exact x, Exact y) { return x == y && std::signbit(x) ? x : x == y ? y : std::fmin(x, y); }

Exact fraction_from_modf(Exact x) {
  Exact whole = 0;
  return std::modf(x, &whole);
}

Exact part_from_frexp(Exact x, bool wants_exponent) {
  int exponent = 0;
  const Exact fraction = std::frexp(x, &exponent);
  return wants_exponent ? (std::isfinite(x) ? exponent : 0) : fraction;
}

// Keeps an exponent where converting it to an integer is defined, and long double neither overflows nor underflows.
int exponent_from(Exact y) { return std::isnan(y) ? 0 : static_cast<int>(std::fmax(std::fmin(y, 5000), -5000)); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUSTOM(name, operands, on_device, reference, ...)                                                        \
  Function {                                                                                                     \
    name, operands, [](const AnyValue& x, [[maybe_unused]] const AnyValue& y) -> AnyValue { return on_device; }, \
        [](Exact x, [[maybe_unused]] Exact y) -> Exact { return reference; }, __VA_ARGS__                        \
  }
#define UNARY(name, ...) CUSTOM(#name, 1, name(x), ::name##l(x), __VA_ARGS__)
#define BINARY(name, ...) CUSTOM(#name, 2, name(x, y), ::name##l(x, y), __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

constexpr std::array function_table{
    UNARY(sqrt, rounded_once, 0, 4),
    CUSTOM("rsqrt", 1, rsqrt(x), 1 / std::sqrt(x), 2, 0, 4),
    UNARY(cbrt, 2, -8, 8),
    BINARY(hypot, 2, -2, 2),
    UNARY(exp, 2, -4, 4),
    UNARY(exp2, 2, -4, 4),
    UNARY(exp10, 2, -2, 2),
    UNARY(expm1, 2, -2, 2),
    UNARY(log, 2, 0.25, 4),
    UNARY(log2, 2, 0.25, 4),
    UNARY(log10, 2, 0.25, 4),
    UNARY(log1p, 2, -1, 3),
    BINARY(pow, 2, 0.5, 2),
    UNARY(sin, 2, -7, 7),
    UNARY(cos, 2, -7, 7),
    CUSTOM("sincos.sin", 1, sincos(x).sin, std::sin(x), 2, -7, 7),
    CUSTOM("sincos.cos", 1, sincos(x).cos, std::cos(x), 2, -7, 7),
    UNARY(tan, 4, -7, 7),
    UNARY(asin, 2, -1, 1),
    UNARY(acos, 2, -1, 1),
    UNARY(atan, 2, -3, 3),
    BINARY(atan2, 2, -2, 2),
    UNARY(sinh, 2, -3, 3),
    UNARY(cosh, 2, -3, 3),
    UNARY(tanh, 2, -2, 2),
    UNARY(asinh, 2, -4, 4),
    UNARY(acosh, 2, 1, 3),
    UNARY(atanh, 2, -1, 1),
    UNARY(erf, 2, -3, 3),
    UNARY(erfc, 2, -2, 6),
    UNARY(floor, exact, -9, 9),
    UNARY(ceil, exact, -9, 9),
    UNARY(trunc, exact, -9, 9),
    UNARY(round, exact, -9, 9),
    UNARY(rint, exact, -9, 9),
    UNARY(nearbyint, exact, -9, 9),
    UNARY(logb, exact, -9, 9),
    UNARY(fabs, exact, -9, 9),
    BINARY(fmod, exact, -9, 9),
    BINARY(remainder, exact, -9, 9),
    BINARY(fdim, rounded_once, -9, 9),
    CUSTOM("copysign", 2, copysign(x, y), std::copysign(x, y), exact, -9, 9),
    CUSTOM("fmin", 2, fmin(x, y), smaller_of(x, y), exact, -9, 9),
    CUSTOM("fmax", 2, fmax(x, y), -smaller_of(-x, -y), exact, -9, 9),
    CUSTOM("ldexp", 2, ldexp(x, convert<i32>(y)), std::ldexp(x, exponent_from(y)), 0.5, -300, 300),
    CUSTOM("scalbn", 2, scalbn(x, convert<i64>(y)), std::scalbn(x, exponent_from(y)), 0.5, -2200, 2200),
    CUSTOM("frexp.fraction", 1, frexp(x).fraction, part_from_frexp(x, false), exact, -9, 9),
    CUSTOM("frexp.exponent", 1, convert(frexp(x).exponent, x.layout()), part_from_frexp(x, true), exact, -9, 9),
    CUSTOM("modf.fraction", 1, modf(x).fraction, fraction_from_modf(x), exact, -9, 9),
    CUSTOM("modf.whole", 1, modf(x).whole, std::trunc(x), exact, -9, 9),
    CUSTOM("isnan", 1, convert(isnan(x), x.layout()), std::isnan(x) ? 1 : 0, exact, -9, 9),
    CUSTOM("isinf", 1, convert(isinf(x), x.layout()), std::isinf(x) ? 1 : 0, exact, -9, 9),
    CUSTOM("isfinite", 1, convert(isfinite(x), x.layout()), std::isfinite(x) ? 1 : 0, exact, -9, 9),
};

#undef CUSTOM
#undef UNARY
#undef BINARY

}  // namespace

std::span<const Function> accurate_functions() { return function_table; }

}  // namespace ptxx::maths_test
