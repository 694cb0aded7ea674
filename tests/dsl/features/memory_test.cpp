#include "dsl/results.hpp"
#include "support/assembler.hpp"
#include "support/errors.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace ptxx {
namespace {

TEST_CASE("tables and local arrays take device indices") {
  const std::vector<i16> squares{0, 1, 4, 9};
  const auto body = [&](Global<i32> out) {
    const Local<i32> own = local<i32>(4);
    for (Value i : range(4)) { own[3 - i] = constant<i16>(squares)[i] + global_table<i16>(squares)[i] * 10; }
    out[thread_index()] = own[thread_index()] + constant({100, 200})[thread_index() / 2] + constant<i16>(squares)[1];
  };
  CHECK(results<i32>(4, body, 4) == std::vector{200, 145, 212, 201});
  CHECK(occurrences(ptx_of([&] { body(pointer_parameter(Scalar::i32)); }), "\n.const") == 2);
}

TEST_CASE("hints change no result, and assemble for every target") {
  const auto body = [](Global<u32> p) {
    prefetch(p + 4);
    for (int step = 0; const Cache cache : {Cache::normal, Cache::l2_only, Cache::streaming, Cache::no_l1_allocate}) {
      for (const Eviction eviction : {Eviction::normal, Eviction::first, Eviction::last}) {
        const Global<u32> hinted = p.with(cache).with(eviction);
        hinted[4] += hinted.never_written()[step++ % 4];
      }
    }
  };
  CHECK(after<u32>({1, 10, 100, 1000, 0}, body)[4] == 3333);
  const auto hinted = kernel("hinted", body);
  CHECK(occurrences(hinted.ptx(sm_80), "createpolicy") == 2);
  check_assembles_for_all_targets(hinted);
}

// Every thread reads what another wrote, in an array that is given back afterwards.
Value<u32> exchanged_through(std::size_t words, const Value<u32>& own) {
  const SharedScope scope;
  const Shared<u32> array = shared<u32>(words);
  array[thread_index()] = own;
  sync_block();
  return array[block_size() - 1 - thread_index()];
}

int barriers_in(void (*body)(Global<u32>)) {
  CHECK(results<u32>(64, body, 64)[0] == 63);
  return occurrences(ptx_of([&] { body(pointer_parameter(Scalar::u32)); }), "bar.sync");
}

TEST_CASE("scopes reuse shared memory, with a barrier only where threads could race") {
  SECTION("small arrays lie apart") {
    CHECK(barriers_in([](Global<u32> out) {
            out[thread_index()] = exchanged_through(64, exchanged_through(64, 63 - thread_index()));
          }) == 2);
  }
  SECTION("large arrays take turns") {
    CHECK(barriers_in([](Global<u32> out) {
            out[thread_index()] = exchanged_through(10'000, exchanged_through(10'000, 63 - thread_index()));
          }) == 3);
  }
  SECTION("the user's barrier serves") {
    CHECK(barriers_in([](Global<u32> out) {
            const Value first = exchanged_through(10'000, 63 - thread_index());
            sync_block();
            out[thread_index()] = exchanged_through(10'000, first);
          }) == 3);
  }
  SECTION("a loop's iterations are kept apart") {
    CHECK(barriers_in([](Global<u32> out) {
            Var number = thread_index();
            for ([[maybe_unused]] Value round : range(3)) { number = exchanged_through(64, number); }
            out[thread_index()] = number;
          }) == 2);
  }
  SECTION("two arrays in a loop keep each other apart") {
    CHECK(barriers_in([](Global<u32> out) {
            Var number = 63 - thread_index();
            for ([[maybe_unused]] Value round : range(3)) {
              number = exchanged_through(64, exchanged_through(64, number));
            }
            out[thread_index()] = number;
          }) == 2);
  }
  SECTION("a barrier that may be skipped does not serve") {
    CHECK(barriers_in([](Global<u32> out) {
            const Value first = exchanged_through(10'000, 63 - thread_index());
            if_ (grid_size() > 1) { sync_block(); }
            out[thread_index()] = exchanged_through(10'000, first);
          }) == 4);
  }
}

TEST_CASE("shared memory beyond 48 KiB becomes dynamic, beside the launch's own") {
  const u32 words = 7000;
  const auto three_arrays = kernel("three_arrays", {.block = 32}, [&](Global<u32> out) {
    const std::array arrays{shared<u32>(words), shared<u32>(words), dynamic_shared<u32>()};
    for (u32 number = 1; const Shared<u32>& array : arrays) {
      for (Value i : range(thread_index(), number == 3 ? 100 : words, 32)) { array[i] = number; }
      ++number;
    }
    sync_block();
    for (u32 number = 0; const Shared<u32>& array : arrays) {
      for (Value i : range(thread_index(), number == 2 ? 100 : words, 32)) { atomic_add(out + number, array[i]); }
      ++number;
    }
  });
  CHECK(occurrences(three_arrays.ptx(sm_90), "dynamic_shared_bytes 56000") == 1);
  const Buffer<u32> sums = test_stream().zeros<u32>(3);
  test_stream().launch(three_arrays, {.grid = 1, .shared_bytes = 400}, sums);
  CHECK(test_stream().download(sums) == std::vector<u32>{words, 2 * words, 300});
}

TEST_CASE("the simulator keeps shared arrays apart, whether they are static or dynamic") {
  const u32 words = GENERATE(100U, 10'000U);
  const auto neighbours = kernel("neighbours", {.block = 1}, [=](Value<u32> index) {
    const Shared<u32> first = shared<u32>(words);
    const Shared<u32> second = shared<u32>(words);
    second[0] = 1;
    first[index] = 2;
  });
  const Stream stream{Device::simulator()};
  const auto write_at = [&](u32 index) {
    stream.launch(neighbours, {.grid = 1}, index);
    stream.synchronize();
  };
  CHECK_NOTHROW(write_at(words - 1));
  CHECK_THROWS_MATCHES(write_at(words), Error, is_error(ErrorKind::fault, "out-of-bounds", "memory_test.cpp:"));
}

TEST_CASE("&&, || and select touch memory only where C++ would") {
  const auto count_positive = [](Global<i32> in) {
    const Value i = thread_index();
    const auto helper = [&] { return Value{in[i]} > 0; };
    Var found = 0;
    if_ (i < 3 && in[i] > 0) { ++found; }
    if_ (i >= 3 || !helper()) { found += 10; }
    found += select(i < 3, in[in[i] & 1], 0) * 100;
    found += select(i < 3, helper, false) * 1000;
    sync_block();
    atomic_add(in, found);
  };
  // Lanes from 3 on would read past the buffer.
  CHECK(after<i32>({2, -1, 1}, count_positive, 32)[0] == 2 + 2 + 300 + 0 + 2000);
}

TEST_CASE("indices are linear over three dimensions, and 64 bits wide where C++'s are") {
  const std::size_t pitch = std::size_t{1} << 31;
  const auto number = kernel("number", {.max_threads = 64, .min_blocks = 2}, [&](Global<u64> out) {
    const Value thread = (thread_index(Axis::z) * 3 + thread_index(Axis::y)) * 4 + thread_index(Axis::x);
    const Value block = (block_index(Axis::z) * 2 + block_index(Axis::y)) * 3 + block_index(Axis::x);
    assert_(thread == thread_index() && block == block_index() && global_size() == 288);
    out[global_index()] = block_index() * pitch + thread;
  });
  const Buffer<u64> out = test_stream().zeros<u64>(288);
  test_stream().launch(number, {.grid = {3, 2, 2}, .block = {4, 3, 2}}, out);
  std::vector<u64> expected;
  expected.reserve(288);
  for (u64 index = 0; index < 288; ++index) { expected.push_back(index / 24 * pitch + index % 24); }
  CHECK(test_stream().download(out) == expected);
}

TEST_CASE("a grid of more than 2^32 threads does not wrap") {
  if (test_device().is_simulator()) { SKIP("too many threads for the simulator"); }
  const auto last = [](Global<u64> out) {
    if_ (global_index() == global_size() - 1) { out[0] = global_index(); }
    for (Value i : grid_stride(~u32{0})) {
      if_ (i % 65536 == 65534) { atomic_add(out + 1, 1); }
    }
  };
  CHECK(results<u64>(2, last, 1024, 5U << 20) == std::vector<u64>{(u64{5} << 30) - 1, 65536});
}

}  // namespace
}  // namespace ptxx
