#include "top_k/shortlist.hpp"

namespace ptxx::algorithms {
namespace {

constexpr auto in_entry_order = [](const AnyValue& a, const AnyValue& b) { return entry_precedes(a, b); };

}  // namespace

Shortlist::Shortlist(Layout entry, Shape shape, const Value<u32>& wanted)
    : shape_(shape),
      wanted_(wanted),
      pool_(shared(entry, shape.pool())),
      pooled_(shared<u32>(1)),
      kept_({entry}, shape.sort_items(), Comparator::over(in_entry_order)),
      cut_(zero_of(entry)) {}

Value<bool> Shortlist::admit(const Offer& offer) const {
  const AnyValue cut = cut_;
  AnyValue lowest_code = code_of(offer.entries.front());
  for (const AnyValue& entry : offer.entries) { lowest_code = min(lowest_code, code_of(entry)); }
  Var<bool> crowded = false;
  if_ (vote_any(lowest_code <= code_of(cut))) {
    std::vector<Value<u32>> joining;
    AnyValue total = 0U;
    for (u32 item = 0; item < offer.entries.size(); ++item) {
      const Value counts = offer.counts(item);
      const Value beyond = entry_precedes(cut, offer.entries[item]);
      joining.push_back(ballot(counts && !beyond));
      total = total + convert<u32>(popcount(joining.back()));
    }
    Var<u32> reserved = 0;
    if_ (lane_index() == 0) { reserved = atomic_add(pooled_, total); }
    AnyValue next = shuffle(reserved, 0);
    for (u32 item = 0; item < offer.entries.size(); ++item) {
      if_ ((joining[item] & 1U << lane_index()) != 0) {
        pool_[next + convert<u32>(popcount(joining[item] & lanes_below()))] = offer.entries[item];
      }
      next = next + convert<u32>(popcount(joining[item]));
    }
    crowded = next > shape_.crowd();
  }
  return crowded;
}

void Shortlist::for_each_pooled(const Value<u32>& count, const EntryVisitor& visit) const {
  for (const Value slot : range(thread_index(), count, block_size())) { visit(pool_[slot]); }
}

void Shortlist::prune(const AnyValue& first_position, const AnyValue& last_position) {
  const Layout entry = pool_.element();
  const Layout word = word_of(entry);
  const Value<u32> count = *pooled_;
  const Value<u32> room = Shape::room_for(wanted_);
  if_ (count > room) {
    AnyVar lowest = code_of(cut_);
    AnyVar highest = zero_of(word);
    for_each_pooled(count, [&](const AnyValue& one) {
      lowest = min(lowest, code_of(one));
      highest = max(highest, code_of(one));
    });
    const block::Extremes codes = block::reduce_extremes({lowest, highest});
    const AnyValue found =
        find_cut({make_entry(entry, codes.lowest, first_position), make_entry(entry, codes.highest, last_position),
                  convert(count, word), convert(wanted_, word), convert(room, word),
                  [&](const EntryVisitor& visit) { for_each_pooled(count, visit); }});
    const Value lowers = entry_precedes(found, cut_);
    cut_ = select(lowers, found, cut_);
  }
  sync_block();
  if_ (thread_index() == 0) { *pooled_ = 0U; }
  sync_block();
  for_each_pooled(count, [&](const AnyValue& one) {
    if_ (!entry_precedes(cut_, one)) {
      const Value slot = atomic_add(pooled_, 1U);
      entries()[slot] = one;
    }
  });
  sync_block();
  count_ = *pooled_;
  for (const Value slot : range(thread_index(), count_, block_size(), {.unroll = false})) {
    pool_[slot] = entries()[slot];
  }
  sync_block();
}

// Tiles are visited in the order of their reversed bits. In their own order, each tile of sorted keys would displace
// all that came before it.
void Shortlist::collect(const Value<u32>& tiles, const Value<u64>& begin, const Value<u64>& end,
                        const std::function<Value<bool>(const Value<u32>&)>& take) {
  const Layout entry = pool_.element();
  const Value<u64> last = max(end, 1U) - 1;
  cut_ = make_entry(entry, ~u64{0}, last);
  if_ (thread_index() == 0) { *pooled_ = 0U; }
  sync_block();
  const Value<u32> bits = convert<u32>(bit_width(max(tiles, 1U) - 1));
  const Value<u32> steps = 1U << bits;
  for (const Value step : range(0U, steps, 1, {.unroll = false})) {
    const Value<u32> tile = bit_reverse(step) >> (32 - bits);
    Var<bool> must_prune = step == steps - 1;
    if_ (tile < tiles) {
      const Value crowded = take(tile);
      must_prune = must_prune || crowded;
    }
    if_ (sync_block_any(must_prune)) { prune(begin, last); }
  }
}

// Where there is a thread for each entry, it is soonest done by counting those before its own. The pool has a copy.
void Shortlist::sort() const {
  if (Shape::room_for(shape_.most_wanted) > shape_.threads) {
    kept_.sort(count_);
    return;
  }
  if_ (thread_index() < count_) {
    const AnyValue own = pool_[thread_index()];
    entries()[count_before(own, pool_, count_)] = own;
  }
  sync_block();
}

}  // namespace ptxx::algorithms
