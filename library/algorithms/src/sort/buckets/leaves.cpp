#include "sort/buckets/leaves.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

namespace ptxx::algorithms {

Extent Leaf::part_of(const Value<u32>& count) const {
  const Value share = (count + parts - 1) / parts;
  const Value begin = min(part * share, count);
  return {begin, min(count - begin, share)};
}

Leaf Leaf::load(const Global<u32>& list, const Value<u32>& index, Scalar code_type) {
  const Items word = ptxx::load(list + index * words, words);
  const AnyValue code = convert(convert<u64>(word[7]) << 32 | word[6], code_type);
  return {{word[0], word[1], word[2]},
          word[3] & 0xffffU,
          word[4] >> 16,
          word[4] & most_parts,
          code,
          word[5],
          word[3] >> 16};
}

void Leaf::store(const Global<u32>& list, const Value<u32>& index) const {
  ptxx::store(list + index * words,
              {parent.begin, parent.first_tile, parent.tiles, counted_codes << 16 | bucket, part << 16 | parts,
               loose_keys, convert<u32>(code), convert<u32>(convert<u64>(code) >> 32)});
}

Value<u32> LeafList::take(const Value<u32>& count) const {
  const SharedScope scope;
  const Shared<u32> first = shared<u32>(1);
  if_ (thread_index() == 0) { *first = reserve(count); }
  sync_block();
  return *first;
}

void list_leaves(const BucketMap& map, const Value<u32>& buckets, const Sample& sample, const Value<u32>& count,
                 const Parent& parent, const LeafList& list) {
  const Value bucket = min(thread_index(), buckets - 1);
  const BucketMap::OnlyCode only = map.only_code(bucket);
  Var parts = 0U;
  if_ (only.exists) {
    const Sample::Stretch stretch = sample.equal_range(only.code);
    parts = min(1 + (stretch.end - stretch.begin) * (count / sample.size()) / list.part_size, Leaf::most_parts);
  }
  const Value<u32> leaves = select(thread_index() < buckets, max(parts, 1U), 0U);
  const auto all = block::scan(leaves, ops::plus);
  const Value first = list.take(all.total);
  for (const Value part : range(0U, leaves, 1, {.unroll = false})) {
    Leaf{parent, bucket, part, parts, only.code}.store(list.leaves, first + all.exclusive + part);
  }
}

Value<bool> can_be_filled_in(const KeyOrder& order, bool has_values, const AnyValue& code) {
  return has_values ? Value<bool>{false} : Value<bool>{!order.any_shared(code, code)};
}

LeafFinisher::LeafFinisher(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, u32 items, bool stable)
    : order_(order),
      tiles_(tiles),
      out_(out),
      items_(items),
      stable_(stable),
      gather_(tiles, items, Gather::Arrangement::by_block) {}

Value<bool> LeafFinisher::finish(const Leaf& leaf) {
  Var is_done = true;
  if_ (leaf.parts == 0) {
    is_done = sort(leaf);
  } else {
    place_part(leaf);
  }
  return is_done;
}

Value<bool> LeafFinisher::sort(const Leaf& leaf) {
  const u32 threads = declared_block_size("a sort");
  const u32 piece = tiles_.format().piece;
  const SharedScope scope;
  const block::TileSort sorter{order_, tile_sort_shape(out_, items_, stable_)};

  // A warp starts its bulk copies one by one, so the runs are shared among the warps. They stay in order.
  const Value per_warp = (leaf.parent.tiles + (threads / warp_size - 1)) / (threads / warp_size);
  const Value own = warp_index() * per_warp + lane_index();
  const Run run =
      tiles_.run(leaf.parent.first_tile + own, leaf.bucket, lane_index() < per_warp && own < leaf.parent.tiles);
  gather_.begin();
  const auto slots = block::scan(run.pieces(piece) * piece, ops::plus);

  Var is_done = leaf.parent.tiles <= threads && slots.total <= sorter.capacity();
  if_ (is_done && slots.total != 0) {
    gather_.copy(0, sorter.slots(), run, slots.exclusive);
    if (out_.has_values()) { gather_.prefetch(1, run); }
    gather_.mark(run, slots.exclusive);
    const Extent extent{leaf.parent.begin + block::reduce(run.begin, ops::plus),
                        block::reduce(run.length(), ops::plus)};
    gather_.wait(slots.total * out_.keys().element().size());
    is_done = sorter.sort({gather_.rows(slots.total).present, slots.total, extent.count});
    if_ (is_done) {
      write_sorted(sorter, out_, extent, [&](const AnyPointer& values) {
        gather_.begin_unmarked();
        gather_.copy(1, values, run, slots.exclusive);
        gather_.wait(slots.total * values.element().size());
      });
    }
  }
  return is_done;
}

// In each tile, the records before the run are those of the lower buckets.
Extent LeafFinisher::extent_of(const Leaf& leaf) const {
  Var before = 0U;
  Var count = 0U;
  for (const Value tile : range(thread_index(), leaf.parent.tiles, block_size(), {.unroll = false})) {
    const Run run = tiles_.run(leaf.parent.first_tile + tile, leaf.bucket);
    before += run.begin;
    count += run.length();
  }
  return {leaf.parent.begin + block::reduce(before, ops::plus), leaf.loose_keys + block::reduce(count, ops::plus)};
}

void LeafFinisher::place_part(const Leaf& leaf) const {
  const Extent whole = extent_of(leaf);
  const Extent part = leaf.part_of(whole.count);
  const Value from = part.begin;
  const Value to = part.begin + part.count;
  const Value fills = can_be_filled_in(order_, out_.has_values(), leaf.code);
  if (fills.constant_bits() != 0) {
    if_ (fills) {
      const AnyValue key = order_.decode(leaf.code);
      const AnyPointer keys = out_.keys() + whole.begin;
      for (const Value place : range(from + thread_index(), to, block_size())) { keys[place] = key; }
    }
  }
  if (fills.constant_bits() != 1) {
    if_ (!fills) { copy_runs(leaf, whole, from, to); }
  }
}

Extent LeafFinisher::copy_unsorted(const Leaf& leaf) const {
  const Extent whole = extent_of(leaf);
  copy_runs(leaf, whole, 0U, whole.count);
  return whole;
}

// Copies the leaf's records `[from, to)`. Runs differ widely in length, so each record searches for its own.
void LeafFinisher::copy_runs(const Leaf& leaf, const Extent& whole, const Value<u32>& from,
                             const Value<u32>& to) const {
  constexpr u32 in_flight = 4;
  const u32 threads = declared_block_size("a sort");
  const SharedScope scope;
  const Shared<u32> ends = shared<u32>(threads);
  const Shared<u32> shifts = shared<u32>(threads);
  Var passed = 0U;
  for (const Value first : range(0U, leaf.parent.tiles, threads, {.unroll = false})) {
    const Value runs = min(leaf.parent.tiles - first, threads);
    const Value first_tile = leaf.parent.first_tile + first;
    const Run run = tiles_.run(first_tile + thread_index(), leaf.bucket, thread_index() < runs);
    const auto places = block::scan(run.length(), ops::plus, passed);
    ends[thread_index()] = places.inclusive;
    shifts[thread_index()] = run.begin - places.exclusive;
    sync_block();
    const Value end = min(places.total, to);
    for (const Value start : range(max(passed, from) + thread_index(), end, in_flight * threads, {.unroll = false})) {
      Items wanted;
      for (u32 row = 0; row < in_flight; ++row) { wanted.emplace_back(min(start + row * threads, end - 1)); }
      const Items found = partition_points(
          wanted, runs - 1, [&](const AnyValue& place, const Value<u32>& index) { return ends[index] <= place; });
      std::vector<Items> records(in_flight);
      for (u32 row = 0; row < in_flight; ++row) {
        const Value<u32> index = wanted[row] + shifts[found[row]];
        for (std::size_t column = 0; column < out_.size(); ++column) {
          records[row].emplace_back(tiles_.records(column, first_tile + found[row])[index]);
        }
      }
      for (u32 row = 0; row < in_flight; ++row) {
        if_ (start + row * threads < end) { write_record(out_, whole.begin + wanted[row], records[row]); }
      }
    }
    passed = places.total;
    sync_block();
  }
}

}  // namespace ptxx::algorithms
