// Loops that the language unrolls, and those that look like them but must be left alone.
#include "dsl/results.hpp"

#include <algorithm>

namespace ptxx {
namespace {

constexpr u32 counting_threads = 64;

// Thread `t` stops after `t` iterations, unless the limit stops it first.
template <class T>
void check_counting(T first, T limit) {
  const auto count_up = [](Global<T> data) {
    const Value bound = data[counting_threads];
    Var count = data[thread_index()];
    Var left = thread_index();
    while_ (left != 0 && count < bound) {
      ++count;
      --left;
    }
    data[thread_index()] = count;
  };
  std::vector<T> data(counting_threads, first);
  data.push_back(limit);
  std::vector<T> expected = data;
  for (u32 thread = 0; thread < counting_threads; ++thread) {
    expected[thread] = static_cast<T>(std::clamp<i64>(i64{limit} - first, 0, thread) + first);
  }
  CAPTURE(first, limit);
  CHECK(occurrences(kernel("k", count_up).ptx(sm_90), "_unrolled:") == 1);
  CHECK(after(data, count_up, counting_threads) == expected);
}

TEST_CASE("an unrolled while_ leaves at every iteration, and at limits near its type's ends") {
  for (const u32 distance : {0U, 1U, 15U, 16U, 17U, 32U, 47U, 100U}) {
    check_counting<u32>(0, distance);
    check_counting<u32>(~distance, ~0U);
    check_counting<u32>(distance, 3);
    check_counting<i32>(INT32_MIN, INT32_MIN + static_cast<i32>(distance));
    check_counting<i32>(-20, static_cast<i32>(distance) - 20);
  }
}

TEST_CASE("a while_ that reads its counter, moves its limit or assigns in its test runs as it is written") {
  const auto body = [](Global<u32> out) {
    Var count = 0U;
    Var sum = 0U;
    while_ (count < 100U && sum < 1000U) {
      sum += count;
      ++count;
    }
    out[0] = sum;
    Var limit = 100U;
    count = 0U;
    while_ (count < limit && sum != 0) {
      ++count;
      limit -= 9;
    }
    out[1] = count;
    Var tests = 0U;
    count = 0U;
    while_ (++tests != 0 && count < 40U) { ++count; }
    out[2] = tests;
  };
  CHECK(results<u32>(3, body) == std::vector<u32>{1035, 10, 41});
}

}  // namespace
}  // namespace ptxx
