#include <ptxx/collectives/merge/merge_tile.hpp>

#include <bit>
#include <deque>

#include "groups.hpp"

namespace ptxx::block {
namespace {

// Takes the records of two sorted lists in order, one at a time. Once both are used up it gives the slots after the
// first list, which mean nothing. It counts in bytes, which spares a multiplication for each key.
class TwoCursors {
 public:
  struct List {
    Value<u32> next;
    Value<u32> end;
  };
  struct Taken {
    AnyValue key;
    Value<u32> slot;
  };

  TwoCursors(const AnyPointer& keys, const List& a, const List& b)
      : keys_(keys),
        bytes_(keys.element().size()),
        a_end_(a.end * bytes_),
        b_end_(b.end * bytes_),
        a_(a.next * bytes_),
        b_(b.next * bytes_),
        a_key_(keys[a.next]),
        b_key_(keys[b.next]) {}

  Taken take(const Comparator& less) {
    const Value<bool> from_b = b_ < b_end_ && (a_ >= a_end_ || less(b_key_, a_key_));
    const AnyValue key = select(from_b, b_key_, a_key_);
    const Value<u32> offset = select(from_b, b_, a_);
    const Value<u32> after = offset + bytes_;
    const AnyValue next = *(keys_.as(Scalar::u8) + after).as(keys_.element());
    a_ = select(from_b, a_, after);
    b_ = select(from_b, after, b_);
    a_key_ = select(from_b, a_key_, next);
    b_key_ = select(from_b, next, b_key_);
    return {key, offset / bytes_};
  }

  [[nodiscard]] Value<bool> first_list_is_at(const Value<u32>& slot) const { return a_ == slot * bytes_; }

 private:
  AnyPointer keys_;
  u32 bytes_;
  Value<u32> a_end_;
  Value<u32> b_end_;
  AnyValue a_;
  AnyValue b_;
  AnyValue a_key_;
  AnyValue b_key_;
};

}  // namespace

MergeTile::MergeTile(const std::vector<Layout>& columns, u32 items, const Comparator& less, collectives::Group group,
                     Location where)
    : group_(group), items_(items), less_(less) {
  const AtLine at{where};
  if (columns.empty() || items == 0) {
    throw_trace_error("a MergeTile needs a column, and at least one item a thread");
  }
  const u32 threads = most_threads_in(group, "a merge tile");
  starts_ = shared_by(group, Scalar::u32, threads);
  const u32 slots = capacity(threads, items) + items + 1;
  for (const Layout layout : columns) { columns_.push_back(shared_by(group, layout, slots)); }
}

// Cursors read a little past the last key, though they never compare what they find there.
void MergeTile::publish(const Value<u32>& count) const {
  for (const Value slot : range(rank_in(group_), items_ + 1, threads_in(group_), {.unroll = false})) {
    columns_.front()[count + slot] = zero_of(columns_.front().element());
  }
  sync_group(group_);
}

void MergeTile::put(const std::vector<Items>& columns, const Value<u32>& first, const Value<u32>& count) const {
  const auto put_record = [&](u32 item) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      (columns_[column] + first)[item] = columns[column][item];
    }
  };
  if (count.constant_bits() == items_) {
    for (u32 item = 0; item < items_; ++item) { put_record(item); }
    return;
  }
  for (u32 item = 0; item < items_; ++item) {
    if_ (item < count) { put_record(item); }
  }
}

// Only neighbours are exchanged, which keeps equal keys in order.
void MergeTile::sort_in_thread(const Value<u32>& first, const Value<u32>& count) const {
  const bool whole = count.constant_bits() == items_;
  const auto exists = [&](u32 item) { return whole ? Value<bool>{true} : Value<bool>{item < count}; };
  std::vector<std::deque<AnyVar>> held(columns_.size());
  for (std::size_t column = 0; column < held.size(); ++column) {
    const AnyPointer own = columns_[column] + first;
    const AnyValue nothing = zero_of(own.element());
    for (u32 item = 0; item < items_; ++item) {
      const Value<bool> present = exists(item);
      held[column].emplace_back(select(present, own[item], nothing));
    }
  }
  const auto order_neighbours = [&](u32 low) {
    const Value<bool> swaps = exists(low + 1) && less_(held.front()[low + 1], held.front()[low]);
    for (std::deque<AnyVar>& column : held) {
      const AnyValue earlier = column[low];
      const AnyValue later = column[low + 1];
      column[low] = select(swaps, later, earlier);
      column[low + 1] = select(swaps, earlier, later);
    }
  };
  for ([[maybe_unused]] const Value round : range(0U, (items_ + 1) / 2, 1, {.unroll = false})) {
    for (u32 low = 0; low + 1 < items_; low += 2) { order_neighbours(low); }
    for (u32 low = 1; low + 1 < items_; low += 2) { order_neighbours(low); }
  }
  std::vector<Items> sorted;
  sorted.reserve(held.size());
  for (const std::deque<AnyVar>& column : held) { sorted.emplace_back(column.begin(), column.end()); }
  put(sorted, first, count);
}

