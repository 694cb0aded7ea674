// Runs a sort whose types are chosen at run time, and compares it with `std::stable_sort`.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/sort/radix_sort.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/sort_keys.hpp"

namespace ptxx::inline testing {

enum class Placement : u8 { out_of_place, in_place, double_buffer };

struct SortCase {
  Scalar key = Scalar::u32;
  /// Zero for no values.
  u32 value_bytes = 0;
  Spread spread = Spread::uniform;
  std::size_t count = 0;
  SortOptions options{};
  Placement placement = Placement::out_of_place;
  /// Elements between an aligned address and the keys, and the values.
  u32 key_offset = 0;
  u32 value_offset = 0;
  /// If it is not negative, a count on the device cuts the input to this length.
  i64 cut_to = -1;
  /// If there are any, they replace the spread and the count. Bits that the type lacks are dropped.
  KeyBits keys{};
};

void check_sort(const SortCase& test, const Device& device = test_device());

inline constexpr std::array all_strategies{SortStrategy::ranks, SortStrategy::one_launch, SortStrategy::two_levels,
                                           SortStrategy::digits};

/// Blocks so small that a few thousand keys go through every step of a strategy.
SortTuning tiny_tuning(SortStrategy strategy);

/// The first length at which the usual tuning changes, for each change up to `largest`.
std::vector<std::size_t> tuning_thresholds(const DeviceProperties& device, SortShape shape, std::size_t largest);

/// The length from which `digits` takes over from `two_levels`.
inline u64 first_length_by_digits(const DeviceProperties& device, const SortShape& shape) {
  return tuning_thresholds(device, shape, std::size_t{1} << 33).back();
}

/// A length that suits `tiny_tuning`.
std::size_t tiny_length(SortStrategy strategy);

}  // namespace ptxx::inline testing
