// A decoded kernel, linked with the functions that it calls, and the layout of its address spaces.
#pragma once

#include "code/step.hpp"

#include <ptxx/emit/module.hpp>

#include <string>
#include <unordered_map>
#include <vector>

namespace ptxx::simulator {

/// Shared and constant arrays lie far apart, so that an access beyond one does not land in the next.
inline constexpr u32 array_stride_bits = 19;
constexpr u64 array_address(std::size_t index) { return (u64{index} + 1) << array_stride_bits; }
/// The array that an address is in, or just before.
constexpr u64 nearest_array(u64 address, u32 stride_bits = array_stride_bits) {
  return ((address + (u64{1} << (stride_bits - 2))) >> stride_bits) - 1;
}

/// The low bits of a shared address say where the byte would be with the arrays packed, as on a GPU.
inline constexpr u64 packed_shared_bytes = u64{1} << 18;
inline constexpr u64 most_shared_alignment = 1024;

/// The high bits are one more than the rank of a block in the cluster, or 0 for the thread's own block.
inline constexpr u32 rank_shift = 27;
inline constexpr u64 rank_field = u64{31} << rank_shift;
inline constexpr u64 max_arrays_in_cluster = (u64{1} << (rank_shift - array_stride_bits)) - 2;
constexpr u64 in_block(u64 address, u32 rank) {
  return (address & ~rank_field) | u64{rank < 30 ? rank + 1 : 31} << rank_shift;
}
constexpr u32 rank_at(u64 address, u32 own_rank) {
  return (address & rank_field) == 0 ? own_rank : static_cast<u32>((address & rank_field) >> rank_shift) - 1;
}

/// A local address is an offset in the thread's memory, plus this if it is within one of the kernel's own arrays.
inline constexpr u32 local_stride_bits = 21;
inline constexpr u64 max_local_arrays = 2000;
constexpr u64 local_array_address(std::size_t index) { return (u64{index} + 1) << local_stride_bits; }

/// Where a space other than global memory appears among generic addresses.
inline constexpr u32 window_bits = 32;
inline constexpr u64 first_window = u64{1} << 48;
constexpr u64 window_of(Space space) {
  return space <= Space::global ? 0 : first_window + (u64{static_cast<u8>(space)} << window_bits);
}
constexpr Space space_of(u64 generic) {
  const u64 index = (generic - first_window) >> window_bits;
  const bool in_window = index > static_cast<u8>(Space::global) && index <= static_cast<u8>(Space::parameter);
  return in_window ? static_cast<Space>(index) : Space::global;
}

/// The address of a module's function is this plus its index.
inline constexpr u64 first_function_address = 0x1000;

/// The race detector has 24 bits for a site.
inline constexpr u32 max_sites = 1U << 24;

/// The instruction that a step came from.
struct Site {
  const emit::Function* function;
  const emit::Instruction* instruction;
};

/// A device function within a kernel's steps.
struct Routine {
  bool is_linked = false;
  u32 entry = 0;
  std::vector<Slot> registers;
};

struct SharedArray {
  std::string name;
  u64 bytes = 0;
  u64 address = 0;
  /// For a scoped array, the array whose memory it borrows, and where in that it starts.
  std::optional<u64> pool{};
  u64 start = 0;
};

struct LocalArray {
  std::string name;
  u64 offset = 0;
  u64 bytes = 0;
};

struct Parameter {
  u64 offset = 0;
  u64 bytes = 0;
};

struct Kernel {
  const emit::Module* module = nullptr;
  const emit::Function* function = nullptr;
  std::vector<Step> steps;
  std::vector<Site> sites;
  std::vector<Row> constants;
  /// One for each function of the module.
  std::vector<Routine> routines;
  /// The first is the dynamic one, whose size each launch sets. The parts that the kernel names of it come next.
  std::vector<SharedArray> shared_arrays;
  u64 static_shared_bytes = 0;
  std::vector<LocalArray> local_arrays;
  std::vector<Parameter> parameters;
  u32 entry = 0;
  u32 rows = reserved_rows;
  bool has_calls = false;
  /// For each thread.
  u64 local_bytes = 0;
};

/// A module's global or constant variable.
struct Symbol {
  Space space = Space::global;
  /// In its own space.
  u64 address = 0;
  u64 global_address = 0;
};

using Symbols = std::unordered_map<std::string, Symbol>;

}  // namespace ptxx::simulator
