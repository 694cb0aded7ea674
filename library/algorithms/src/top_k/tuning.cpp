#include "top_k/tuning.hpp"

#include <algorithm>
#include <bit>

#include "top_k/grid_contest.hpp"

namespace ptxx::algorithms {

Shortlist::Shape shortlist_shape(const TopKTuning& tuning, u64 k) {
  constexpr u64 fewest = 16;
  return {tuning.threads, tuning.run * tuning.rows,
          static_cast<u32>(std::min<u64>(std::bit_ceil(std::max(k, fewest)), tuning.most_keys))};
}

TopKTuning top_k_tuning(const Plan& plan, const TopKJob& job, u64 length) {
  const DeviceProperties& device = plan.device();
  const bool fills_device = job.keys.size >= u64{device.multiprocessors} * 4096;
  TopKTuning tuning;
  if (job.segments && length <= 4096) { tuning.threads = length <= 256 ? 32 : 128; }
  // Segments begin anywhere, so their keys are loaded singly.
  const u32 items = (tuning.threads == 512 && fills_device ? 16 : 8) * 8 / job.entry().size();
  tuning.run = job.segments ? 1 : std::min(run_length(job.keys.widest_in_memory()), items);
  tuning.rows = items / tuning.run;

  const auto bytes = [&] {
    const u64 staged = u64{tuning.threads} * tuning.run * job.keys.widest_in_memory();
    return shortlist_shape(tuning, job.k).shared_bytes(job.entry()) + staged;
  };
  while (bytes() > device.shared_bytes_per_block && tuning.threads > warp_size) {
    tuning.threads /= 2;
    tuning.most_keys /= 2;
  }
  tuning.blocks_per_multiprocessor = static_cast<u32>(std::clamp<u64>(
      device.shared_bytes_per_multiprocessor / (bytes() + 1024), 1, std::min(1024 / tuning.threads, 16U)));
  tuning = WithTuning<TopKTuning>::or_else(tuning);
  if (!std::has_single_bit(tuning.threads) || tuning.threads < warp_size ||
      tuning.run * tuning.rows * tuning.most_keys == 0) {
    plan.fail(ErrorKind::configuration, "a TopKTuning needs a power of two of threads, at least 32, and some keys");
  }
  return tuning;
}

// Sampling takes about as long as reading 32 keys a thread twice, and pays only if it leaves most keys out. Blocks keep
// keys sooner than the grid cuts them if one block has them all, or if few are wanted of very many.
CutTuning cut_tuning(const Plan& plan, const TopKJob& job) {
  const u32 multiprocessors = plan.device().multiprocessors;
  const u64 keys_per_thread = job.keys.size / (u64{multiprocessors} * GridContest::threads) + 1;
  const bool sampling_pays = keys_per_thread > 32 && job.k <= job.keys.size / 16;
  const u32 most_kept = job.keys.size <= 4096 ? 256 : keys_per_thread > 256 ? 128 : 32;
  const u32 most_counted = 2 * warp_size * multiprocessors;
  // The smallest sorts are quicker than any cut. Larger ones are if many winners would need a sort too, and wide
  // winners are the slower to sort.
  const u64 keys_per_winner = job.entry().size() > sizeof(u64) ? 32 : 16;
  const u64 most_sorted = job.k + job.k / 8 <= most_counted
                              ? std::min(120 * multiprocessors, 16'384U)
                              : std::min(keys_per_winner * job.k, u64{4096} * multiprocessors);
  return WithTuning<CutTuning>::or_else(
      {.most_kept = most_kept,
       .sample_stride = sampling_pays ? static_cast<u32>(std::min<u64>(keys_per_thread, 1 << 16)) : 0,
       .most_counted = most_counted,
       .most_sorted = static_cast<u32>(most_sorted)});
}

}  // namespace ptxx::algorithms
