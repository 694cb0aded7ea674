#include <ptxx/dsl.hpp>

#include "support/must_not_compile.hpp"

using namespace ptxx;

MUST_NOT_COMPILE("write 0.1f rather than 0.1", Value<f32> x) { Value y = pow(x, 0.1); }
MUST_NOT_COMPILE("f16 and bf16 have no common type", Value<f16> x, Value<bf16> y) { Value z = hypot(x, y); }
MUST_NOT_COMPILE("this needs scalars", Value<std::array<f32, 2>> x) { Value y = exp(x); }
MUST_NOT_COMPILE("this store would lose bits", Value<f32> x) { Value<f32> y = pow(x, 3); }
MUST_NOT_COMPILE("must be an integer", Value<f32> x) { Value y = ldexp(x, x); }
