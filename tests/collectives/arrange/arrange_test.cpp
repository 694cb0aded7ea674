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

// `expected(numbers)` is what a group with those numbers must become.
void check_groups(const Holding& holding, bool by_warp, const Numbers& given,
                  const std::function<Items(const Items&)>& step,
                  const std::function<Numbers(const Numbers&)>& expected) {
  CAPTURE(holding.threads(), by_warp);
  const u32 group_size = by_warp ? 32 * holding.items : holding.size();
  Numbers all;
  for (u32 first = 0; first < given.size(); first += group_size) {
    const Numbers group =
        expected({given.begin() + first, given.begin() + std::min(first + group_size, holding.size())});
    all.insert(all.end(), group.begin(), group.end());
  }
  CHECK(first_difference(after_step(holding, given, step), all) == -1);
}

// `expected(numbers, i)` is what place `i` of a group with those numbers must become.
void check_step(const Holding& holding, bool by_warp, const Numbers& given,
                const std::function<Items(const Items&)>& step,
                const std::function<i32(const Numbers&, i32)>& expected) {
  check_groups(holding, by_warp, given, step, [&](const Numbers& group) {
    Numbers all;
    for (i32 place = 0; place < std::ssize(group); ++place) all.push_back(expected(group, place));
    return all;
  });
}

// Calls `check(by_warp, holding)` for warps and for blocks.
void for_all_groups(const std::function<void(bool, const Holding&)>& check) {
  for (const bool by_warp : {true, false}) {
    for (const Holding& holding : holdings) check(by_warp, holding);
  }
}

// Where this thread's items are among its group's.
Items own_places(bool by_warp, u32 items) {
  const Value<u32> rank = by_warp ? Value<u32>{lane_index()} : Value<u32>{thread_index()};
  Items places;
  for (u32 item = 0; item < items; ++item) places.emplace_back(rank * items + item);
  return places;
}

Items each(Items items, const std::function<AnyValue(const AnyValue&)>& change) {
  for (AnyValue& item : items) item = change(item);
  return items;
}

// The places of the numbers in their stable order.
Numbers stable_places(const Numbers& numbers, const std::function<bool(i32, i32)>& less, u32 count = ~0U) {
  Numbers places(numbers.size());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.begin() + std::min<i64>(count, std::ssize(numbers)),
                   [&](i32 a, i32 b) { return less(numbers[static_cast<u32>(a)], numbers[static_cast<u32>(b)]); });
  return places;
}

i32 at_or(const Numbers& numbers, i64 place, i32 otherwise) {
  return place >= 0 && place < std::ssize(numbers) ? numbers[static_cast<std::size_t>(place)] : otherwise;
}

TEST_CASE("exchanges rearrange items") {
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
  }
}

TEST_CASE("scatters and gathers move items by their places") {
  for_all_groups([](bool by_warp, const Holding& holding) {
    const Numbers given = random_vector<i32>(holding.size(), 1, -2, 140);
    const auto rotate = [&](const Items& x) {
      const Value<u32> size = (by_warp ? warp::lane_count() : Value<u32>{block_size()}) * holding.items;
      const auto next = [&](const AnyValue& place) -> AnyValue { return (place + 1U) % size; };
      return (by_warp ? warp::scatter : block::scatter)(x, each(own_places(by_warp, holding.items), next));
    };
    check_step(holding, by_warp, given, rotate, [](const Numbers& x, i32 i) { return at_or(x, i - 1, x.back()); });
    check_step(
        holding, by_warp, given, [&](const Items& x) { return (by_warp ? warp::gather : block::gather)(x, x); },
        [](const Numbers& x, i32 i) { return at_or(x, at_or(x, i, 0), 0); });
  });
}

