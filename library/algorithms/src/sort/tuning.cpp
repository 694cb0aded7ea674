// The sorts' numbers, from the device's shared memory and multiprocessors.
#include <algorithm>
#include <bit>
#include <cmath>

#include "sort/ranking.hpp"

namespace ptxx {
namespace {

using algorithms::capacity_of;
using algorithms::slot_bytes;

class SortTuner {
 public:
  SortTuner(const DeviceProperties& device, const SortShape& shape)
      : device_(device),
        shape_(shape),
        record_bytes_(shape.key_bytes + shape.value_bytes),
        is_stable_(shape.value_bytes != 0 || shape.bits != 8 * shape.key_bytes),
        is_roomy_(device.shared_bytes_per_block >= 160 * 1024) {}

  [[nodiscard]] SortTuning tuning() const {
    SortTuning tuning;
    tuning.scatter = scattering_block();
    const bool is_small = choose_one_tile(tuning) || choose_ranks(tuning) || choose_one_launch(tuning, 1) ||
                          (is_roomy_ && choose_one_launch(tuning, 2));
    if (!is_small) { choose_two_levels(tuning); }
    if (tuning.strategy == SortStrategy::digits) { narrow_digits(tuning); }
    return tuning;
  }

 private:
  // The shared memory that each of so many blocks can fill with records, after its counters and tables.
  [[nodiscard]] u32 room(u32 threads, u32 blocks) const {
    const u32 each = std::min(device_.shared_bytes_per_multiprocessor / blocks - 1024, device_.shared_bytes_per_block);
    const u32 counters = (threads / warp_size + 1) * 1032;
    return each - counters - 4 * threads - 1024;
  }

  [[nodiscard]] SortBlock sorting_block(u32 threads, u32 blocks, u32 most_items, u32 bytes, u32 other_bytes = 0) const {
    const u32 items = std::min((room(threads, blocks) - other_bytes) / (threads * bytes), most_items);
    return {threads, (items - 1) | 1U, blocks};
  }

  // A block that moves a tile through shared memory, of which each item takes `bytes`. A thread holds its keys in
  // registers, and later its values with their places.
  [[nodiscard]] SortBlock moving_block(u32 threads, u32 blocks, u32 bytes, u32 most_items) const {
    if (!is_roomy_) {
      threads = 256;
      blocks = device_.shared_bytes_per_multiprocessor > 64 * 1024 ? 2 : 1;
    }
    constexpr u32 other_registers = 24;
    const u32 registers =
        std::min(device_.registers_per_multiprocessor / (threads * blocks), 128U) / 8 * 8 - other_registers;
    const u32 key_quarters = (shape_.key_bytes + 3) / 4 * 4 + 1;
    const u32 value_quarters = shape_.value_bytes != 0 ? (shape_.value_bytes + 3) / 4 * 4 + 3 : 0;
    const u32 held = 4 * registers / std::max(key_quarters, value_quarters);
    const u32 fitting = (room(threads, blocks) - 1024) / (threads * bytes);
    return {threads, std::min(most_items, std::min(held, fitting) / 2 * 2), blocks};
  }

  [[nodiscard]] u64 keys_per_multiprocessor() const { return shape_.count / device_.multiprocessors; }

