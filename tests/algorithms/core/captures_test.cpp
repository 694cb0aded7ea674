// Lambdas whose captures change from call to call.
#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/transform/transform.hpp>
#include <ptxx/runtime.hpp>

#include <malloc.h>

#include <algorithm>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace ptxx {
namespace {

template <class Function>
u64 value_at_one(const Stream& stream, const Function& function) {
  const Buffer<u64> out = stream.allocate<u64>(2);
  transform(stream, counting<u64>(2), out, function);
  return stream.download(out)[1];
}

// On a simulator, since a driver would take minutes, and fill its disk cache.
void check_memory_is_bounded(u64 calls) {
  constexpr u64 more_than_the_cache_holds = 600;
  // The simulator's record of freed memory grows to about 64 KiB. One module takes about 30 KiB.
  constexpr std::size_t slack_bytes = 256 << 10;
  const ScopedVariable no_dump{"PTXX_DUMP", ""};
  const CapturedErrorOutput hides_the_notice;
  const Stream stream{Device::simulator()};
  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::size_t with_a_full_cache = 0;
  u64 wrong = 0;
  for (u64 call = 0; call < calls; ++call) {
    if (call == more_than_the_cache_holds) { with_a_full_cache = heap_bytes(); }
    wrong += value_at_one(stream, [=](Value<u64> i) { return i + call; }) == 1 + call ? 0U : 1U;
  }
  CHECK(wrong == 0);
  CHECK(heap_bytes() <= with_a_full_cache + slack_bytes);
}

TEST_CASE("a new captured value on every call is right each time, in bounded memory") { check_memory_is_bounded(900); }

TEST_CASE("a new captured value on each of 100,000 calls is right, in bounded memory", "[.][long]") {
  check_memory_is_bounded(100'000);
}

TEST_CASE("a capture is current wherever in the lambda it ends up") {
  const Stream stream{test_device()};
  for (const u64 value : {2U, 3U}) {
    CHECK(value_at_one(stream, [=](Value<u64> /*unused*/) { return value; }) == value);
    const std::vector<u64> table{0, value};
    CHECK(value_at_one(stream, [&](Value<u64> i) { return Value{constant<u64>(table)[i]}; }) == value);
    const std::string message = "refusal " + std::to_string(value);
    const auto refuse = [&](Value<u64> i) {
      if_ (i == 1) { data_error(message, i); }
      return i;
    };
    CHECK_THROWS_MATCHES(value_at_one(stream, refuse), Error, is_error(ErrorKind::data, message).at(1));
  }
}

Value<u64> tripled(Value<u64> i) { return 3 * i; }
Value<u64> squared_successor(Value<u64> i) { return (i + 1) * (i + 1); }

TEST_CASE("plain functions of one type are different operators") {
  const Stream stream{test_device()};
  CHECK(value_at_one(stream, tripled) == 3);
  CHECK(value_at_one(stream, squared_successor) == 4);
  CHECK(value_at_one(stream, &tripled) == 3);
}

TEST_CASE("a lambda that keeps compiling is told so once, and one that uses argument is not") {
  const ScopedVariable no_dump{"PTXX_DUMP", ""};
  const Stream stream{Device::simulator()};
  const auto notices_from = [](u64 begin, u64 end, const auto& call) {
    const CapturedErrorOutput output;
    for (u64 value = begin; value < end; ++value) { call(value); }
    return output.text();
  };
  const auto captured = [&](u64 value) { value_at_one(stream, [=](Value<u64> i) { return i ^ value; }); };
  const auto passed = [&](u64 value) { value_at_one(stream, [=](Value<u64> i) { return i ^ argument(value); }); };

  CHECK(notices_from(0, 15, captured).empty());
  const std::string notice = notices_from(15, 40, captured);
  CHECK(std::ranges::count(notice, '\n') == 1);
  for (const char* const part : {"captures_test.cpp:", "transform keeps compiling", "argument(x)"}) {
    CHECK(notice.find(part) != std::string::npos);
  }
  CHECK(notices_from(0, 40, passed).empty());
}

}  // namespace
}  // namespace ptxx
