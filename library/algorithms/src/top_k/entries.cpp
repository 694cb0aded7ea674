#include "top_k/entries.hpp"

#include <ptxx/collectives/scan.hpp>

#include <bit>

#include "base/device_operator.hpp"

namespace ptxx::algorithms {
namespace {

// The values from `low` to `low + span` of the codes, or of the positions.
struct Interval {
  AnyVar low;
  AnyVar span;

  Interval(const AnyValue& lowest, const AnyValue& highest) : low(lowest), span(highest - lowest) {}

  void narrow_to(const AnyValue& bin, const Value<u32>& shift) {
    const AnyValue skipped = bin << shift;
    low += skipped;
    span = min(span - skipped, (convert(1, bin.layout()) << shift) - 1U);
  }
};

}  // namespace

AnyValue make_entry(Layout entry, const AnyValue& code, const AnyValue& position) {
  return aggregate_of(entry, convert_all({position, code}, word_of(entry)));
}

Items entries_of(const Items& keys, const Value<u64>& first, Tile tile, const KeyOrder& order, Layout entry) {
  const AnyValue first_word = convert(first, word_of(entry));
  Items entries;
  for (u32 item = 0; item < keys.size(); ++item) {
    entries.push_back(make_entry(entry, order.encode(keys[item]), first_word + block::position_in_tile(tile, item)));
  }
  return entries;
}

Value<bool> entry_precedes(const AnyValue& a, const AnyValue& b) {
  if (a.layout().size() == sizeof(u64)) { return bit_cast<u64>(a) < bit_cast<u64>(b); }
  return code_of(a) < code_of(b) || (code_of(a) == code_of(b) && position_of(a) < position_of(b));
}

Value<u32> count_before(const AnyValue& entry, const AnyPointer& entries, const Value<u32>& count) {
  Var<u32> before = 0;
  for (const Value index : range(count)) {
    const AnyValue other = entries[index];
    if_ (entry_precedes(other, entry)) { before += 1; }
  }
  return before;
}

AnyValue find_cut(const Contest& contest) {
  const Layout entry = contest.lowest.layout();
  const Layout word = word_of(entry);
  const u32 threads = declared_block_size("top_k");
  const u32 bins = cut_counters(threads);
  const auto bin_bits = static_cast<u32>(std::countr_zero(bins));
  const SharedScope scope;
  const Shared<u32> counters = shared<u32>(bins);
  const AnyPointer verdict = shared(word, 3);
  const Value first_bin = thread_index() * (bins / threads);

  Interval codes{code_of(contest.lowest), code_of(contest.highest)};
  Interval positions{position_of(contest.lowest), position_of(contest.highest)};
  // The entries before the intervals, and those up to their end.
  AnyVar before = zero_of(word);
  AnyVar through = contest.count;
  while_ (through > contest.room && (codes.span | positions.span) != 0U) {
    const Value<bool> by_position = codes.span == 0U;
    const AnyValue span = select(by_position, positions.span, codes.span);
    const Value<u32> shift = max(convert<u32>(bit_width(span)), bin_bits) - bin_bits;
    store(counters + first_bin, Items(bins / threads, AnyValue{0U}));
    sync_block();
    contest.for_each([&](const AnyValue& one) {
      const AnyValue code = code_of(one) - codes.low;
      const AnyValue position = position_of(one) - positions.low;
      if_ (code <= codes.span && position <= positions.span) {
        atomic_add(counters + convert<u32>(select(by_position, position, code) >> shift), 1U);
      }
    });
    sync_block();

    Items counts = convert_all(load(counters + first_bin, bins / threads), word);
    if (contest.add_other_blocks) { counts = contest.add_other_blocks(counts); }
    const auto sums = block::scan(counts, ops::plus, AnyValue{before});
    for (u32 item = 0; item < counts.size(); ++item) {
      if_ (sums.exclusive[item] < contest.wanted && sums.inclusive[item] >= contest.wanted) {
        verdict[0] = first_bin + item;
        verdict[1] = sums.exclusive[item];
        verdict[2] = sums.inclusive[item];
      }
    }
    sync_block();
    const AnyValue bin = verdict[0];
    before = verdict[1];
    through = verdict[2];
    if_ (by_position) {
      positions.narrow_to(bin, shift);
    } else {
      codes.narrow_to(bin, shift);
    }
  }
  return make_entry(entry, codes.low + codes.span, positions.low + positions.span);
}

}  // namespace ptxx::algorithms
