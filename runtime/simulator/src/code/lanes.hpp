// Sets of a warp's lanes, and the rows that hold one value for each.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <array>
#include <bit>

/// Says of a loop that no lane reads what another writes, so that it becomes vector code without tests for overlap.
#ifdef __clang__
#define PTXX_INDEPENDENT_LANES
#else
#define PTXX_INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

namespace ptxx::simulator {

inline constexpr u32 warp_size = 32;

using LaneMask = u32;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

constexpr LaneMask lane_bit(u32 lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, u32 lane) { return (lanes & lane_bit(lane)) != 0; }
constexpr u32 first_lane(LaneMask lanes) { return static_cast<u32>(std::countr_zero(lanes)); }
constexpr u32 count_lanes(LaneMask lanes) {
  return lanes == all_lanes ? warp_size : static_cast<u32>(std::popcount(lanes));
}
constexpr u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

/// `lane_bit` as a table, with which loops over all lanes become vector code.
inline constexpr auto lane_bits = [] {
  std::array<LaneMask, warp_size> bits{};
  for (u32 lane = 0; lane < warp_size; ++lane) { bits[lane] = lane_bit(lane); }
  return bits;
}();

/// The lanes of a mask, lowest first, for a range-based loop.
struct EachLane {
  LaneMask rest;

  [[nodiscard]] constexpr EachLane begin() const { return *this; }
  [[nodiscard]] static constexpr EachLane end() { return {0}; }
  constexpr u32 operator*() const { return first_lane(rest); }
  constexpr void operator++() { rest &= rest - 1; }
  constexpr bool operator==(const EachLane&) const = default;
};

/// Calls `visit` with each of the lanes. For a whole warp this is a plain loop, which the compiler can vectorise.
[[gnu::always_inline]] inline void for_each_lane(LaneMask lanes, auto visit) {
  if (lanes == all_lanes) {
#pragma GCC unroll 4
    for (u32 lane = 0; lane < warp_size; ++lane) { visit(lane); }
  } else {
    for (const u32 lane : EachLane{lanes}) { visit(lane); }
  }
}

/// A register of up to 32 bits, for every lane. A 64-bit register takes two rows.
struct alignas(64) Row {
  std::array<std::byte, warp_size * sizeof(u32)> bytes;
};

/// A value of any width for every lane.
using Values = std::array<u64, warp_size>;

}  // namespace ptxx::simulator
