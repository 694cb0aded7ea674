#include "dsl/results.hpp"
#include "support/errors.hpp"

#include <fmt/core.h>

#include <complex>

namespace ptxx {
namespace {

struct alignas(8) Point {
  i32 x;
  i32 y;

  friend bool operator==(Point, Point) = default;
};

struct Body {
  Point at;
  u8 kind;
  i16 cell[3];  // NOLINT(*-avoid-c-arrays): users' structs have them
  f64 mass;

  friend bool operator==(const Body&, const Body&) = default;
};

struct Node {
  const Node* next;
  i32* payload;
};

struct Flags {
  u32 low : 3;
  u32 high : 9;
};

struct [[gnu::packed]] Packed {
  u8 tag;
  u32 number;
};

struct Tagged : Point {
  u16 tag;
};

struct Hidden : Point {
  u16 tag;
};

}  // namespace

template <>
struct Describe<Tagged> {
  static Layout layout() { return layout_of_members<Tagged>(&Tagged::x, &Tagged::y, &Tagged::tag); }
};

namespace {

TEST_CASE("a struct's members are found without help") {
  CHECK(layout_of<Point>().name() == "{i32, i32}");
  CHECK(layout_of<Point>().alignment() == 8);
  CHECK(layout_of<Body>().name() == "{{i32, i32}, u8, {i16, i16, i16}, f64}");
  CHECK(layout_of<Body>().members()[2].offset == offsetof(Body, cell));
  CHECK(layout_of<Node>().name() == "{u64, u64}");
  CHECK(layout_of<std::tuple<u8, f64>>().name() == "{u8, f64}");
  CHECK(layout_of<Tagged>().name() == "{i32, i32, u16}");
}

TEST_CASE("a tuple's layout depends only on its members, whatever was asked for before") {
  std::vector<std::string> found;
  std::vector<std::string> expected;
  for (u32 number = 0; number < 2 * 13 * 13; ++number) {
    const std::array<Layout, 2> members{static_cast<Scalar>(number % 13), static_cast<Scalar>(number / 13 % 13)};
    found.emplace_back(Layout::tuple(members).name());
    expected.push_back(fmt::format("{{{}, {}}}", members[0].name(), members[1].name()));
  }
  CHECK(found == expected);
}

TEST_CASE("a struct whose members cannot be used is still moved whole") {
  CHECK(layout_of<Flags>() == Layout::opaque(sizeof(Flags), alignof(Flags)));
  CHECK(layout_of<Packed>() == Layout::opaque(5, 1));
  CHECK(layout_of<Hidden>() == Layout::opaque(sizeof(Hidden), alignof(Hidden)));

  using Complex = std::complex<f32>;
  CHECK(after<Complex>({{1, 2}, {3, 4}}, [](Global<Complex> p) { p[0] = p[1]; })[0] == Complex{3, 4});
  const auto member = [] { Global<Packed>{pointer_parameter(layout_of<Packed>())}[0][&Packed::number] = 1; };
  CHECK_THROWS_MATCHES(ptx_of(member), Error, is_error(ErrorKind::trace, "only be moved whole"));
}

TEST_CASE("members are read and written by name in values, variables and memory") {
  const Body first{{1, 2}, 3, {4, -5, 6}, 7.5};
  const auto bodies = after<Body>({first, {}, {}}, [](Global<Body> p) {
    const Value body = p[0];
    Var copy = body;
    copy[&Body::at][&Point::y] += body[&Body::cell][1];
    copy[&Body::cell][2] = body[&Body::kind];
    get<3>(copy) = -get<3>(body);
    p[1] = copy;
    p[2][&Body::at] = {body[&Body::kind], 9};
    p[2][&Body::cell][thread_index() + 1] = p[0][&Body::cell][0];
    ++p[2][&Body::kind];
    atomic_add(&p[2][&Body::mass], 0.25);
  });
  CHECK(bodies == std::vector<Body>{first, {{1, -3}, 3, {4, -5, 3}, -7.5}, {{3, 9}, 1, {0, 4, 0}, 0.25}});
}

TEST_CASE("structured bindings copy and refer as in C++") {
  const auto points = after<Point>({{1, 2}, {}, {}, {}}, [](Global<Point> p) {
    auto [x, y] = p[0];
    p[0] = {y, x};
    Var<Point> point{x, y};
    auto& [left, top] = point;
    auto [own_left, own_top] = point;
    left += 10;
    own_top = 0;
    p[1] = point;
    p[2] = make<Point>(own_left, own_top);
    point = {top, 7};
    const auto [chosen_x, chosen_y] = Value{select(x < y, point, Point{5, 6})};
    p[3] = Value<Point>{chosen_x, chosen_y};
  });
  CHECK(points == std::vector<Point>{{2, 1}, {11, 2}, {1, 0}, {2, 7}});
}

TEST_CASE("tuples and pairs are elements, whichever way their members lie") {
  using Tuple = std::tuple<u32, u32, u8>;
  CHECK(after<Tuple>({{1, 2, 3}, {}}, [](Global<Tuple> p) {
          const auto [a, b, c] = Value{p[0]};
          p[1] = tuple_of(a + 10, b, c);
          p[0] = tuple_of(AnyValue{b}, a, c);
        }) == std::vector<Tuple>{{2, 1, 3}, {11, 2, 3}});

  using Words = std::tuple<u32, u32>;
  CHECK(after<Words>({{1, 2}}, [](Global<Words> p) { p[0] = {get<0>(Value{p[0]}) * 5, 3}; })[0] == Words{5, 3});
}

TEST_CASE("a struct is a parameter, and its pointers point to global memory") {
  const Buffer<i32> numbers = test_stream().upload(std::vector{1, 20, 300});
  const Buffer<Node> nodes = test_stream().allocate<Node>(2);
  const auto link = kernel("link", [](Global<Node> list, Global<i32> payloads) {
    list[0] = {list + 1, payloads + 1};
    list[1] = {nullptr, payloads + 2};
  });
  const auto total = kernel("total", [](Value<Node> head, Value<std::pair<u8, i32>> extra) {
    Var sum = get<0>(extra) + extra[&std::pair<u8, i32>::second];
    Var node = head[&Node::next];
    while_ (node != nullptr) {
      const auto [next, payload] = Value{*node};
      sum += *payload;
      node = node[0][&Node::next];
    }
    head[&Node::payload][0] += sum;
  });
  test_stream().launch(link, {.grid = 1, .block = 1}, nodes, numbers);
  test_stream().launch(total, {.grid = 1, .block = 1}, Node{nodes.data(), numbers.data()}, std::pair<u8, i32>{7, 4000});
  CHECK(test_stream().download(numbers) == std::vector{4328, 20, 300});
}

TEST_CASE("a small aligned struct is exchanged atomically and shuffled") {
  const auto points = after<Point>(
      {{1, 2}, {}, {}},
      [](Global<Point> p) {
        const Value neighbour = shuffle_xor(make<Point>(convert<i32>(thread_index()), 8), 1);
        if_ (thread_index() == 0) {
          p[1] = atomic_cas(p, Point{1, 2}, neighbour);
          p[2] = atomic_exchange(p, {3, 4});
        }
      },
      32);
  CHECK(points == std::vector<Point>{{3, 4}, {1, 2}, {1, 8}});
}

TEST_CASE("bytes that are only moved are not unpacked") {
  const std::string ptx = ptx_of([] {
    const Global<u8> bytes{pointer_parameter(Scalar::u8)};
    store(bytes + 16, load<16>(bytes));
  });
  CHECK(occurrences(ptx, "prmt") == 0);
  CHECK(occurrences(ptx, ".v4.u32") == 2);
}

}  // namespace
}  // namespace ptxx
