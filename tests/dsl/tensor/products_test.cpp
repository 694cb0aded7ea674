// Products on the device against products on the host. The numbers are small integers, so all sums are exact.
#include "dsl/results.hpp"
#include "support/assembler.hpp"
#include "support/inputs.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace ptxx {
namespace {

template <class T>
T encoded(f32 number) {
  if constexpr (std::same_as<T, e4m3>) {
    return {static_cast<u8>((number < 0 ? 0x80 : 0) | f16{std::abs(number) / 256}.bits >> 7)};
  } else if constexpr (std::same_as<T, e5m2>) {
    return {static_cast<u8>(f16{number}.bits >> 8)};
  } else if constexpr (std::same_as<T, tf32>) {
    // The last bits must be ignored.
    return {number * (1 + 0x1p-12F)};
  } else {
    return static_cast<T>(number);
  }
}

template <class T>
std::vector<i32> numbers_for(std::size_t count, u64 seed) {
  const i32 low = std::same_as<T, u8> ? 0 : std::same_as<T, i8> ? -128 : -4;
  return random_vector<i32>(count, seed, low, std::integral<T> ? low + 255 : 4);
}

template <class T>
Buffer<T> uploaded_as(const std::vector<i32>& numbers) {
  std::vector<T> elements(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) { elements[i] = encoded<T>(static_cast<f32>(numbers[i])); }
  return test_stream().upload(elements);
}

enum class Route : u8 { mma_from_global, mma_from_shared, wgmma_from_shared, wgmma_from_registers };

struct Product {
  Route route;
  u32 m;
  u32 n;
  u32 k;
  Swizzle swizzle = Swizzle::bytes_128;
  // Whether M and N, rather than K, are contiguous in shared memory.
  bool transposes_a = false;
  bool transposes_b = false;
};

// A copy in shared memory, as the last tile of a larger matrix, which the device picks.
template <class T>
SharedMatrix<T> staged(const Global<const T>& from, MatrixShape shape, Swizzle swizzle, bool transposed) {
  const auto [lines, length] = transposed ? MatrixShape{shape.columns, shape.rows} : shape;
  const SharedMatrix<T> whole{{2 * lines, std::max<u32>(2 * length, swizzle_bytes(swizzle) / sizeof(T))}, swizzle};
  const SharedMatrix<T> tile = (transposed ? whole.transposed() : whole).tile(shape, grid_size(), grid_size());
  for (const Value i : grid_stride(shape.rows * shape.columns)) {
    *tile.at(i / shape.columns, i % shape.columns) = from[i];
  }
  return tile;
}

template <class Sum, class A, class B>
void add_product(const Product& product, const Global<const A>& a, const Global<const B>& b, const Global<Sum>& c) {
  const auto [route, m, n, k, swizzle, transposes_a, transposes_b] = product;
  const MatrixView sums{c, m, n, n};
  if (route == Route::mma_from_global) {
    WarpAccumulator<Sum> sum{{m, n}, sums};
    const FragmentA<A> left{{m, k}, MatrixView{a, m, k, k}};
    mma(sum, left, FragmentB<B>{{k, n}, MatrixView{b, k, n, n}});
    return sum.store(sums);
  }
  const SharedMatrix<A> left = staged(a, {m, k}, swizzle, transposes_a);
  const SharedMatrix<B> right = staged(b, {k, n}, swizzle, !transposes_b);
  if (route == Route::mma_from_shared) {
    sync_block();
    WarpAccumulator<Sum> sum{{m, n}, sums};
    const FragmentA<A> rows{left};
    mma(sum, rows, FragmentB<B>{right});
    return sum.store(sums);
  }
  fence_bulk_copies();
  sync_block();
  WarpgroupAccumulator<Sum> sum{{m, n}, sums};
  const WarpgroupFragmentA<A> rows{left};
  wgmma_fence();
  route == Route::wgmma_from_shared ? wgmma(sum, left, right) : wgmma(sum, rows, right);
  wgmma_commit();
  wgmma_wait();
  sum.store(sums);
}

std::vector<i32> host_product(const Product& product, const std::vector<i32>& a, const std::vector<i32>& b,
                              std::vector<i32> c) {
  for (u32 i = 0; i < c.size(); ++i) {
    for (u32 j = 0; j < product.k; ++j) { c[i] += a[i / product.n * product.k + j] * b[j * product.n + i % product.n]; }
  }
  return c;
}

template <class Sum, class A, class B = A>
void check_product(const Product& product) {
  const Stream& stream = test_stream();
  const auto [route, m, n, k, swizzle, transposes_a, transposes_b] = product;
  INFO(fmt::format("{}: route {}, {} x {} x {}, swizzle {}, transposes {} and {}", __PRETTY_FUNCTION__,
                   static_cast<int>(route), m, n, k, swizzle_bytes(swizzle), transposes_a, transposes_b));
  const std::vector<i32> a = numbers_for<A>(m * k, 1);
  const std::vector<i32> b = numbers_for<B>(k * n, 2);
  const std::vector<i32> c = numbers_for<f16>(m * n, 3);
  const Buffer<Sum> sums = uploaded_as<Sum>(c);
  const auto multiply = kernel(
      "multiply", {.block = route >= Route::wgmma_from_shared ? warpgroup_size : warp_size},
      [&](Global<const A> left, Global<const B> right, Global<Sum> out) { add_product(product, left, right, out); });
  stream.launch(multiply, {.grid = 1}, uploaded_as<A>(a), uploaded_as<B>(b), sums);
  std::vector<i32> found;
  for (const Sum sum : stream.download(sums)) { found.push_back(static_cast<i32>(sum)); }
  CHECK(found == host_product(product, a, b, c));
}

void require_target(bool has_it, std::string_view what) {
  if (!has_it) { SKIP("the device lacks " << what); }
}

// `k` counts bytes here.
void check_wider_formats(Product product) {
  const auto of = [&](u32 size) {
    Product own = product;
    own.k /= size;
    return own;
  };
  check_product<f32, f16>(of(2));
  check_product<f16, f16>(of(2));
  check_product<f32, bf16>(of(2));
  check_product<f32, tf32>(of(4));
  check_product<i32, i8>(product);
  check_product<i32, u8, i8>(product);
}

constexpr std::array swizzles{Swizzle::none, Swizzle::bytes_32, Swizzle::bytes_64, Swizzle::bytes_128};

TEST_CASE("mma multiplies each format, from global and from shared memory") {
  require_target(test_device().compute_capability() >= sm_80, "sm_80");
  check_wider_formats({Route::mma_from_global, 32, 24, 64});
  check_wider_formats({Route::mma_from_shared, 32, 24, 64});
  check_wider_formats({Route::mma_from_shared, 16, 16, 32, Swizzle::bytes_32, true, true});
}

TEST_CASE("mma multiplies 8-bit floats") {
  require_target(test_device().compute_capability() >= sm_89, "sm_89");
  check_product<f32, e4m3, e5m2>({Route::mma_from_shared, 32, 16, 64});
}

TEST_CASE("mma loads its operands from every layout") {
  for (const Swizzle swizzle : swizzles) {
    check_product<f32, f16>({Route::mma_from_shared, 32, 8, 128, swizzle});
    check_product<f32, f16>({Route::mma_from_shared, 32, 64, 16, swizzle, true, true});
  }
}

TEST_CASE("wgmma multiplies each format, from shared memory and from registers") {
  require_target(has_wgmma(test_device().compute_capability()), "sm_90a");
  for (const Route route : {Route::wgmma_from_shared, Route::wgmma_from_registers}) {
    check_wider_formats({route, 128, 24, 64});
    check_product<f32, e4m3, e5m2>({route, 64, 16, 128});
  }
}

TEST_CASE("wgmma reads every swizzle, transposed or not, in wide and in narrow tiles") {
  require_target(has_wgmma(test_device().compute_capability()), "sm_90a");
  for (const Swizzle swizzle : swizzles) {
    check_product<f32, bf16>({Route::wgmma_from_shared, 64, 40, 128, swizzle});
    check_product<f32, bf16>({Route::wgmma_from_shared, 128, 128, 32, swizzle, true, true});
    check_product<f32, bf16>({Route::wgmma_from_shared, 64, 16, 16, swizzle, false, true});
    check_product<f32, bf16>({Route::wgmma_from_registers, 64, 32, 32, swizzle, true, true});
  }
  check_product<f32, bf16>({Route::wgmma_from_shared, 64, 256, 16, Swizzle::bytes_32, true, false});
}

TEST_CASE("views fill a ragged product with zeros") {
  const auto ragged =
      kernel("ragged", {.block = warp_size},
             [](Global<const f16> a, Global<const f16> b, Global<f32> c, Value<u32> m, Value<u32> n, Value<u32> k) {
               WarpAccumulator<f32> sum{{32, 32}};
               for (const Value i : range(0U, k, 16U)) {
                 const FragmentA<f16> left{{32, 16}, MatrixView{a, m, k, k}.from(0, i)};
                 const FragmentB<f16> right{{16, 32}, MatrixView{b, k, n, n}.from(i, 0)};
                 mma(sum, left, right);
               }
               sum.store(MatrixView{c, m, n, n});
             });
  for (u64 seed = 0; seed < 20; ++seed) {
    const std::vector<u32> sides = random_vector<u32>(3, seed, 1, 32);
    const Product product{Route::mma_from_global, sides[0], sides[1], 3 * sides[2]};
    const std::vector<i32> a = numbers_for<f16>(product.m * product.k, seed);
    const std::vector<i32> b = numbers_for<f16>(product.k * product.n, ~seed);
    const Buffer<f32> c = test_stream().allocate<f32>(product.m * product.n);
    test_stream().launch(ragged, {.grid = 1}, uploaded_as<f16>(a), uploaded_as<f16>(b), c, product.m, product.n,
                         product.k);
    const std::vector<i32> expected = host_product(product, a, b, std::vector<i32>(c.size()));
    CHECK(test_stream().download(c) == std::vector<f32>(expected.begin(), expected.end()));
  }
}

// Every sum that a kernel gives, after a change to its text.
template <class T>
std::vector<T> sums_after_edit(const AnyKernel& source, std::string_view from, std::string_view to, u32 count) {
  std::string text = source.ptx(test_device().compute_capability());
  text.replace(text.find(from), from.size(), to);
  const Buffer<T> out = test_stream().allocate<T>(count);
  test_stream().launch(test_device().load_ptx(text).kernel(source.name()), {.grid = 1}, out);
  return test_stream().download(out);
}

TEST_CASE("integer sums wrap, unless other people's PTX asks them to saturate") {
  require_target(test_device().compute_capability() >= sm_80, "sm_80");
  using Limits = std::numeric_limits<i32>;
  const auto overflow = kernel("overflow", {.block = warp_size}, [](Global<i32> out) {
    FragmentA<u8> a{{16, 32}};
    FragmentB<u8> b{{32, 8}};
    WarpAccumulator<i32> sum{{16, 8}};
    a.set(0, 1);
    b.set(0, 1);
    sum.set(0, Limits::max());
    mma(sum, a, b);
    out[lane_index()] = sum.get(0);
  });
  CHECK(sums_after_edit<i32>(overflow, ".col", ".col", warp_size) == std::vector(warp_size, Limits::min() + 3));
  CHECK(sums_after_edit<i32>(overflow, ".col", ".col.satfinite", warp_size) == std::vector(warp_size, Limits::max()));
}

TEST_CASE("other people's PTX may negate an operand of wgmma") {
  require_target(has_wgmma(test_device().compute_capability()), "sm_90a");
  const auto ones = kernel("ones", {.block = warpgroup_size}, [](Global<f32> out) {
    const SharedMatrix<f16> a{{64, 16}, Swizzle::bytes_32};
    for (const Value i : grid_stride(64U * 16)) { *a.at(i / 16, i % 16) = f16{1}; }
    fence_bulk_copies();
    sync_block();
    WarpgroupAccumulator<f32> sum{{64, 64}};
    wgmma_fence();
    wgmma(sum, a, a.transposed());
    wgmma_commit();
    wgmma_wait();
    out[thread_index()] = sum.get(0);
  });
  CHECK(sums_after_edit<f32>(ones, "1, 1, 0, 0;", "1, -1, 0, 0;", warpgroup_size) ==
        std::vector(warpgroup_size, -16.0F));
}

TEST_CASE("an accumulator becomes the operand of the next product") {
  const Product product{Route::mma_from_global, 32, 32, 32};
  const std::vector<i32> a = numbers_for<f16>(32 * 32, 4);
  const std::vector<i32> zeros(a.size());
  const auto cube = kernel("cube", {.block = warp_size}, [](Global<const f16> in, Global<f32> out) {
    const MatrixView matrix{in, 32, 32, 32};
    const FragmentB<f16> b{{32, 32}, matrix};
    WarpAccumulator<f32> square{{32, 32}};
    mma(square, FragmentA<f16>{{32, 32}, matrix}, b);
    WarpAccumulator<f32> third = square;
    third = WarpAccumulator<f32>{{32, 32}};
    mma(third, square.as_operand<f16>(), b);
    third.store(MatrixView{out, 32, 32, 32});
  });
  const Buffer<f32> out = test_stream().allocate<f32>(a.size());
  test_stream().launch(cube, {.grid = 1}, uploaded_as<f16>(a), out);
  const std::vector<i32> expected = host_product(product, host_product(product, a, a, zeros), a, zeros);
  CHECK(test_stream().download(out) == std::vector<f32>(expected.begin(), expected.end()));

  // sm_75 takes two instructions for each of the others', and converts one element at a time.
  const Stream turing{Device::simulator({.target = sm_75})};
  const Buffer<f32> again = turing.allocate<f32>(a.size());
  turing.launch(cube, {.grid = 1}, turing.upload(test_stream().download(uploaded_as<f16>(a))), again);
  CHECK(turing.download(again) == test_stream().download(out));
  check_assembles(cube.ptx(sm_75));
  check_assembles(cube.ptx(sm_120));
}

}  // namespace
}  // namespace ptxx
