#include "select/compaction.hpp"

#include <algorithm>

#include "select/row_writer.hpp"

namespace ptxx::algorithms {
namespace {

class Compactor {
 public:
  Compactor(const MarkedChain& chain, const Compaction& job)
      : chain_(chain),
        job_(job),
        groups_(static_cast<u32>(job.destinations.size())),
        chosen_(std::max(groups_ - 1, 1U)),
        stage_(chain, job.item) {}

  void run() {
    const auto add_each = [&](const AnyValue& a, const AnyValue& b) {
      Items sums;
      for (u32 group = 0; group < chosen_; ++group) { sums.emplace_back(a[group] + b[group]); }
      return total_of(sums);
    };
    zero_counts_if_empty(job_.size, job_.counts, chosen_);
    chain_.run(job_.size,
               {chosen_ == 1 ? Combine{Builtin::plus} : Combine{add_each}, group_counts(chain_.counter, chosen_),
                std::bind_front(&Compactor::summarise, this), std::bind_front(&Compactor::finish, this)});
  }

 private:
  [[nodiscard]] AnyValue total_of(const Items& sizes) const {
    const Items counts = convert_all({sizes.begin(), sizes.begin() + chosen_}, chain_.counter);
    return chosen_ == 1 ? counts.front() : aggregate_of(group_counts(chain_.counter, chosen_), counts);
  }

  // The groups lie one after another, and the unmarked items last. Their numbers follow from the others'.
  void place_all(const Items& items, const std::vector<Ranking>& rankings, const AnyPointer& to) const {
    const Tile tile = chain_.tile;
    for (u32 row = 0; row < tile.rows; ++row) {
      Items next;
      AnyValue group_start = 0U;
      AnyValue next_unmarked = block::position_in_tile(tile, row * tile.run);
      for (const Ranking& ranking : rankings) {
        next.emplace_back(group_start + ranking.before_run(row));
        group_start = group_start + ranking.total();
        next_unmarked = next_unmarked + (ranking.total() - ranking.before_run(row));
      }
      for (u32 item = row * tile.run; item < (row + 1) * tile.run; ++item) {
        AnyValue slot = next_unmarked;
        AnyValue unmarked = true;
        for (u32 group = 0; group < chosen_; ++group) {
          const Value marked = rankings[group].has(item);
          slot = select(marked, next[group], slot);
          next[group] = select(marked, next[group] + 1U, next[group]);
          unmarked = unmarked && !marked;
        }
        next_unmarked = select(unmarked, next_unmarked + 1U, next_unmarked);
        to[slot] = items[item];
      }
    }
  }

  // Keeps each group's size, and then the room.
  TileSummary summarise(const TileSpan& span) {
    const Sifted sifted = job_.sift(span);
    const Value room = stage_.take_room();
    AnyValue unplaced = marks_within(chain_.tile, span.count);
    std::vector<Ranking> rankings;
    Items kept;
    AnyValue rest = span.count;
    for (const AnyValue& marks : sifted.marks) {
      kept.emplace_back(rankings.emplace_back(chain_.tile, unplaced & marks).total());
      unplaced = unplaced & ~marks;
      rest = rest - kept.back();
    }
    if (job_.counted) { job_.counted(span, kept.front()); }
    if (groups_ == 1) {
      rankings.front().place(sifted.items, stage_.room(room));
    } else {
      place_all(sifted.items, rankings, stage_.room(room));
      kept.push_back(rest);
    }
    sync_block();
    chain_.release_input(span);
    kept.emplace_back(room);
    return {total_of(kept), kept};
  }

  // How many elements each group has in earlier tiles.
  [[nodiscard]] Items earlier_counts(const TileSpan& span, const Partial& before) const {
    Items counts;
    AnyValue rest = span.first;
    for (u32 group = 0; group < chosen_; ++group) {
      const Value count = convert<u64>(chosen_ == 1 ? before.value : before.value[group]);
      counts.emplace_back(select(before.present, count, u64{0}));
      rest = rest - counts.back();
    }
    counts.push_back(rest);
    return counts;
  }

  void finish(const TileSpan& span, const Items& kept, const Partial& before) const {
    const Items earlier = earlier_counts(span, before);
    const Value<bool> has_last_word = span.is_last && thread_index() == 0;
    AnyPointer from = stage_.room(kept.back());
    for (u32 group = 0; group < groups_; ++group) {
      const Destination& to = job_.destinations[group];
      const Value<u32> count = kept[group];
      const Value<u64> start = to.start ? to.start() : Value<u64>{0};
      const Value<u64> first =
          to.reversed ? Value<u64>{start - earlier[group] - count} : Value<u64>{start + earlier[group]};
      chain_.acquire_output(first, count);
      const RowWriter writer{to.out, first};
      for_each_slot(count, first, to.out.size(), [&](const Value<u32>& slot, const Value<u64>& /*position*/) {
        writer.write(slot, from[to.reversed ? Value<u32>{count - 1 - slot} : slot]);
      });
      if (!chain_.has_room) {
        if_ (has_last_word) { require_room(to.out, first + count); }
      }
      if (group < chosen_) {
        if_ (has_last_word) { job_.counts.write(group, earlier[group] + count); }
      }
      from = from + count;
    }
  }

  const MarkedChain& chain_;
  const Compaction& job_;
  u32 groups_;
  u32 chosen_;
  Stage stage_;
};

}  // namespace

Layout group_counts(Layout counter, u32 groups) { return groups == 1 ? counter : Layout::array(counter, groups); }

void compact(const MarkedChain& chain, const Compaction& compaction) { Compactor{chain, compaction}.run(); }

}  // namespace ptxx::algorithms
