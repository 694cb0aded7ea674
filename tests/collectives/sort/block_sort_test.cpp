#include <ptxx/collectives.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/sort_keys.hpp"

namespace ptxx {
namespace {

Items load_blocked(const AnyPointer& from, u32 count) {
  Items items;
  for (u32 item = 0; item < count; ++item) items.emplace_back(from[thread_index() * count + item]);
  return items;
}

void store_blocked(const AnyPointer& to, const Items& items) {
  for (std::size_t item = 0; item < items.size(); ++item) to[thread_index() * items.size() + item] = items[item];
}

// The kernel sorts its first argument in place, and writes where each key was to its second.
void check_kernel(const AnyKernel& sort, Scalar key, const KeyBits& keys, const SortOptions& options) {
  const Stream stream{test_device()};
  const std::vector<u8> bytes = packed_keys(key, keys);
  const Buffer<u8> data = stream.upload(bytes);
  const Buffer<u32> origins = stream.allocate<u32>(keys.size());
  stream.launch(sort, {.grid = 1}, data, origins, static_cast<u32>(keys.size()));
  const std::vector<u32> order = stable_order(key, keys, options);
  CHECK(first_difference(stream.download(data), reordered(bytes, size_of(key), order), size_of(key)) == -1);
  CHECK(stream.download(origins) == order);
}

TEST_CASE("block::radix_sort_pairs is stable for any block") {
  struct Case {
    BlockShape block;
    u32 items;
    Scalar key;
    SortOptions options;
  };
  for (const Case& test :
       {Case{1, 5, Scalar::i16}, Case{33, 3, Scalar::f32, {.descending = true}}, Case{100, 2, Scalar::f64},
        Case{{16, 4}, 4, Scalar::i32, {3, 14}}, Case{1024, 1, Scalar::u8}, Case{32, 2, Scalar::u64, {7, 7}}}) {
    const AnyKernel sort{"sort_pairs", {.block = test.block}, [&] {
                           const AnyPointer keys = pointer_parameter(test.key);
                           const AnyPointer origins = pointer_parameter(Scalar::u32);
                           parameter(Scalar::u32);
                           Items positions;
                           for (u32 item = 0; item < test.items; ++item)
                             positions.emplace_back(thread_index() * test.items + item);
                           const auto sorted =
                               block::radix_sort_pairs(load_blocked(keys, test.items), positions, test.options);
                           store_blocked(keys, sorted.keys);
                           store_blocked(origins, sorted.values);
                         }};
    const auto count = static_cast<std::size_t>(test.block.x * test.block.y) * test.items;
    for (const Spread spread : {Spread::uniform, Spread::extremes}) {
      INFO(count << " keys of " << name_of(test.key));
      check_kernel(sort, test.key, make_keys(test.key, spread, count, 1), test.options);
    }
  }
}

TEST_CASE("block sorts and ranks may follow each other in a loop") {
  constexpr u32 threads = 100;
  const auto sort = kernel("sort_twice", {.block = threads}, [&](Global<i32> keys, Global<u32> ranks) {
    for (const Value row : range(2U)) {
      const Value at = row * threads + thread_index();
      ranks[at] = block::radix_rank(convert<u32>(keys[at]), 3);
      keys[at] = block::radix_sort(keys[at]);
    }
  });
  const Stream stream{test_device()};
  std::vector<i32> host = random_vector<i32>(2 * threads, 2);
  const Buffer<i32> keys = stream.upload(host);
  const Buffer<u32> ranks = stream.allocate<u32>(host.size());
  stream.launch(sort, {.grid = 1}, keys, ranks);

  std::vector<u32> expected_ranks(host.size());
  for (const u32 first : {0U, threads}) {
    const auto row = host.begin() + first;
    const std::vector<u32> order = stable_order(Scalar::u32, KeyBits(row, row + threads), {.end_bit = 3});
    for (u32 place = 0; place < threads; ++place) expected_ranks[first + order[place]] = place;
    std::sort(row, row + threads);
  }
  CHECK(stream.download(keys) == host);
  CHECK(stream.download(ranks) == expected_ranks);
}

TEST_CASE("a stable TileSort sorts any number of keys of any spread") {
  for (const auto& shape : {std::pair{Scalar::u32, 3U}, {Scalar::f32, 31U}, {Scalar::i64, 21U}, {Scalar::i16, 9U}}) {
    constexpr u32 threads = 96;
    const Scalar key = shape.first;
    const u32 items = shape.second;
    const AnyKernel sort{"tile_sort", {.block = threads}, [&] {
                           const KeyOrder order{key};
                           const AnyPointer keys = pointer_parameter(order.bits_type());
                           const AnyPointer origins = pointer_parameter(Scalar::u32);
                           const Value<u32> count = parameter(Scalar::u32);
                           const block::TileSort sorter{order, {.items = items}};
                           for (const Value slot : range(thread_index(), count, threads))
                             sorter.slots()[slot] = keys[slot];
                           sorter.sort(block::TileSort::leading(count));
                           for (const Value place : range(thread_index(), count, threads)) {
                             keys[place] = sorter.key_at(place);
                             origins[place] = sorter.slot_at(place);
                           }
                         }};
    for (const Spread spread : all_spreads) {
      for (const u32 count : {1U, 50U, threads * items - 40, threads * items}) {
        INFO(count << " keys of " << name_of(key) << ", spread " << static_cast<int>(spread));
        check_kernel(sort, key, make_keys(key, spread, count, count), {});
      }
    }
    // One frequent key sends the sort looking for few different ones, of which there are just enough or too many.
    for (const u32 others : {255U, 256U, 400U}) {
      KeyBits keys(std::min(others + 160, threads * items));
      for (u32 index = 0; index < others && index < keys.size(); ++index) keys[index] = 1 + index * 7919 % 30'011;
      check_kernel(sort, key, keys, {});
    }
    // As floats, these are both zeros and two NaNs, whose bits differ though their codes do not.
    const KeyBits few{0, 0x80000000, 0x7fc00000, 0xffc00001, 5};
    KeyBits mixed = make_keys(key, Spread::uniform, std::size_t{threads} * items, 1);
    for (u64& bits : mixed) bits = size_of(key) == 2 ? bits % few.size() : few[bits % few.size()];
    check_kernel(sort, key, mixed, {});
    // Keys repeat, and those of some groups differ in their lowest bits alone, which a guess does not see.
    for (const u32 copies : {4U, 20U, 33U, 41U, 65U, 90U, 124U, 140U, 250U}) {
      const u32 groups = (threads * items + copies - 1) / copies;
      for (const u32 mixed_groups : {0U, 1U, 3U, groups}) {
        KeyBits keys = make_keys(key, Spread::uniform, std::size_t{threads} * items, copies);
        for (auto index = static_cast<u32>(keys.size()); index-- > 0;) {
          const u64 low_bits = index % groups < mixed_groups ? keys[index] % 4 : 0;
          keys[index] = keys[index % groups] / 4 * 4 + low_bits;
        }
        INFO(copies << " copies of " << name_of(key) << ", " << mixed_groups << " groups mixed");
        check_kernel(sort, key, keys, {});
      }
    }
  }
}

TEST_CASE("a stable TileSort of keys alone keeps the bits and the order of zeros and NaNs") {
  constexpr u32 threads = 64;
  for (const auto& shape : {std::pair{Scalar::f32, 5U}, {Scalar::f32, 23U}, {Scalar::f16, 31U}, {Scalar::bf16, 9U}}) {
    for (const bool descending : {false, true}) {
      const Scalar key = shape.first;
      const u32 items = shape.second;
      const AnyKernel sort{"tile_sort", {.block = threads}, [&] {
                             const KeyOrder order{key, descending};
                             const AnyPointer keys = pointer_parameter(order.bits_type());
                             const Value<u32> count = parameter(Scalar::u32);
                             const block::TileSort sorter{order, {.items = items, .tells_slots = false}};
                             const auto own = [&] { return range(thread_index(), count, threads); };
                             for (const Value slot : own()) sorter.slots()[slot] = keys[slot];
                             sorter.sort(block::TileSort::leading(count));
                             for (const Value place : own()) keys[place] = sorter.key_at(place);
                           }};
      const auto check = [&](const KeyBits& keys) {
        const Stream stream{test_device()};
        const std::vector<u8> bytes = packed_keys(key, keys);
        const Buffer<u8> data = stream.upload(bytes);
        stream.launch(sort, {.grid = 1}, data, static_cast<u32>(keys.size()));
        const auto expected = reordered(bytes, size_of(key), stable_order(key, keys, {.descending = descending}));
        CHECK(first_difference(stream.download(data), expected, size_of(key)) == -1);
      };
      for (const u32 count : {1U, 70U, threads * items}) {
        CAPTURE(name_of(key), items, descending, count);
        for (const Spread spread : all_spreads) check(make_keys(key, spread, count, count));
        KeyBits nans = make_keys(key, Spread::uniform, count, 1);
        for (u64& bits : nans) bits |= u64{0x7fc0} << (8 * size_of(key) - 16);
        check(nans);
      }
    }
  }
}

TEST_CASE("a TileSort that is not stable sorts keys, and refuses floats whose order would show") {
  constexpr u32 threads = 64;
  for (const u32 items : {9U, 31U}) {
    const auto sort =
        kernel("tile_sort", {.block = threads}, [&](Global<u32> keys, Value<u32> count, Global<u32> sorted) {
          const block::TileSort sorter{KeyOrder{Scalar::f32}, {.items = items, .stable = false}};
          for (const Value slot : range(thread_index(), count, threads)) sorter.slots()[slot] = keys[slot];
          if_ (sorter.sort(block::TileSort::leading(count))) {
            for (const Value place : range(thread_index(), count, threads)) keys[place] = sorter.key_at(place);
            *sorted = 1;
          }
        });
    const Stream stream{test_device()};
    for (const Spread spread : all_spreads) {
      INFO(items << " items, spread " << static_cast<int>(spread));
      KeyBits keys = make_keys(Scalar::f32, spread, threads * items - 7, items);
      const auto shows = [](u64 key) { return key == 0x80000000 || std::isnan(number_of(Scalar::f32, key)); };
      if (spread != Spread::extremes) std::erase_if(keys, shows);
      const std::vector<u8> bytes = packed_keys(Scalar::f32, keys);
      const Buffer<u8> data = stream.upload(bytes);
      const Buffer<u32> sorted = stream.zeros<u32>(1);
      stream.launch(sort, {.grid = 1}, Span<u32>{AnySpan{data}}, keys.size(), sorted);
      CHECK(stream.download_value(sorted) == (spread == Spread::extremes ? 0 : 1));
      const std::vector<u8> expected =
          spread == Spread::extremes ? bytes : reordered(bytes, 4, stable_order(Scalar::f32, keys, {}));
      CHECK(first_difference(stream.download(data), expected, 4) == -1);
    }
  }
}

TEST_CASE("misused block sorts are refused while tracing") {
  const auto traced = [](auto body) { return trace_ptx("refused", {.block = 48}, sm_90, body); };
  CHECK_THROWS_MATCHES(traced([] { block::radix_sort(thread_index(), {.end_bit = 40}); }), Error,
                       is_error(ErrorKind::configuration, "end_bit is 40"));
  CHECK_THROWS_MATCHES(traced([] { block::radix_rank(thread_index(), 9); }), Error,
                       is_error(ErrorKind::trace, "not 9"));
  CHECK_THROWS_MATCHES(traced([] { block::TileSort(KeyOrder{Scalar::u32}, {}); }), Error,
                       is_error(ErrorKind::trace, "48 threads"));
}

}  // namespace
}  // namespace ptxx
