// Where C++ fixes an order or a meaning, each body runs on the host's types and the device's, and must agree.
#include "dsl/results.hpp"

namespace ptxx {
namespace {

using Both = std::pair<i32, i32>;

// `body(p, variable)` makes its variables with `variable(initial)`.
template <class Body>
void agrees_with_cpp(const Body& body, Location where = Location::current()) {
  CAPTURE(where.line);
  const std::vector<i32> data{3, 1, 4, 1, 5, 9, 2, 6};
  std::vector<i32> expected = data;
  body(expected.data(), [](auto initial) { return initial; });
  CHECK(after(data, [&](Global<i32> p) { body(p, [](auto initial) { return Var{initial}; }); }) == expected);
}

TEST_CASE("an assignment has the value that it stored") {
  agrees_with_cpp([](auto p, auto variable) {
    auto a = variable(1);
    auto b = variable(2);
    p[0] = p[1] = 0;
    p[2] = a = b = p[5];
    p[3] = (p[4] += 2) * ++p[6];
    p[7] = (a -= 4) + --b;
  });
}

TEST_CASE("the left side of a shift is read before the right side assigns it") {
  agrees_with_cpp([](auto p, auto variable) {
    auto bits = variable(5);
    const auto bump = [&] { return bits += 1; };
    p[0] = bits << bump();
    p[1] = bits >> (bump() - 6);
  });
}

TEST_CASE("swap exchanges elements, variables and pointers") {
  agrees_with_cpp([](auto p, auto variable) {
    using std::swap;
    auto a = variable(7);
    auto b = variable(8);
    auto from = variable(p);
    auto to = variable(p + 4);
    swap(p[p[1]], p[5]);
    swap(a, p[2]);
    swap(a, b);
    swap(from, to);
    *from = a;
    *to = b;
  });
}

TEST_CASE("members in braces are read from left to right") {
  const auto found = results<Both>(4, [](Global<Both> p) {
    Var s = 1;
    const auto bump = [&] { return ++s; };
    p[0] = {s, bump()};
    p[1] = Value<Both>{s, bump()};
    p[2] = Var<Both>{s, bump()};
    p[3] = {get<0>(p[0]), [&] { return get<0>(p[0]) = 9; }()};
  });
  CHECK(found == std::vector<Both>{{9, 2}, {2, 3}, {3, 4}, {1, 9}});
}

TEST_CASE("a copy of a variable's member is a new variable, and a reference is not") {
  const auto found = results<Both>(2, [](Global<Both> p) {
    Var<Both> both{1, 2};
    auto copy = both.get<0>();
    Var other = both.get<0>();
    auto& same = both.get<1>();
    copy += 10;
    other += 20;
    same += 30;
    p[0] = both;
    p[1] = {copy, other};
  });
  CHECK(found == std::vector<Both>{{1, 32}, {11, 21}});
}

TEST_CASE("a host condition skips the right side if either is wrapped") {
  const auto found = results<i32>(3, [](Global<i32> p) {
    Var n = 0;
    for (const bool wanted : {false, true}) {
      if_ (wanted && [&] { return ++n > 0; }) { ++p[0]; }
      if_ (Value{wanted} || ++n > 0) { ++p[1]; }
    }
    p[2] = n;
  });
  CHECK(found == std::vector{1, 2, 2});
}

TEST_CASE("pointers are chosen, shuffled, tested and set to null") {
  const auto body = [](Global<i32> p) {
    const Value lane = convert<i32>(thread_index());
    const Global<i32> own = p + 4 * lane;
    const Global<const i32> table = global_table<i32>(std::array{10, 20, 30});
    Var<Global<const i32>> maybe;
    if_ (lane == 1) { maybe = table; }
    own[0] = select(maybe && *maybe == 10, 1, 2 * !maybe);
    own[1] = *select(lane == 0, table + 1, [&] { return table + own[0] + 1; });
    shuffle_xor(own, 1, {.lanes = 3})[2] = lane + 7;
    maybe = select(own[0] == 2, own, nullptr);
    while_ (maybe) {
      own[3] = 5;
      maybe = nullptr;
    }
  };
  CHECK(results<i32>(8, body, 2) == std::vector{2, 20, 8, 5, 1, 30, 7, 0});
}

TEST_CASE("a device function can give a pointer, and a vote takes any condition") {
  const auto larger = device_function("larger", [](Global<u32> a, Global<u32> b) {
    if_ (*a > *b) { return_(a); }
    return b;
  });
  const auto body = [&](Global<u32> p) {
    *larger(p, p + 1) += ballot(p[2] & 2, 1);
    *larger(p + 2, p + 3) += sync_block_count(p[0] & 8) + 10;
  };
  CHECK(after<u32>({5, 3, 2, 4}, body) == std::vector<u32>{6, 3, 2, 14});
}

TEST_CASE("no function needs a constexpr local to be captured") {
  constexpr f32 half = 0.5F;
  constexpr u32 four = 4;
  const auto found = after<f32>({3, 0, 0, 0}, [](Global<f32> p) {
    p[1] = fma(p[0], half, half) + clamp(p[0], -half, half) + fmin(p[0], half) + lerp(p[0], half, half);
    p[2] = rotl(convert<u32>(four), four) + bit_field_insert(four, thread_index() + 1, four, four);
    if_ (four) { p[3] = Value<std::array<f32, 2>>{half, four}[1]; }
  });
  CHECK(found == std::vector<f32>{3, 4.75F, 84, 4});
}

}  // namespace
}  // namespace ptxx
