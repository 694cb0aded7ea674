#include "select/compaction.hpp"

#include <algorithm>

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

  // Lays the groups out one after another. Keeps each group's size, and then the room.
  TileSummary summarise(const TileSpan& span) {
    const Sifted sifted = job_.sift(span);
    const Value room = stage_.take_room();
    AnyValue unplaced = marks_within(chain_.tile, span.count);
    AnyPointer to = stage_.room(room);
    Items kept;
    for (u32 group = 0; group < groups_; ++group) {
      const AnyValue marks = group < chosen_ ? AnyValue{unplaced & sifted.marks[group]} : unplaced;
      const Ranking ranking{chain_.tile, marks};
      ranking.place(sifted.items, to);
      unplaced = unplaced ^ marks;
      to = to + ranking.total();
      kept.emplace_back(ranking.total());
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
    AnyPointer from = stage_.room(kept.back());
    for (u32 group = 0; group < groups_; ++group) {
      const Destination& to = job_.destinations[group];
      const Value<u32> count = kept[group];
      const Value<u64> first = to.start + earlier[group];
      chain_.acquire_output(first, count);
      for_each_slot(count, first, to.out,
                    [&](const Value<u32>& slot, const Value<u64>& position) { to.out.write(position, from[slot]); });
      if_ (span.is_last && thread_index() == 0) {
        require_room(to.out, first + count);
        if (group < chosen_) { job_.counts.write(group, earlier[group] + count); }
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

Sifted sift_by(std::initializer_list<std::reference_wrapper<const DeviceOperator>> predicates, const DeviceView& in,
               const MarkedChain& chain, const TileSpan& span) {
  Sifted sifted{chain.load(in, span), {}};
  for (const DeviceOperator& predicate : predicates) {
    sifted.marks.emplace_back(marks_where(chain.tile, [&](u32 item) { return predicate(sifted.items[item]); }));
  }
  return sifted;
}

}  // namespace ptxx::algorithms