  // Long runs matter most, unless there are too few tiles to fill the device. With 32 items, periodic keys would
  // give every run the same round length, and a warp would place all its keys in one bank.
  [[nodiscard]] SortBlock scattering_block() const {
    const bool is_narrow = shape_.value_bytes == 0 && shape_.key_bytes <= 4;
    const u32 bytes = std::max(shape_.key_bytes, shape_.value_bytes);
    if (keys_per_multiprocessor() < 16'384) { return moving_block(512, 2, bytes, 8); }
    if (record_bytes_ >= 12 && keys_per_multiprocessor() >= 1 << 16) { return moving_block(512, 1, bytes, 31); }
    if (record_bytes_ >= 8 && keys_per_multiprocessor() >= 1 << 18) { return moving_block(640, 1, bytes, 31); }
    return moving_block(is_narrow ? 512 : 384, 2, bytes, shape_.key_bytes == 4 && is_narrow ? 28 : 31);
  }

  [[nodiscard]] SortBlock grouping_block() const {
    const bool is_light = !is_stable_ && record_bytes_ == 4;
    if (keys_per_multiprocessor() < (is_light ? 1U << 16 : 1U << 18)) {
      return moving_block(512, is_light ? 3 : 2, record_bytes_, is_light ? 12 : 16);
    }
    if (keys_per_multiprocessor() < 1 << 18) { return moving_block(256, 4, record_bytes_, 32); }
    return moving_block(is_light ? 512 : 384, 2, record_bytes_, 32);
  }

  [[nodiscard]] u32 code_slot_bytes() const { return shape_.key_bytes == 8 ? 12 : 4; }

  // So many passes move the records no more often than buckets do. A third repays if equal keys must keep their order.
  [[nodiscard]] u32 few_digits() const { return is_stable_ ? 3 : 2; }

  // Each bit of a digit costs a vote and halves the runs, so the passes share the bits evenly.
  void narrow_digits(SortTuning& tuning) const {
    constexpr u32 fewest_bits = 4;
    const u32 passes = std::max(algorithms::tiles_covering(shape_.bits, tuning.digit_bits), 1U);
    tuning.digit_bits = std::max(algorithms::tiles_covering(shape_.bits, passes), fewest_bits);
  }

  // A lone block also needs no cooperative launch to sort in place.
  bool choose_one_tile(SortTuning& tuning) const {
    const SortBlock block{512, shape_.count <= 1024 ? 2U : shape_.count <= 2560 ? 5U : 10U};
    const u32 bytes = capacity_of(block) * std::max(shape_.key_bytes, shape_.value_bytes);
    if (shape_.bits > tuning.digit_bits || shape_.count > capacity_of(block) || bytes > room(block.threads, 1)) {
      return false;
    }
    tuning.scatter = block;
    return true;
  }

  // The smallest shares that leave a multiprocessor one block.
  bool choose_ranks(SortTuning& tuning) const {
    const auto rows = static_cast<u32>(std::clamp<u64>(algorithms::tiles_covering(shape_.count, 1024), 4, 16));
    const SortBlock block = shape_.count <= 1024 ? SortBlock{512, 2} : SortBlock{1024, std::bit_ceil(rows)};
    for (const u32 bits : {5U, 6U, 7U}) {
      if (!algorithms::can_rank(device_, block, shape_.count, algorithms::share_size(bits))) { continue; }
      tuning.strategy = SortStrategy::ranks;
      tuning.finish = block;
      tuning.bucket_bits = bits;
      return true;
    }
    return false;
  }

  // In each turn, a multiprocessor groups one tile and sorts one bucket, which may be twice the mean.
  bool choose_one_launch(SortTuning& tuning, u32 turns) const {
    // Keys of one digit are only counted.
    if (!is_stable_ && shape_.bits <= tuning.digit_bits) { return false; }
    const u32 blocks = std::min(turns * device_.multiprocessors, 240U);
    const u64 share = (shape_.count + blocks - 1) / blocks;
    const u32 bytes = slot_bytes(shape_, is_stable_ || shape_.is_float);
    constexpr u32 map_bytes = 4096;
    const u32 threads = is_roomy_ && share > 1024 ? 1024 : 512;
    for (const u32 items : {2U, 8U}) {
      // A few digits take hardly longer than evenly spread buckets, and less time than uneven ones.
      if (shape_.bits <= tuning.digit_bits * (items == 2 ? threads / 1024 : few_digits())) { return false; }
      const SortBlock finish = sorting_block(threads, 1, items == 2 ? 7 : 15, bytes, map_bytes);
      const bool fits = items * threads * record_bytes_ <= room(threads, 1) - map_bytes;
      if (share > u64{threads} * items || 7 * share > u64{4} * threads * finish.items || !fits) { continue; }
      tuning.strategy = SortStrategy::one_launch;
      tuning.finish = finish;
      tuning.group = {threads, items};
      tuning.sample = {threads, turns == 1 ? 3U : 7U};
      tuning.fan_out = static_cast<u32>(std::clamp<u64>(shape_.count / 1024, 2, blocks));
      tuning.samples_per_bucket = items == 2 ? 11 : 24;
      tuning.counter_copies = items == 2 ? 1 : 8;
      return true;
    }
    return false;
  }

  void choose_two_levels(SortTuning& tuning) const {
    if (shape_.bits <= few_digits() * tuning.digit_bits) { return; }
    const bool is_large = keys_per_multiprocessor() >= 1 << 18;
    tuning.group = grouping_block();
    tuning.sample = sorting_block(is_roomy_ ? 512 : 256, is_roomy_ ? 2 : 1, is_large ? 17 : 9, code_slot_bytes(), 4096);
    tuning.samples_per_bucket = 40;
    // Beside a tile, 64 KiB leaves no room for more counters.
    if (device_.shared_bytes_per_block <= 64 * 1024) { tuning.counter_copies = 8; }
    tuning.large_finish =
        sorting_block(is_roomy_ ? 1024 : 512, 1, 31, slot_bytes(shape_, is_stable_ || shape_.is_float), 8192);

    const u32 bytes = slot_bytes(shape_, is_stable_);
    const u32 piece = 16 >> std::countr_zero(16 | shape_.key_bytes | shape_.value_bytes);
    for (const SortBlock& finish : finishing_blocks(bytes, is_large)) {
      // Runs get shorter with more buckets, and bring more strangers with them.
      const double padding = 1 + 224.0 * (piece - 1) / capacity_of(tuning.group);
      const double leaves =
          static_cast<double>(shape_.count) * padding / (capacity_of(finish) * tuning.even_load / 100.0);
      // A finishing block has one thread for each tile of a first-level bucket, which may be larger than the mean.
      const double tiles = 1.4 * static_cast<double>(shape_.count) / (240.0 * capacity_of(tuning.group));
      if (leaves > 235.0 * 225.0 || tiles > finish.threads) { continue; }
      const double side = std::sqrt(leaves);
      tuning.strategy = SortStrategy::two_levels;
      tuning.finish = finish;
      tuning.bucket_bits = side < 28 ? 6 : side < 70 ? 7 : 8;
      tuning.fan_out = static_cast<u32>(std::clamp(std::max(side * 0.9, leaves / 225), 4.0, 240.0));
      // Where buckets are plentiful, lighter ones make an overflow rare.
      if (side < 150) { tuning.uneven_load = 60; }
      // Repeated keys make buckets overflow, and sorting those afterwards would be a fifth of so short a call.
      if (is_stable_ && keys_per_multiprocessor() < 1 << 15) {
        tuning.even_load = 68;
        tuning.uneven_load = 52;
      }
      return;
    }
  }

  // From the quickest to the largest.
  [[nodiscard]] std::array<SortBlock, 3> finishing_blocks(u32 bytes, bool is_large) const {
    const SortBlock largest = sorting_block(is_roomy_ ? 1024 : 512, 1, 31, bytes);
    if (!is_roomy_) { return {sorting_block(256, 1, 21, bytes), largest, largest}; }
    if (bytes == 4) {
      return {is_large ? sorting_block(256, 4, 31, bytes) : sorting_block(256, 5, 23, bytes),
              sorting_block(512, 2, 31, bytes), largest};
    }
    if (bytes == 8) { return {sorting_block(256, 3, 31, bytes), sorting_block(512, 2, 23, bytes), largest}; }
    return {sorting_block(384, 2, 21, bytes), largest, largest};
  }

  const DeviceProperties& device_;
  SortShape shape_;
  u32 record_bytes_;
  // Whether the order of equal keys can be seen, floats apart.
  bool is_stable_;
  bool is_roomy_;
};

}  // namespace

SortTuning sort_tuning(const DeviceProperties& device, const SortShape& shape) {
  return SortTuner{device, shape}.tuning();
}

}  // namespace ptxx
