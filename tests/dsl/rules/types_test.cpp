// What the typed skin adds to the dynamic form, which the random programs cover.
#include "dsl/results.hpp"

#include <algorithm>
#include <thread>

namespace ptxx {
namespace {

template <class A, class B>
constexpr bool has_cpp_types = requires(Value<A> a, Var<B> b, A host_a, B host_b) {
  requires std::same_as<ValueType<decltype(a + b)>, decltype(host_a + host_b)>;
  requires std::same_as<ValueType<decltype(host_a * b)>, decltype(host_a * host_b)>;
  requires std::same_as<ValueType<decltype(-b)>, decltype(-host_b)>;
  requires std::same_as<ValueType<decltype(select(true, a, b))>, std::common_type_t<A, B>>;
};

TEST_CASE("result types are C++'s") {
  STATIC_CHECK(has_cpp_types<bool, bool>);
  STATIC_CHECK(has_cpp_types<u8, u8>);
  STATIC_CHECK(has_cpp_types<i8, u32>);
  STATIC_CHECK(has_cpp_types<u32, i64>);
  STATIC_CHECK(has_cpp_types<u64, i16>);
  STATIC_CHECK(has_cpp_types<i64, f32>);
  STATIC_CHECK(has_cpp_types<f32, f64>);
  STATIC_CHECK(std::same_as<ValueType<decltype(1ULL << lane_index())>, u64>);
  STATIC_CHECK(std::same_as<ValueType<decltype(lane_index() << 1ULL)>, u32>);
}

TEST_CASE("any spelling of a scalar will do, and promoted operands may be stored back") {
  enum class Colour : u8 { red = 1, green };
  CHECK(after<char>({'a', 100, 0, 0}, [](Global<char> p) {
          p[0] = p[0] + 1;
          p[1] *= 2;
          p[2] = Value{std::byte{7}} ^ Value { Colour::green };
          p[3] = convert<char>(Value{1LL} << 6);
        }) == std::vector<char>{'b', static_cast<char>(200), 5, 64});
}

TEST_CASE("a lambda need not capture a constexpr local") {
  constexpr int four = 4;
  CHECK(results<i32>(5, [](Global<i32> out) {
          Var sum = four;
          for (Value i : range(four)) { sum += four * i + min(i, four); }
          for (Value i : range(-four, four, four)) { sum -= select(i < 0, four, i - four); }
          for (Value i : grid_stride(four)) { (out + i)[0] = four; }
          sum *= four;
          out[four] = sum + Value{four};
        }) == std::vector{4, 4, 4, 4, 140});
}

TEST_CASE("assignments happen in C++'s order, and copying a Var makes a new one") {
  const auto found = after<i32>({1, 2, 0, 0, 0}, [](Global<i32> p) {
    Var i = 2;
    Var copy = i;
    p[i++] = 7;
    const Value before = p[0];
    p[0] = p[1];
    p[1] = before;
    copy = copy * 10 + i;
    p[i] = copy;
    p[p[0] + 2] += (i += 5) * 2;
  });
  CHECK(found == std::vector{2, 1, 7, 23, 16});
}

TEST_CASE("the remaining integer functions") {
  const auto found = after<u64>({0x80ff7f01, 0x12345678, 0, 0, 0, 0, 0, 0, 0, 0, 0}, [](Global<u64> p) {
    const Value a = convert<u32>(p[0]);
    const Value b = convert<u32>(p[1]);
    Var out = p + 2;
    *out++ = funnel_shift_left(a, b, 40);
    *out++ = funnel_shift_right(a, b, 8);
    *out++ = bit_field_extract(b, 4, 12);
    *out++ = bit_field_extract(convert<i32>(a), 20, 4);
    *out++ = bit_field_insert(p[1], a, 28, 12);
    *out++ = mul_wide(a, b);
    *out++ = dot_bytes(convert<i32>(a), b, 1000);
    *out++ = byte_permute(a, b, 0xb450);
    *out++ = clamp(convert<i32>(a), -5, 5);
  });
  CHECK(found == std::vector<u64>{0x80ff7f01, 0x12345678, 0x34567880, 0x7880ff7f, 0x567, ~u64{0}, 0xf012345678,
                                  u64{0x80ff7f01} * 0x12345678, 1000 + 0x78 + 127 * 0x56 - 0x34 - 128 * 0x12,
                                  0xff785601, ~u64{4}});
}

TEST_CASE("loops that end at their type's limit end") {
  const auto counts = [](Global<u32> out) {
    const auto count = [&](int place, const auto& indices) {
      for ([[maybe_unused]] Value i : indices) { ++out[place]; }
    };
    count(0, range(~0U - 10, ~0U, 4));
    count(1, range(INT64_MAX - 2, INT64_MAX, INT64_MAX));
    count(2, range(INT32_MIN + 7, INT32_MIN, -3));
    count(3, range(5U, 0U, -2));
    count(4, grid_stride(u8{255}));
  };
  CHECK(results<u32>(5, counts) == std::vector<u32>{3, 1, 3, 3, 255});
}

TEST_CASE("chained pure expressions stay as long as they are written") {
  const std::string ptx = ptx_of([] {
    const auto square_four_times = [](auto x) {
      auto a = x * x;
      auto b = a * a;
      auto c = b * b;
      return c * c;
    };
    const Global<f32> p{pointer_parameter(Scalar::f32)};
    *p = square_four_times(square_four_times(square_four_times(square_four_times(square_four_times(Value{*p})))));
  });
  CHECK(occurrences(ptx, "mul.rn.f32") == 20);
}

TEST_CASE("a compound assignment computes its address once") {
  CHECK(occurrences(ptx_of([] { pointer_parameter(Scalar::f32)[thread_index()] *= 2.0F; }), "mul.wide") == 1);
}

TEST_CASE("halves are widened from their word, and packed into one, without being taken apart") {
  const auto swap_larger = [](Global<bf16> p) {
    const Global<bf16x2> pairs = p.as<bf16x2>();
    const Value larger = bit_cast<std::array<bf16, 2>>(fmaximum(pairs[0], pairs[1]));
    store(p, Items{convert<bf16>(convert<f32>(larger[1]) + 1.0F), convert<bf16>(convert<f32>(larger[0]) + 1.0F)});
  };
  const std::string ptx = kernel("k", swap_larger).ptx(sm_90);
  CHECK(occurrences(ptx, "prmt") == 0);
  CHECK(occurrences(ptx, "max.NaN.bf16x2") == 1);
  const std::vector<bf16> result = after<bf16>({bf16{-3}, bf16{8}, bf16{-2}, bf16{5}}, swap_larger);
  CHECK((result[0] == 9 && result[1] == -1));
}

TEST_CASE("the text is readable, and the same from every compiler and thread") {
  const auto body = [](Global<const f32> in, Value<u32> n, Global<f32> total) {
    Var sum = 0.0F;
    for (Value i : range(n)) {
      const Value x = in[i + 1];
      if_ (x < 0.0F) { break_(); }
      if_ (false) { sum = 1.0F; }
      sum += x * x + (x - 1.0F) * 2.0F;
    }
    comment("once");
    atomic_add(total, sum);
  };
  std::string ptx;
  std::thread{[&] { ptx = kernel("sum", {.line_info = false}, body).ptx(sm_75); }}.join();
  CHECK(ptx.substr(ptx.find("\n  mov.f32")) == R"(
  mov.f32                 %f0, 0f00000000;
  mov.u32                 %r1, 0;
  setp.lt.u32             %p0, 0, %r0;
  @!%p0 bra               $for_0_end;
$for_0:
    mul.wide.u32            %rd4, %r1, 4;
    add.s64                 %rd5, %rd1, %rd4;
    ld.global.f32           %f1, [%rd5+4];
    setp.lt.f32             %p1, %f1, 0f00000000;
    @%p1 bra                $for_0_end;
    mul.rn.f32              %f2, %f1, %f1;
    sub.rn.f32              %f3, %f1, 0f3F800000;
    mul.rn.f32              %f4, %f3, 0f40000000;
    add.rn.f32              %f5, %f2, %f4;
    add.rn.f32              %f0, %f0, %f5;
    add.s32                 %r1, %r1, 1;
    setp.lt.u32             %p2, %r1, %r0;
    @%p2 bra                $for_0;
$for_0_end:
  // once
  red.relaxed.gpu.global.add.f32 [%rd3], %f0;
  ret;
}
)");
}

TEST_CASE("a loop ends in its test if that touches only registers") {
  const std::string ptx = ptx_of([] {
    const Global<u32> p{pointer_parameter(Scalar::u32)};
    Var n = *p;
    while_ (n > 1) { n >>= 1; }
    while_ (atomic_load(p) != n) { nanosleep(8); }
  });
  CHECK(occurrences(ptx, R"(
  setp.gt.u32             %p0, %r0, 1;
  @!%p0 bra               $while_0_end;
$while_0:
    shr.u32                 %r0, %r0, 1;
    setp.gt.u32             %p0, %r0, 1;
    @%p0 bra                $while_0;
$while_0_end:
)") == 1);
  CHECK(occurrences(ptx, "ld.relaxed") == 1);
}

TEST_CASE("identities differ exactly where the code does") {
  const auto step = [](u32 by) { return device_function("step", [by](Value<u32> x) { return x + by; }); };
  const auto identities = [&] {
    std::vector<KernelIdentity> all;
    const auto add = [&](auto body) {
      for (const u32 number : {1U, 2U}) {
        all.push_back(trace_identity(sm_90, [&] { keep(body(Value<u32>{parameter(Scalar::u32)}, number)); }));
      }
    };
    add([](Value<u32> x, u32 number) { return x * 3 + number; });
    add([](Value<u32> x, u32 number) { return number == 1 ? Value{x / 3} : Value{x % 3}; });
    add([](Value<u32> x, u32 number) { return number == 1 ? Value{x - 7} : Value{7 - x}; });
    add([](Value<u32> x, u32 number) { return convert(x, number == 1 ? Scalar::i32 : Scalar::u32) >> 1; });
    add([](Value<u32> x, u32 number) { return number == 1 ? Value{sin(x)} : Value{cos(x)}; });
    add([](Value<u32> x, u32 number) { return pow(x, number); });
    add([](Value<u32> x, u32 number) { return Items{x, parameter(Scalar::u32)}[number - 1]; });
    add([](Value<u32> x, u32 number) { return Value{constant({number, 0U})[x]}; });
    add([&](Value<u32> x, u32 number) { return step(number)(x); });
    add([](Value<u32> x, u32 number) { return inline_ptx<u32>(number == 1 ? "foo %0, %1;" : "baz %0, %1;", x); });
    add([](Value<u32> x, u32 number) { return Value{local<u32>(number)[x]}; });
    add([](Value<u32> x, u32 number) { return Value{global_variable<u32>(number == 1 ? "a" : "b")[x]}; });
    add([](Value<u32> x, u32 number) { return print(number == 1 ? "{}" : "{:x}", x), x; });
    add([](Value<u32> x, u32 number) { return assert_(x, number == 1 ? "a" : "b"), x; });
    return all;
  };
  const std::vector<KernelIdentity> all = identities();
  CHECK(identities() == all);
  for (const KernelIdentity identity : all) { CHECK(std::count(all.begin(), all.end(), identity) == 1); }
}

}  // namespace
}  // namespace ptxx
