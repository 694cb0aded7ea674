// The collectives that move items about: exchanges, shifts, flags, counts and the comparison sort.
#include <ptxx/collectives.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

struct Holding {
  BlockShape block;
  u32 items;

  [[nodiscard]] u32 threads() const { return static_cast<u32>(block.x * block.y); }
  [[nodiscard]] u32 size() const { return threads() * items; }
};

const std::array holdings{Holding{1, 5}, Holding{33, 4}, Holding{100, 3}, Holding{{16, 4}, 2}, Holding{1024, 1}};

using Numbers = std::vector<i32>;

// Each thread's items go through `step` twice in a loop, so that its shared memory is reused.
Numbers after_step(const Holding& holding, const Numbers& given, const std::function<Items(const Items&)>& step) {
  const AnyKernel one_step{"one_step", {.block = holding.block}, [&] {
                             const Value first = thread_index() * holding.items;
                             const AnyPointer in = pointer_parameter(Scalar::i32) + first;
                             const AnyPointer out = pointer_parameter(Scalar::i32) + first;
                             for ([[maybe_unused]] const Value round : range(2)) {
                               Items items;
                               for (u32 item = 0; item < holding.items; ++item) items.emplace_back(in[item]);
                               items = step(items);
                               for (u32 item = 0; item < holding.items; ++item) out[item] = convert<i32>(items[item]);
                             }
                           }};
  const Stream stream{test_device()};
  const Buffer<i32> in = stream.upload(given);
  const Buffer<i32> out = stream.allocate<i32>(given.size());
  stream.launch(one_step, {.grid = 1}, in, out);
  return stream.download(out);
}

// `expected(numbers, i)` is what place `i` of a group with those numbers must become.
void check_step(const Holding& holding, bool by_warp, const Numbers& given,
                const std::function<Items(const Items&)>& step,
                const std::function<i32(const Numbers&, i32)>& expected) {
  CAPTURE(holding.threads(), by_warp);
  const u32 group_size = by_warp ? 32 * holding.items : holding.size();
  Numbers all;
  for (u32 first = 0; first < given.size(); first += group_size) {
    const Numbers group(given.begin() + first, given.begin() + std::min(first + group_size, holding.size()));
    for (i32 place = 0; place < std::ssize(group); ++place) all.push_back(expected(group, place));
  }
  CHECK(first_difference(after_step(holding, given, step), all) == -1);
}

i32 at_or(const Numbers& numbers, i64 place, i32 otherwise) {
  return place >= 0 && place < std::ssize(numbers) ? numbers[static_cast<std::size_t>(place)] : otherwise;
}

TEST_CASE("exchanges and scatters rearrange items") {
  using enum Arrangement;
  for (const Holding& holding : holdings) {
    const Numbers given = random_vector<i32>(holding.size(), 1);
    const auto striped_from = [&](const Numbers& group, i32 place) {
      const i64 items = holding.items;
      return at_or(group, place % items * (std::ssize(group) / items) + place / items, 0);
    };
    check_step(
        holding, false, given, [](const Items& x) { return block::exchange(x, blocked, striped); }, striped_from);
    check_step(holding, true, given, [](const Items& x) { return warp::exchange(x, blocked, striped); }, striped_from);
    check_step(
        holding, true, given, [](const Items& x) { return block::exchange(x, blocked, warp_striped); }, striped_from);
    CHECK(after_step(holding, given, [](const Items& x) {
            return block::exchange(block::exchange(x, striped, warp_striped), warp_striped, striped);
          }) == given);
    const auto reverse = [&](const Items& x) {
      Items places;
      for (u32 item = 0; item < holding.items; ++item) {
        places.emplace_back(holding.size() - 1 - (thread_index() * holding.items + item));
      }
      return block::scatter(x, places);
    };
    CHECK(after_step(holding, given, reverse) == Numbers(given.rbegin(), given.rend()));
  }
}

TEST_CASE("shifts move items by any distance") {
  for (const Holding& holding : holdings) {
    const Numbers given = random_vector<i32>(holding.size(), 2);
    for (const int distance : {0, 1, -1, 7, -70, 5000}) {
      CAPTURE(distance);
      const auto expected = [&](const Numbers& group, i32 place) { return at_or(group, place - distance, -9); };
      check_step(holding, false, given, [&](const Items& x) { return block::shift(x, distance, -9); }, expected);
      check_step(holding, true, given, [&](const Items& x) { return warp::shift(x, distance, -9); }, expected);
    }
  }
}

