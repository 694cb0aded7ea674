#include "dsl/results.hpp"
#include "support/assembler.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace ptxx {
namespace {

struct Interval {
  i8 low;
  f64 high;
};

const DeviceFunction<Value<u32>(Value<u32>)> fibonacci{"fibonacci", [](Value<u32> n) -> Value<u32> {
                                                         if_ (n < 2) { return_(n); }
                                                         assert_(n < 11, "too deep");
                                                         const Value before = fibonacci(n - 1);
                                                         return before + fibonacci(n - 2);
                                                       }};

TEST_CASE("a marked function is traced once, and may return early") {
  const auto steps = device_function("steps", [](Var<u32> n, Global<u32> visits) {
    for (Value count : range(1000U)) {
      if_ (n == 1) { return_(count); }
      atomic_add(visits, 1);
      n = select(n % 2 == 0, n / 2, 3 * n + 1);
    }
    return Value{0U};
  });
  const auto body = [&](Global<u32> out) {
    out[1] = steps(6, out);
    out[2] = steps(27, out);
  };
  CHECK(results<u32>(3, body) == std::vector<u32>{119, 8, 111});
  const std::string ptx = ptx_of([&] { body(pointer_parameter(Scalar::u32)); });
  CHECK(occurrences(ptx, ".func") == 1);
  CHECK(occurrences(ptx, "call ") == 2);
}

TEST_CASE("functions take and give every kind of value") {
  const auto widen = device_function("widen", [](Value<Interval> interval, Value<f16> by, Value<bool> up) {
    return make<Interval>(convert<i8>(interval[&Interval::low] - 1), interval[&Interval::high] + select(up, by, -by));
  });
  const auto note = device_function("note", [](Shared<f64> to, Value<f64> number) {
    if_ (number < 0.0) { return_(); }
    *to += number;
  });
  CHECK(results<f64>(2, [&](Global<f64> out) {
          const auto [low, high] = widen(Interval{-3, 1.5}, f16{0.25}, true);
          const Shared<f64> sum = shared<f64>(1);
          *sum = 0.0;
          note(sum, high);
          note(sum, low);
          out[0] = low;
          out[1] = *sum;
        }) == std::vector{-4.0, 1.75});
}

TEST_CASE("a function may call itself, and record errors") {
  const auto at = [](u32 first) {
    return results<u32>(3, [&](Global<u32> out) { out[thread_index()] = fibonacci(first + thread_index()); }, 3);
  };
  CHECK(at(8) == std::vector<u32>{21, 34, 55});
  CHECK_THROWS_MATCHES(at(9), Error, is_error(ErrorKind::data, "calls_test.cpp:", "assertion failed: too deep").at(2));
}

TEST_CASE("the kernels of one module share its variables with each other and the host") {
  const auto twice = device_function("twice", [](Value<i32> x) { return x * 2; });
  const auto add =
      kernel("add", [&] { atomic_add(global_variable<i32>("total"), twice(constant_variable<i32>("steps", 2)[1])); });
  const auto negate = kernel("negate", [&] {
    const Global<i32> total = global_variable<i32>("total");
    *total = -twice(*total);
  });
  const Module module = test_device().load_ptx(module_ptx({add, negate}, sm_75));
  test_stream().upload(std::vector{1, 5}, module.global<i32>("steps"));
  test_stream().launch(module.kernel<void()>("add"), {.grid = 2, .block = 3});
  test_stream().launch(module.kernel<void()>("negate"), {.grid = 1, .block = 1});
  CHECK(test_stream().download(module.global<i32>("total")) == std::vector{-120});
  module.unload();
  CHECK_THROWS_MATCHES(module_ptx({add, add}, sm_90), Error, is_error(ErrorKind::configuration, "'add'"));
}

TEST_CASE("inline PTX takes and gives typed registers") {
  const auto words = after<u32>({0xf0f0, 0xff00, 0, 0, 0}, [](Global<u32> p) {
    p[2] = inline_ptx<u32>("lop3.b32 %0, %1, %2, %3, 0x96;", p[0], p[1], 1);
    const auto [low, odd] =
        inline_ptx<std::pair<i16, bool>>("{ .reg .b16 t; mov.b32 {%0, t}, %2; setp.eq.b16 %1, t, %3; }", p[0], u16{0});
    p[3] = convert<u32>(low + odd);
    // The same label twice.
    for (int copy = 0; copy < 2; ++copy) {
      inline_ptx(
          ".reg .pred more; .reg .u32 n; mov.u32 n, %1; again: red.global.add.u32 [%0], n;"
          "sub.u32 n, n, 1; setp.ne.u32 more, n, 0; @more bra again;",
          p + 4, 3);
    }
  });
  CHECK(words == std::vector<u32>{0xf0f0, 0xff00, 0x0ff1, 0xfffff0f1, 12});
}

TEST_CASE("inline PTX may use instructions that ptxx does not know") {
  check_assembles(ptx_of(
      [] {
        const Global<u32> out{pointer_parameter(Scalar::u32)};
        *out = inline_ptx<u32>("vabsdiff.u32.u32.u32 %0, %1.b1, %2;", *out, 7);
      },
      sm_75));
}

// What the body's kernel writes to standard output.
template <class Body>
std::string printed_by(const Body& body) {
  const CapturedOutput output;
  results<u32>(1, body);
  return output.text();
}

TEST_CASE("print formats every type") {
  CHECK(printed_by([](Global<u32> zero) {
          const Value n = *zero;
          print("{} {} {} {} {}|", convert<i8>(n - 5), n - u64{1}, n + 0.1F, n == 0, f16{1.5});
          print("{:#06x} {:<4}|{:8.3f} {:x} {:c}|", n + 255, n, 3.14159, i8{-1}, 'A');
          print("{} {} {:3}\n", Interval{1, 2.5}, f16x2{f16{1}, f16{2}}, "ab");
        }) == "-5 18446744073709551615 0.1 true 1.5|0x00ff 0   |   3.142 ff A|{1, 2.5} {1, 2}  ab\n");
}

TEST_CASE("texts with quotes, line ends, percent signs and other alphabets stay text") {
  const std::string text = "100%s \"é\"\n*/ \\ }; ret; // ptxx: cooperative";
  CHECK(printed_by([&](Global<u32> /*unused*/) {
          comment(text);
          print("%d{{{}}}", text);
        }) == "%d{" + text + "}");
  CHECK_THROWS_MATCHES(results<u32>(1, [&](Global<u32> zero) { assert_(*zero, text); }), Error,
                       is_error(ErrorKind::data, text));
}

TEST_CASE("a comment does not change the size of an array") {
  CHECK(results<u32>(1, [](Global<u32> out) {
          comment("scoped shared array, bytes: 4");
          const Shared<u32> array = shared<u32>(8);
          array[*out + 7] = 5;
          *out = array[*out + 7];
        }) == std::vector<u32>{5});
  CHECK(occurrences(ptx_of([] { comment("scoped shared array, bytes: 4"); }), "// \"scoped") == 1);
}

}  // namespace
}  // namespace ptxx