// The merge path: a search for the first record of the first list that does not come before the share's position.
Value<u32> MergeTile::start_in_first_list(const Share& share) const {
  const AnyPointer& keys = columns_.front();
  const Value before = share.position - share.begin;
  Var<u32> low = share.position - min(before, share.end - share.middle);
  Var<u32> high = min(share.position, share.middle);
  const AnyPointer opposite = keys + (share.middle + share.position - 1);
  while_ (low < high) {
    const Value<u32> probe = (low + high) >> 1;
    const AnyValue a = keys[probe];
    const AnyValue b = *(opposite - probe);
    const Value b_first = less_(b, a);
    high = select(b_first, probe, high);
    low = select(b_first, low, probe + 1);
  }
  return low;
}

void MergeTile::merge_pairs(const Share& share) const {
  const Value start = start_in_first_list(share);
  starts_[rank_in(group_)] = start;
  TwoCursors cursors{columns_.front(), {start, share.middle}, {share.middle + share.position - start, share.end}};
  std::vector<Items> merged(columns_.size());
  for (u32 item = 0; item < items_; ++item) {
    const TwoCursors::Taken taken = cursors.take(less_);
    merged.front().push_back(taken.key);
    for (std::size_t column = 1; column < merged.size(); ++column) {
      merged[column].emplace_back(columns_[column][taken.slot]);
    }
  }
  sync_group(group_);

  // Under a comparator that is no strict weak order, a thread may stop where the next did not start. Storing would
  // then lose records, so the lists stay as they are.
  const Value left = share.end - share.position;
  const Value<bool> meets_next = left <= items_ || cursors.first_list_is_at(starts_[rank_in(group_) + 1]);
  if_ (sync_group_all(group_, meets_next)) {
    if_ (left >= items_) {
      put(merged, share.position, items_);
    } else {
      put(merged, share.position, left);
    }
  }
  sync_group(group_);
}

void MergeTile::sort(const Value<u32>& count) const {
  publish(count);
  const Value<u32> first = min(rank_in(group_) * items_, count);
  if (items_ > 1) {
    if_ (count - first >= items_) {
      sort_in_thread(first, items_);
    } else if_ (first < count) {
      sort_in_thread(first, count - first);
    }
    sync_group(group_);
  }
  Var<u32> threads_per_list = 1;
  while_ (threads_per_list* items_ < count) {
    const Value<u32> length = threads_per_list * items_;
    const Value<u32> begin = min((rank_in(group_) & ~(2 * threads_per_list - 1)) * items_, count);
    merge_pairs({begin, min(begin + length, count), min(begin + 2 * length, count), first});
    threads_per_list *= 2;
  }
}

// Each pair of lists gets whole threads, so that no thread's records lie in two pairs.
MergeTile::Share MergeTile::share_among(const std::vector<Value<u32>>& ends) const {
  const Value<u32> own = rank_in(group_) * items_;
  AnyValue begin = 0U;
  AnyValue middle = ends[0];
  AnyValue end = ends[1];
  AnyValue position = own;
  AnyValue taken = 0U;
  for (std::size_t list = 2; list < ends.size(); list += 2) {
    const Value<u32> length_before = list == 2 ? ends[1] : Value<u32>{ends[list - 1] - ends[list - 3]};
    taken = taken + (length_before + (items_ - 1)) / items_ * items_;
    const Value<bool> reached = own >= taken;
    begin = select(reached, ends[list - 1], begin);
    middle = select(reached, ends[list], middle);
    end = select(reached, ends[list + 1], end);
    position = select(reached, ends[list - 1] + (own - taken), position);
  }
  return {begin, middle, end, min(position, end)};
}

void MergeTile::merge(std::vector<Value<u32>> ends) const {
  if (!std::has_single_bit(ends.size())) {
    throw_trace_error("the number of lists to merge must be a power of two; add empty ones");
  }
  publish(ends.back());
  if (ends.size() <= 2) {
    if (ends.size() == 2) { merge_pairs(share_among(ends)); }
    return;
  }
  // A loop has one copy of the code, and is over as soon as only empty lists follow the first.
  std::deque<Var<u32>> left(ends.begin(), ends.end());
  while_ (left.front() < ends.back()) {
    merge_pairs(share_among({left.begin(), left.end()}));
    for (std::size_t list = 0; list + 1 < left.size(); ++list) {
      left[list] = 2 * list + 1 < left.size() ? Value<u32>{left[2 * list + 1]} : ends.back();
    }
  }
}

}  // namespace ptxx::block