TEST_CASE("segments fold from left to right") {
  // Appending decimal digits does not commute. The first of a pair is ten to the number of its digits.
  constexpr auto append = [](const AnyValue& a, const AnyValue& b) -> AnyValue {
    return tuple_of(a[0] * b[0], a[1] * b[0] + b[1]);
  };
  const auto fold = [](const Numbers& x, i32 place, bool whole) {
    const auto starts = [&](i32 i) { return i == 0 || at_or(x, i, 0) == 0; };
    i32 i = place;
    while (!starts(i)) --i;
    u32 digits = 0;
    do { digits = digits * 10 + static_cast<u32>(at_or(x, i++, 0)); } while (i <= place || (whole && !starts(i)));
    return static_cast<i32>(digits);
  };
  for_all_groups([&](bool by_warp, const Holding& holding) {
    for (const i32 most : {0, 5}) {
      for (const bool whole : {false, true}) {
        const auto step = [&](const Items& x) {
          const auto& call = whole ? (by_warp ? warp::segmented_reduce : block::segmented_reduce)
                                   : (by_warp ? warp::segmented_inclusive_scan : block::segmented_inclusive_scan);
          const Items pairs =
              each(x, [](const AnyValue& digit) -> AnyValue { return tuple_of(Value<i32>{10}, digit); });
          const Items heads = each(x, [](const AnyValue& digit) -> AnyValue { return digit == 0; });
          return each(call(pairs, heads, append), [](const AnyValue& pair) -> AnyValue { return pair[1]; });
        };
        check_step(holding, by_warp, random_vector<i32>(holding.size(), 7, 0, most), step,
                   [&](const Numbers& x, i32 i) { return fold(x, i, whole); });
      }
    }
  });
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

TEST_CASE("histograms count the samples that have a bin") {
  constexpr u32 bins = 37;
  for_all_groups([&](bool by_warp, const Holding& holding) {
    const auto step = [&](const Items& x) {
      const Shared<u32> counts = shared<u32>(std::size_t{bins} * warp_size) + warp_index() * (by_warp ? bins : 0);
      (by_warp ? warp::histogram : block::histogram)(x, counts, bins);
      return each(own_places(by_warp, holding.items),
                  [&](const AnyValue& place) -> AnyValue { return counts[place % bins]; });
    };
    check_step(holding, by_warp, random_vector<i32>(holding.size(), 4, -3, 40), step, [&](const Numbers& x, i32 i) {
      return static_cast<i32>(std::count(x.begin(), x.end(), i % i32{bins}));
    });
  });
}

TEST_CASE("run_length_decode gives any window of the runs") {
  for_all_groups([](bool by_warp, const Holding& holding) {
    for (const u32 first : {0U, 30U, ~0U}) {
      // A number's lowest two bits are its run's length.
      const auto step = [&](const Items& x) {
        const Items lengths = each(x, [](const AnyValue& value) -> AnyValue { return value & 3; });
        DecodedRuns runs =
            (by_warp ? warp::run_length_decode : block::run_length_decode)(x, lengths, first, holding.items);
        for (u32 item = 0; item < holding.items; ++item) {
          runs.values[item] = 4 * runs.values[item] + convert<i32>(runs.offsets[item] + runs.total);
        }
        return runs.values;
      };
      check_groups(holding, by_warp, random_vector<i32>(holding.size(), 5, 1, 1000), step, [&](Numbers runs) {
        Numbers decoded;
        for (const i32 value : runs) {
          for (i32 offset = 0; offset < value % 4; ++offset) decoded.push_back(4 * value + offset);
        }
        for (i64 place = first; i32 & result : runs)
          result = at_or(decoded, place++, 0) + static_cast<i32>(decoded.size());
        return runs;
      });
    }
  });
}

TEST_CASE("merge sorts are stable, and sort only as many as they are told") {
  constexpr auto by_top_bits = [](auto a, auto b) { return a >> 28 < b >> 28; };
  for_all_groups([&](bool by_warp, const Holding& holding) {
    const Numbers given = random_vector<i32>(holding.size(), 6);
    for (const u32 count : {0U, 23U, holding.size() * 2 / 3, ~0U}) {
      CAPTURE(count);
      const auto sort = [&](const Items& x) {
        return (by_warp ? warp::merge_sort : block::merge_sort)(x, by_top_bits, count);
      };
      check_groups(holding, by_warp, given, sort, [&](Numbers x) {
        std::stable_sort(x.begin(), x.begin() + std::min<i64>(count, std::ssize(x)), by_top_bits);
        return x;
      });
    }
    const auto sort_places = [&](const Items& x) {
      const Items keys = each(x, [](const AnyValue& value) -> AnyValue { return convert<i8>(value >> 28); });
      return (by_warp ? warp::merge_sort_pairs : block::merge_sort_pairs)(keys, own_places(by_warp, holding.items))
          .values;
    };
    check_groups(holding, by_warp, given, sort_places, [&](const Numbers& x) { return stable_places(x, by_top_bits); });
  });
}

TEST_CASE("a warp's radix sorts and ranks are stable, and look only at their bits") {
  for (const Holding& holding : holdings) {
    const Numbers given = random_vector<i32>(holding.size(), 8);
    check_groups(
        holding, true, given, [](const Items& x) { return warp::radix_sort(x); },
        [](Numbers x) {
          std::sort(x.begin(), x.end());
          return x;
        });
    const auto sort_places = [&](const Items& x) {
      return warp::radix_sort_pairs(x, own_places(true, holding.items),
                                    {.begin_bit = 2, .end_bit = 5, .descending = true})
          .values;
    };
    check_groups(holding, true, given, sort_places,
                 [](const Numbers& x) { return stable_places(x, [](i32 a, i32 b) { return (a & 28) > (b & 28); }); });
    check_groups(
        holding, true, given, [](const Items& x) { return warp::radix_rank(x, 3); },
        [](const Numbers& x) {
          return stable_places(stable_places(x, [](i32 a, i32 b) { return (a & 7) < (b & 7); }), std::less{});
        });
  }
}

TEST_CASE("items need one type, and places, lengths and samples must be integers") {
  const std::vector<std::pair<void (*)(const Items&), const char*>> mistakes{
      {[](const Items& floats) { block::reduce(Items{1, floats[0]}, ops::plus); }, "have i32 and f32"},
      {[](const Items& floats) { block::scatter(floats, floats); }, "scatter must be integers, not f32"},
      {[](const Items& floats) { warp::gather(floats, floats); }, "gather must be integers"},
      {[](const Items& floats) { block::run_length_decode(floats, floats, 0, 1); }, "runs must be integers"},
      {[](const Items& floats) { warp::histogram(floats, shared<u32>(4), 4); }, "histogram must be integers"},
      {[](const Items& floats) { block::gather(floats, Items{0, 1}); }, "one place for each item"}};
  for (const auto& mistake : mistakes) {
    CHECK_THROWS_MATCHES(trace_ptx("wrong", {.block = 32}, sm_90, [&] { mistake.first({parameter(Scalar::f32)}); }),
                         Error, is_error(ErrorKind::trace, "arrange_test.cpp:", mistake.second));
  }
}

Value<bool> is_larger(const Value<f32>& a, const Value<f32>& b) { return a > b; }

TEST_CASE("typed arrays keep their shape, and a plain function can compare") {
  const auto typed = kernel("typed", {.block = 3}, [](Global<f32> data, Global<bool> heads) {
    const Value sorted = block::merge_sort(load<2>(data + 2 * thread_index()), is_larger);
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
