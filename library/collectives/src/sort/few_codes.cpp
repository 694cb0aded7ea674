// A tile's different codes, in a hash table. If there are few, one move by their ranks sorts it.
#include <algorithm>
#include <bit>

#include "sort/tile_work.hpp"

namespace ptxx::block::sorting {
namespace {

// An entry is the slot of a key that has the code. The table, a list of its entries and their number lie in the words.
class CodeTable {
 public:
  explicit CodeTable(const TileWork& tile)
      : tile_(tile),
        threads_(declared_block_size("block::TileSort")),
        size_(std::bit_floor(
            std::min({1024U, WordSort::counters_for(tile.shape.items), threads_ * tile.shape.items * 2 / 3}))),
        most_codes_(std::min(size_ / 2, WordSort::digit_mask + 1)),
        list_(tile.words + size_),
        count_(list_ + most_codes_) {}

  // False if there are too many codes. In each round, a thread passes the keys that it finds, and then enters one.
  [[nodiscard]] Value<bool> fill() const {
    for (const Value index : range(thread_index(), size_, threads_, {.unroll = false})) { tile_.words[index] = absent; }
    if_ (thread_index() == 0) { *count_ = 0; }
    Var rows = tile_.occupancy.present;
    Var overflows = false;
    while_ (sync_block_any(rows != 0)) {
      Var fits = true;
      if_ (rows != 0) { fits = enter(first_slot(rows)); }
      overflows = sync_block_any(!fits);
      if_ (overflows) { break_(); }
      while_ (rows != 0) {
        if_ (find(tile_.words, first_slot(rows)) == absent) { break_(); }
        rows &= rows - 1;
      }
    }
    return !overflows;
  }

  // Copies the entries to the counters, each under the number of lower codes.
  void rank() const {
    const Value count = *count_;
    for (const Value own : range(thread_index(), count, threads_, {.unroll = false})) {
      const Value listed = list_[own];
      const AnyValue code = tile_.code_of(listed);
      Var lower = 0U;
      for (const Value other : range(count)) { lower += convert<u32>(tile_.code_of(list_[other]) < code); }
      tile_.counters[listed >> tile_.slot_bits] = lower << tile_.slot_bits | (listed & tile_.slot_mask());
    }
    sync_block();
  }

  void write_words() const {
    for (const Value row : range(0U, tile_.shape.items, 1, {.unroll = false})) {
      const Value slot = TileWork::own_slot(row);
      tile_.words[slot] = absent;
      if_ (tile_.has_key_in(row)) { tile_.words[slot] = (find(tile_.counters, slot) & ~tile_.slot_mask()) | slot; }
    }
  }

 private:
  // A table that is half empty hardly ever needs more.
  static constexpr u32 most_probes = 16;

  [[nodiscard]] static Value<u32> first_slot(const Value<u32>& rows) {
    return TileWork::own_slot(convert<u32>(countr_zero(rows)));
  }

  // What tells entries apart. Whole keys need no encoding for that, since two entries with one code get one rank.
  [[nodiscard]] AnyValue name_of(const Value<u32>& entry) const {
    if (!tile_.order.is_by_whole_keys()) { return tile_.code_of(entry); }
    return convert(tile_.slots[entry & tile_.slot_mask()], tile_.order.code_type());
  }

  [[nodiscard]] Value<u32> hash(const AnyValue& name) const {
    const Value mixed = convert<u32>(name) * 0x9e3779b1U + convert<u32>(convert<u64>(name) >> 32) * 0x85ebca77U;
    return mul_hi((mixed ^ mixed >> 15) * 0x846ca68bU, size_);
  }

  // The entry for a slot's code, or `absent`.
  [[nodiscard]] Value<u32> find(const Shared<u32>& table, const Value<u32>& slot) const {
    const AnyValue name = name_of(slot);
    Var index = hash(name);
    Var entry = table[index];
    while_ (entry != absent) {
      if_ (name_of(entry) == name) { break_(); }
      index = (index + 1) % size_;
      entry = table[index];
    }
    return entry;
  }

  // Whether there was room.
  [[nodiscard]] Value<bool> enter(const Value<u32>& slot) const {
    const AnyValue name = name_of(slot);
    const Value first = hash(name);
    Var fits = false;
    for (const Value probe : range(first, first + most_probes, 1, {.unroll = false})) {
      const Value index = probe % size_;
      const Value entry = atomic_cas(tile_.words + index, absent, slot);
      if_ (entry == absent) {
        const Value number = atomic_add(count_, 1U);
        fits = number < most_codes_;
        if_ (fits) { list_[number] = index << tile_.slot_bits | slot; }
        break_();
      }
      fits = name_of(entry) == name;
      if_ (fits) { break_(); }
    }
    return fits;
  }

  const TileWork& tile_;
  u32 threads_;
  u32 size_;
  u32 most_codes_;
  Shared<u32> list_;
  Shared<u32> count_;
};

}  // namespace

Value<bool> rank_few_codes(const TileWork& tile) {
  const CodeTable table{tile};
  const Value are_few = table.fill();
  if_ (are_few) {
    table.rank();
    table.write_words();
  }
  return are_few;
}

}  // namespace ptxx::block::sorting
