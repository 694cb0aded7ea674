// The special function unit's approximations. It has none that is of use for `f64`.
#include <numbers>

#include "maths/real.hpp"

namespace ptxx::detail::maths {

using std::numbers::ln10;
using std::numbers::ln2;

Real fast_sqrt(Real x) { return x.is_single() ? approximate(Opcode::sqrt, x) : sqrt(x); }
Real fast_rsqrt(Real x) { return x.is_single() ? approximate(Opcode::rsqrt, x) : rsqrt(x); }
Real fast_reciprocal(Real x) { return x.is_single() ? approximate(Opcode::rcp, x) : reciprocal(x); }
Real fast_divide(Real x, Real y) { return x.is_single() ? x * fast_reciprocal(y) : x / y; }

Real fast_exp2(Real x) { return x.is_single() ? approximate(Opcode::ex2, x) : exp2(x); }
Real fast_exp(Real x) { return x.is_single() ? fast_exp2(x * (1 / ln2)) : exp(x); }
Real fast_exp10(Real x) { return x.is_single() ? fast_exp2(x * (ln10 / ln2)) : exp10(x); }
Real fast_log2(Real x) { return x.is_single() ? approximate(Opcode::lg2, x) : log2(x); }
Real fast_log(Real x) { return x.is_single() ? fast_log2(x) * ln2 : log(x); }
Real fast_log10(Real x) { return x.is_single() ? fast_log2(x) * (ln2 / ln10) : log10(x); }
Real fast_pow(Real x, Real y) { return x.is_single() ? fast_exp2(y * fast_log2(x)) : pow(x, y); }

Real fast_sin(Real x) { return x.is_single() ? approximate(Opcode::sin, x) : sin(x); }
Real fast_cos(Real x) { return x.is_single() ? approximate(Opcode::cos, x) : cos(x); }
Real fast_tan(Real x) { return x.is_single() ? fast_divide(fast_sin(x), fast_cos(x)) : tan(x); }
Real fast_tanh(Real x) { return x.is_single() ? instruction(Opcode::tanh, {Modifier::approx}, {x}) : tanh(x); }

}  // namespace ptxx::detail::maths
