// What instructions are decoded to. One instruction becomes one or more steps.
#pragma once

#include "code/lanes.hpp"

namespace ptxx::simulator {

/// Where an operand is: a row of the warp's registers, or of the kernel's constants. The default is the constant 0.
struct Slot {
  u32 row = 0;
  bool wide = true;
  bool constant = true;

  friend bool operator==(Slot, Slot) = default;
};

/// The address in local memory of the running function's frame.
inline constexpr Slot frame_slot{1, false, false};
/// The carry flag of `add.cc` and its family.
inline constexpr Slot carry_slot{2, false, false};
/// Where each lane leaves its part in a warp operation or a counting barrier.
constexpr Slot mailbox_slot(bool wide) { return {wide ? 4U : 3U, wide, false}; }
/// Row 0 is never written, so that its definedness can stand for that of all constants.
inline constexpr u32 reserved_rows = 6;

inline constexpr std::size_t max_sources = 5;
/// Most operations have no more sources than this. Looking at all of them is quicker than counting.
inline constexpr std::size_t usual_arity = 3;
inline constexpr std::size_t max_results = 4;

/// How undefined bits of the sources reach the result.
enum class Spread : u8 { everywhere, moved, bitwise, bitwise_and, bitwise_or };

/// A pure function of each lane's sources. It runs on inactive lanes too, so it must accept any bits.
/// The result may be in the same rows as a source.
struct Operation {
  void (*apply)(void* result, const void* const* sources) = nullptr;
  u8 arity = 0;
  u8 result_bits = 0;
  /// One bit for each source that is 64 bits wide.
  u8 wide_sources = 0;
  Spread spread = Spread::everywhere;
  /// For `Spread::moved`, one bit for each source whose bits are only rearranged, under the control of the others.
  u8 moved_sources = 0;

  [[nodiscard]] constexpr Operation spreading(Spread how, u8 moved = 0) const {
    return {apply, arity, result_bits, wide_sources, how, moved};
  }
  [[nodiscard]] constexpr Operation moving(u8 sources) const { return spreading(Spread::moved, sources); }
};

enum class Rounding : u8 { nearest, zero, down, up };
enum class Space : u8 { generic, global, shared, local, constant, parameter };
enum class Scope : u8 { block, cluster, device };

/// An access's or a fence's place in the memory model.
struct Semantics {
  bool strong = false;
  bool acquires = false;
  bool releases = false;
  Scope scope = Scope::device;
};

/// The shape of a memory access.
struct Access {
  Space space = Space::generic;
  u8 element_bytes = 1;
  u8 count = 1;
  bool is_signed = false;
  /// Whether a load promises that nothing writes its memory while the kernel runs.
  bool never_written = false;
  Semantics semantics;

  [[nodiscard]] u32 bytes() const { return u32{element_bytes} * count; }
};

struct Context;
using Handler = void (*)(Context&);
/// What an atomic or a warp reduction makes of two values.
using Combine = u64 (*)(u64 old, u64 operand, Space space);
/// The usual one, which is worth recognising. Users keep only as many bits as their type has.
inline u64 integer_sum(u64 old, u64 operand, Space /*space*/) { return old + operand; }

enum class Flow : u8 {
  compute,  ///< Applies `operation`.
  effect,   ///< Calls `handler`, and goes on.
  branch,   ///< Jumps to `target`.
  control,  ///< Calls `handler`, which decides where its lanes go on, and when.
};

struct Step {
  Flow flow = Flow::compute;
  Rounding rounding = Rounding::nearest;
  /// Whether the operation has a directed rounding, or more than `usual_arity` sources.
  bool is_unusual = false;
  bool guard_negated = false;
  /// Whether this is the step at which the profile counts its instruction.
  bool counted = false;
  /// The row of the guarding predicate, or 0.
  u32 guard = 0;
  Operation operation;
  std::array<Slot, max_sources> sources;
  std::array<Slot, max_results> results;
  Handler handler = nullptr;
  Combine combine = nullptr;
  /// Added to the address in `sources[0]`.
  u64 offset = 0;
  Access access;
  u32 target = 0;
  /// Which form of its instruction the handler is to run.
  u32 variant = 0;
  /// An index into `Kernel::sites`.
  u32 site = 0;
};

}  // namespace ptxx::simulator
