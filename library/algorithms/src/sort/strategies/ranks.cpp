// The smallest sorts. A block orders its share of the records, and counts the other keys that fall in each gap.
#include <ptxx/collectives/reduce.hpp>

#include "sort/ranking.hpp"
#include "sort/splitters.hpp"

namespace ptxx::algorithms {
namespace {

// One block's records, which its warps take in turn. All lanes of a warp hold the same ones.
class Share {
 public:
  Share(const KeyOrder& order, const Source& source, const Records& out, const Value<u32>& count, u32 bits)
      : order_(order),
        out_(out),
        gaps_(1U << bits),
        first_(block_index() * share_size(bits)),
        size_(min(max(count, first_) - first_, share_size(bits))),
        rows_(Rows::of_lanes(tiles_covering(gaps_, warp_size), size_)),
        keys_(rows_.read(source.keys(), first_, out.keys().element())),
        sorted_(order.code_type(), bits),
        counts_(shared<u32>(std::size_t{rows_.count} * warp_size)) {
    const u32 warps = declared_block_size("a sort") / warp_size;
    for (u32 taken = 0; taken < share_size(bits); taken += warps) {
      const Value index = taken + warp_index();
      records_.push_back({index, read_record(source, out, first_ + index, index < size_)});
    }
  }

  // Ends with a barrier.
  void sort() {
    if_ (thread_index() < rows_.count * warp_size) { counts_[thread_index()] = 0; }
    Items codes;
    for (const AnyValue& key : keys_) { codes.push_back(order_.encode(key)); }
    for (Record& record : records_) {
      const AnyValue code = order_.encode(record.items.front());
      for (u32 row = 0; row < rows_.count; ++row) {
        const Value is_before = precedes(codes[row], rows_.position(row), code, record.index);
        record.rank = record.rank + convert<u32>(popcount(ballot(rows_.has(row) && is_before)));
      }
      const Value exists = record.index < size_;
      if_ (lane_index() == 0 && record.index < gaps_) {
        *sorted_.at(select(exists, record.rank, record.index)) = select(exists, code, ~zero_of(code.layout()));
      }
    }
    sync_block();
  }

  // Counts some rows of all keys. The last gap, which precedes no record, also takes those that do not count.
  void count(const Items& keys, const Rows& rows, u32 from, u32 to) const {
    Items bounds;
    Items counted;
    for (u32 row = from; row < to; ++row) {
      const AnyValue code = order_.encode(keys[row]);
      // A later key comes after the records that it equals.
      bounds.emplace_back(code + convert<u32>(rows.position(row) >= first_));
      counted.emplace_back(rows.has(row) && rows.position(row) - first_ >= size_ && bounds.back() >= code);
    }
    const Items gaps = sorted_.count_below(bounds);
    for (std::size_t row = 0; row < gaps.size(); ++row) {
      atomic_add(counts_ + select(counted[row], gaps[row], gaps_ - 1), 1U);
    }
  }

  // A barrier must come before it.
  void write() const {
    Items counts;
    for (u32 row = 0; row < rows_.count; ++row) { counts.emplace_back(counts_[rows_.position(row)]); }
    for (const Record& record : records_) {
      AnyValue before = 0U;
      for (u32 row = 0; row < rows_.count; ++row) {
        before = before + select(rows_.position(row) <= record.rank, counts[row], 0U);
      }
      const Value<u32> place = record.rank + warp::reduce(before, ops::plus);
      if_ (lane_index() == 0 && record.index < size_) { write_record(out_, place, record.items); }
    }
  }

 private:
  struct Record {
    Value<u32> index;
    Items items;
    // Its place within the share.
    AnyValue rank = 0U;
  };

  KeyOrder order_;
  Records out_;
  u32 gaps_;
  Value<u32> first_;
  Value<u32> size_;
  // Each warp has all of the share's keys, spread over its lanes.
  Rows rows_;
  Items keys_;
  Splitters sorted_;
  Shared<u32> counts_;
  std::vector<Record> records_;
};

void sort_by_ranks(const KeyOrder& order, const Source& source, const Records& out, u32 items, u32 bits,
                   bool waits_for_grid) {
  constexpr u32 rows_together = 4;
  const Value count = convert<u32>(length_of(source));
  Share share{order, source, out, count, bits};
  const Rows rows = Rows::of_block(items, count);
  const Items keys = rows.read(source.keys(), u64{0}, out.keys().element());
  share.sort();
  for (u32 row = 0; row < items; row += rows_together) {
    if_ (rows.has(row)) { share.count(keys, rows, row, std::min(row + rows_together, items)); }
  }
  waits_for_grid ? sync_grid() : sync_block();
  share.write();
}

}  // namespace

bool plan_ranks(Plan& plan, const SortJob& job) {
  const SortBlock& shape = job.tuning.finish;
  const u32 share = share_size(job.tuning.bucket_bits);
  if (!can_rank(plan.device(), shape, job.size(), share)) { return false; }
  plan.launch("sort_by_ranks", kernel_options(shape), sort_by_ranks, job.order, job.inputs(), job.outputs(),
              shape.items, job.tuning.bucket_bits, must_wait_for_grid(job.columns, share))
      .blocks(tiles_covering(job.size(), share));
  return true;
}

}  // namespace ptxx::algorithms
