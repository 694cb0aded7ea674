#include <ptxx/dsl.hpp>

#include "support/must_not_compile.hpp"

using namespace ptxx;

struct Point {
  f32 x;
  f32 y;
};

struct Size {
  f32 width;
  f32 height;
};

Value<bool> helper(Global<f32> in);

// The type rules. Each refusal is reported once in a file, so each has one case.

MUST_NOT_COMPILE("write convert<T>(x)", Global<i32> out, Value<f32> x) { out[0] = x; }

MUST_NOT_COMPILE("write `Value x = ...`", Global<i16> in) {
  const auto take = [&] {
    auto old = in[0];
    in[0] = 0;
    return old;
  };
  in[1] = take();
}

MUST_NOT_COMPILE("write 0.1f rather than 0.1", Value<f32> x) { Value y = x * 0.1; }

MUST_NOT_COMPILE("a possibly negative value is compared", Value<i32> i, Value<u32> n) { Value y = i < n; }

MUST_NOT_COMPILE("this store would lose bits", Var<u32> narrow, Value<u64> wide) { narrow += wide; }

MUST_NOT_COMPILE("bitwise operators need integers", Value<f32> x) { Value y = x % 2; }

MUST_NOT_COMPILE("f16 and bf16 have no common type", Value<f16> a, Value<bf16> b) { Value y = a + b; }

MUST_NOT_COMPILE("a pair has only arithmetic with its own type", Value<f16x2> a, Value<f16> b) { Value y = a * b; }

MUST_NOT_COMPILE("this needs scalars, not aggregates", Value<Point> a) { Value y = a + a; }

MUST_NOT_COMPILE("aggregates do not convert", Global<Size> out, Value<Point> a) { out[0] = a; }

MUST_NOT_COMPILE("bit_cast needs types of one size", Value<f32> x) { Value y = bit_cast<u64>(x); }

MUST_NOT_COMPILE("an index must be an integer", Global<f32> in, Value<f32> x) { Value y = in[x]; }

MUST_NOT_COMPILE("there is no 128-bit type", Value<u64> x) { Value y = mul_wide(x, x); }

MUST_NOT_COMPILE("pack_halves needs two f16", Value<f32> x) { Value y = pack_halves(x, x); }

MUST_NOT_COMPILE("this needs an f16x2 or a bf16x2", Value<f16> x) { Value y = low_half(x); }

// What would be read late.

MUST_NOT_COMPILE("write `Value x = ...`", Global<f32> in) {
  auto x = in[0];
  in[0] = 0.0F;
  in[1] = x;
}

MUST_NOT_COMPILE("write `Value x = ...`", Var<i32> count) {
  auto next = count + 1;
  count = 0;
  Value doubled = next * 2;
}

MUST_NOT_COMPILE("write `Value x = ...`", Global<u8> out) {
  auto&& element = out[0];
  element = 1;
}

MUST_NOT_COMPILE("write `Value x = ...`", Var<Point> point) {
  auto x = point[&Point::x];
  Value y = x;
}

MUST_NOT_COMPILE("wrap the right side in [&]", Global<f32> in, bool wanted) { Value y = wanted && helper(in); }

MUST_NOT_COMPILE("wrap the right side in [&]", Var<i32> n, bool wanted) { Value y = wanted && ++n > 0; }

MUST_NOT_COMPILE("wrap the right side in [&]", Var<u32> n, bool done) { Value y = done || (n += 2); }

MUST_NOT_COMPILE("wrap the right side in [&]", Global<i32> p, Var<i32> n, bool wanted) { Value y = wanted && p[n++]; }

MUST_NOT_COMPILE("wrap the right side in [&]", Var<Global<i64>> p, bool wanted) { Value y = wanted && *p++; }

MUST_NOT_COMPILE("wrap the right side in [&]", Global<u32> p, bool wanted) { Value y = wanted && p[atomic_add(p, 1)]; }

// The host and the device.

MUST_NOT_COMPILE("only a Global can be null") { Shared<i32> p = nullptr; }

MUST_NOT_COMPILE("pointers to one type in one space", Value<bool> c, Global<i32> p, Shared<i32> q) { select(c, p, q); }

MUST_NOT_COMPILE("write if_, while_ or select", Value<i32> x) {
  if (x > 0) { exit_(); }
}

MUST_NOT_COMPILE("a cast would bring a device value to the host", Value<i32> x) { Value y = static_cast<f32>(x); }

MUST_NOT_COMPILE("write if_, while_ or select", Global<i32> p) {
  if (p) { exit_(); }
}

// What cannot be assigned.

MUST_NOT_COMPILE("a Value cannot be assigned; declare it as Var", Value<i32> x) { x = 1; }

MUST_NOT_COMPILE("a Value cannot be assigned; declare it as Var", Value<u32> x) { x += 1; }

MUST_NOT_COMPILE("a Value needs its value at once") { Value<i64> later; }

MUST_NOT_COMPILE("a pointer needs its value at once") { Global<u16> later; }

MUST_NOT_COMPILE("a pointer cannot be assigned; declare it as Var", Global<i32> p) { p = p + 1; }

MUST_NOT_COMPILE("this pointer cannot move", Global<i32> p) { p += 1; }

MUST_NOT_COMPILE("this pointer cannot move", Global<f32> p) { *p++ = 1; }

MUST_NOT_COMPILE("capture it by reference", Var<i32> count) {
  [=] { count = 1; }();
}

MUST_NOT_COMPILE("capture it by reference", Var<u32> count) {
  [=] { ++count; }();
}

MUST_NOT_COMPILE("this memory is read-only", Global<const f32> in) { in[0] = 1.0F; }

MUST_NOT_COMPILE("this memory is read-only", Constant<Point> table) { table[0][&Point::x] = 1.0F; }

MUST_NOT_COMPILE("this memory is read-only", Global<const i32> in) { atomic_add(in, 1); }

// Aggregates.

MUST_NOT_COMPILE("needs a host index", Var<std::array<i32, 4>> array, Value<u32> i) { array[i] = 0; }

MUST_NOT_COMPILE("give one value for each member", Value<f32> x) { Value point = make<Point>(x); }

MUST_NOT_COMPILE("no member with that number", Value<Point> point) { Value z = get<2>(point); }

MUST_NOT_COMPILE("device values are scalars, or arrays", Value<std::string> text) {}

// Kernels and functions.

MUST_NOT_COMPILE("need their types spelled out") {
  kernel("generic", [](auto x) {});
}

MUST_NOT_COMPILE("parameters must be Value<T>, Var<T> or Global<T>") {
  kernel("plain", [](const f32* in) {});
}

MUST_NOT_COMPILE("a kernel returns nothing") {
  kernel("giving", [](Value<i32> x) { return x; });
}

MUST_NOT_COMPILE("must be Value<T>, Var<T> or typed pointers") {
  device_function("plain", [](int x) {});
}

MUST_NOT_COMPILE("cannot assign its caller's Var") {
  device_function("bump", [](Var<i32>& x) { ++x; });
}
