// The bodies of the maths functions, which are compiled into the library.
#pragma once

#include <ptxx/dsl/maths/operands.hpp>

namespace ptxx::detail::maths {

using UnaryBody = Real(Real);
using BinaryBody = Real(Real, Real);

UnaryBody sqrt, rsqrt, cbrt, exp, exp2, exp10, expm1, log, log2, log10, log1p;
UnaryBody sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc;
UnaryBody floor, ceil, trunc, round, rint, logb, fractional_part, normalised_fraction;
BinaryBody hypot, pow, atan2, fmod, remainder, fmin, fmax, fdim;

UnaryBody fast_sqrt, fast_rsqrt, fast_reciprocal, fast_exp, fast_exp2, fast_exp10, fast_log, fast_log2, fast_log10;
UnaryBody fast_sin, fast_cos, fast_tan, fast_tanh;
BinaryBody fast_divide, fast_pow;

// These work on the bits of the operands' own type, or have operands or results of other kinds.
Handle magnitude(Handle x);
Handle with_sign_of(Handle x, Handle y);
Handle next_after(Handle from, Handle toward);
Handle times_power_of_two(Handle x, Handle exponent);
Handle interpolated(Handle a, Handle b, Handle t);
Handle exponent_of(Handle x);
Handle fraction_exponent(Handle x);
Handle is_nan(Handle x);
Handle is_infinite(Handle x);
Handle is_finite(Handle x);
Handle is_normal(Handle x);
Handle has_sign_bit(Handle x);
std::pair<Handle, Handle> sine_and_cosine(Handle x);

}  // namespace ptxx::detail::maths