TEST_CASE("differences and flags compare neighbours") {
  for (const Holding& holding : holdings) {
    const Numbers given = random_vector<i32>(holding.size(), 3, 0, 2);
    check_step(
        holding, false, given, [](const Items& x) { return block::adjacent_difference(x); },
        [](const Numbers& x, i32 i) { return at_or(x, i, 0) - at_or(x, i - 1, 0); });
    check_step(
        holding, true, given, [](const Items& x) { return warp::adjacent_difference(x, ops::minus, 7); },
        [](const Numbers& x, i32 i) { return at_or(x, i, 0) - at_or(x, i - 1, 7); });
    check_step(
        holding, false, given, [](const Items& x) { return block::head_flags(x); },
        [](const Numbers& x, i32 i) { return at_or(x, i, 0) != at_or(x, i - 1, -1); });
    check_step(
        holding, true, given, [](const Items& x) { return warp::tail_flags(x); },
        [](const Numbers& x, i32 i) { return at_or(x, i, 0) != at_or(x, i + 1, -1); });
    check_step(
        holding, true, given, [](const Items& x) { return warp::head_flags(x, ops::less, 0); },
        [](const Numbers& x, i32 i) { return at_or(x, i - 1, 0) >= at_or(x, i, 0); });
    check_step(
        holding, false, given, [](const Items& x) { return block::tail_flags(x, ops::less, 2); },
        [](const Numbers& x, i32 i) { return at_or(x, i, 0) >= at_or(x, i + 1, 2); });
  }
}

TEST_CASE("block::histogram counts the samples that have a bin") {
  constexpr u32 bins = 37;
  for (const Holding& holding : holdings) {
    const auto step = [&](const Items& x) {
      const Shared<u32> counts = shared<u32>(bins);
      block::histogram(x, counts, bins);
      Items seen;
      for (u32 item = 0; item < holding.items; ++item)
        seen.emplace_back(counts[(thread_index() * holding.items + item) % bins]);
      return seen;
    };
    check_step(holding, false, random_vector<i32>(holding.size(), 4, -3, 40), step,
               [](const Numbers& x, i32 i) { return static_cast<i32>(std::count(x.begin(), x.end(), i % i32{bins})); });
  }
}

TEST_CASE("block::run_length_decode gives any window of the runs") {
  for (const Holding& holding : holdings) {
    // A number's lowest two bits are its run's length.
    const Numbers given = random_vector<i32>(holding.size(), 5, 1, 1000);
    Numbers decoded;
    for (const i32 value : given) {
      for (i32 offset = 0; offset < value % 4; ++offset) decoded.push_back(4 * value + offset);
    }
    for (const u32 first : {0U, holding.size(), ~0U}) {
      const auto step = [&](const Items& x) {
        Items lengths;
        for (const AnyValue& value : x) lengths.emplace_back(value & 3);
        DecodedRuns runs = block::run_length_decode(x, lengths, first, holding.items);
        for (u32 item = 0; item < holding.items; ++item) {
          runs.values[item] = 4 * runs.values[item] + convert<i32>(runs.offsets[item] + runs.total);
        }
        return runs.values;
      };
      check_step(holding, false, given, step, [&](const Numbers& /*runs*/, i32 i) {
        return at_or(decoded, i64{first} + i, 0) + static_cast<i32>(decoded.size());
      });
    }
  }
}

TEST_CASE("block::merge_sort is stable, and sorts only as many as it is told") {
  constexpr auto by_top_bits = [](auto a, auto b) { return a >> 28 < b >> 28; };
  for (const Holding& holding : holdings) {
    const Numbers given = random_vector<i32>(holding.size(), 6);
    for (const u32 count : {0U, holding.size() * 2 / 3, ~0U}) {
      CAPTURE(holding.threads(), count);
      Numbers expected = given;
      std::stable_sort(expected.begin(), expected.begin() + std::min(count, holding.size()), by_top_bits);
      CHECK(after_step(holding, given, [&](const Items& x) { return block::merge_sort(x, by_top_bits, count); }) ==
            expected);
      if (count < holding.size()) continue;
      CHECK(after_step(holding, given, [](const Items& x) {
              Items keys;
              for (const AnyValue& value : x) keys.emplace_back(convert<i8>(value >> 28));
              return block::merge_sort_pairs(keys, x).values;
            }) == expected);
    }
  }
}

TEST_CASE("typed arrays keep their shape") {
  const auto typed = kernel("typed", {.block = 3}, [](Global<f32> data, Global<bool> heads) {
    const Value sorted = block::merge_sort(load<2>(data + 2 * thread_index()), ops::greater);
    store(heads + 2 * thread_index(), block::head_flags(sorted));
    store(data + 2 * thread_index(), block::adjacent_difference(block::shift(sorted, 1, 10.0F)));
  });
  const Stream stream{test_device()};
  const Buffer<f32> data = stream.upload(std::vector{1.0F, 4.0F, 2.0F, 4.0F, 8.0F, 1.0F});
  const Buffer<bool> heads = stream.allocate<bool>(6);
  stream.launch(typed, {.grid = 1}, data, heads);
  CHECK(stream.download(data) == std::vector{10.0F, -2.0F, -4.0F, 0.0F, -2.0F, -1.0F});
  CHECK(stream.download(Span<u8>{AnySpan{heads}}) == std::vector<u8>{1, 1, 0, 1, 1, 0});
}

}  // namespace
}  // namespace ptxx
