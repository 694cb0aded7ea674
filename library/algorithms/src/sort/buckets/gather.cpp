#include "sort/buckets/gather.hpp"

namespace ptxx::algorithms {

Gather::Gather(const GroupedTiles& tiles, u32 rows, Arrangement arrangement)
    : tiles_(tiles), rows_(rows), arrangement_(arrangement), marks_(shared<u32>(declared_block_size("a sort"))) {
  if (current_target() < sm_90) { return; }
  arrived_.emplace();
  if_ (thread_index() == 0) { arrived_->initialise(1); }
}

void Gather::begin() const {
  marks_[thread_index()] = 0;
  begin_unmarked();
}

void Gather::begin_unmarked() const {
  if (arrived_) { fence_bulk_copies(); }
  sync_block();
}

AnyPointer Gather::first_piece(std::size_t column, const Run& run) const {
  const u32 piece = tiles_.format().piece;
  return tiles_.records(column, run.tile) + run.begin / piece * piece;
}

Value<u32> Gather::bytes_in(std::size_t column, const Run& run) const {
  const u32 piece = tiles_.format().piece;
  return run.pieces(piece) * (piece * tiles_.layouts()[column].size());
}

void Gather::copy(std::size_t column, const AnyPointer& slots, const Run& run, const Value<u32>& slot) const {
  if (arrived_) {
    if_ (run.length() != 0) { bulk_load(slots + slot, first_piece(column, run), bytes_in(column, run), *arrived_); }
    return;
  }
  // Without bulk copies, the warp copies its lanes' runs one after another.
  Var pending = ballot(run.length() != 0);
  while_ (pending != 0) {
    const Value lane = convert<u32>(countr_zero(pending));
    pending &= pending - 1;
    const Run taken{shuffle(run.tile, lane), shuffle(run.begin, lane), shuffle(run.end, lane)};
    const AnyPointer to = (slots + shuffle(slot, lane)).as<u8>();
    const AnyPointer from = first_piece(column, taken).as<u8>();
    for (const Value byte :
         range(lane_index() * bulk_alignment, bytes_in(column, taken), warp_size * bulk_alignment, {.unroll = false})) {
      copy_async(to + byte, from + byte, bulk_alignment);
    }
  }
}

void Gather::prefetch(std::size_t column, const Run& run) const {
  if (!arrived_) { return; }
  if_ (run.length() != 0) { bulk_prefetch(first_piece(column, run), bytes_in(column, run)); }
}

// A piece is one row of neighbouring threads.
void Gather::mark(const Run& run, const Value<u32>& slot) const {
  const u32 piece = tiles_.format().piece;
  const auto mark_piece = [&](const Value<u32>& first_slot, u32 first, const auto& is_stranger) {
    const bool by_warps = arrangement_ == Arrangement::by_warps;
    const Value<u32> thread = by_warps
                                  ? Value<u32>{first_slot / (warp_size * rows_) * warp_size + first_slot % warp_size}
                                  : Value<u32>{first_slot % block_size()};
    const Value<u32> row =
        by_warps ? Value<u32>{first_slot / warp_size % rows_} : Value<u32>{first_slot / block_size()};
    for (u32 index = first; index < first + piece - 1; ++index) {
      atomic_or(marks_ + thread + index, select(is_stranger(index), 1U << row, 0U));
    }
  };
  if_ (run.length() != 0) {
    mark_piece(slot, 0, [&](u32 index) { return index < run.begin % piece; });
    mark_piece(slot + (run.pieces(piece) - 1) * piece, 1, [&](u32 index) { return index > (run.end - 1) % piece; });
  }
}

void Gather::wait(const Value<u32>& bytes) {
  if (!arrived_) {
    commit_copies();
    wait_for_copies();
    sync_block();
    return;
  }
  if_ (thread_index() == 0) { arrived_->arrive_expecting(bytes); }
  sync_block();
  arrived_->wait(phase_);
  phase_ ^= 1;
}

Rows Gather::rows(const Value<u32>& slots) const {
  const Rows all = arrangement_ == Arrangement::by_warps ? Rows::of_warps(rows_, slots) : Rows::of_block(rows_, slots);
  return {all.count, all.step, all.first, all.present & ~marks_[thread_index()]};
}

}  // namespace ptxx::algorithms
