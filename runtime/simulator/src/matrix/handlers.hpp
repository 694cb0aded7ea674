// The handlers of matrix instructions. Each is an effect, and all but `check_register` run on a whole warp.
#pragma once

#include "code/step.hpp"

#include <ptxx/emit/vocabulary.hpp>

namespace ptxx::simulator {

/// Reports a warp that is not whole and, if the `variant` is 1, one that is not part of a whole warpgroup.
void require_whole_warp(Context& context);
/// Notes an instruction that all four warps must run. They need not wait for each other.
void join_warpgroup(Context& context);
/// Once each of the four has run its next such instruction, or exited, reports any difference.
void match_warpgroup(const Context& context);

/// `ldmatrix` has a result for each block, and `stmatrix` a source after the address. `target` counts the blocks, and
/// the `variant` is 1 if they are transposed.
void load_blocks(Context& context);
void store_blocks(Context& context);

/// What `mma` or `wgmma` computes. It is kept in `Step::offset`.
struct alignas(u64) ProductForm {
  emit::Type sum;
  emit::Type a;
  emit::Type b;
  /// In blocks of 8 columns, and of 16 bytes.
  u8 columns;
  u8 depth;
  bool saturates : 1 = false;
  bool negates : 1 = false;
  bool a_is_shared : 1 = false;
  bool transposes_a : 1 = false;
  bool transposes_b : 1 = false;

  [[nodiscard]] u32 sum_words() const { return columns * emit::bits_of(sum) / 8; }
  [[nodiscard]] u32 a_words() const { return 2U * depth; }
  [[nodiscard]] u32 b_words() const { return depth; }
};

/// Each moves one register to or from `MatrixUnit::staged[target]`.
void stage_word(Context& context);
void deliver_word(Context& context);
void multiply_in_warp(Context& context);
/// Sources: the descriptors of `a` and `b`, and whether the sums are kept.
void multiply_in_warpgroup(Context& context);

/// How an instruction uses a register that some `wgmma` names.
enum class RegisterUse : u8 { read, write, operand, sum };
/// `target` identifies the register, and the `variant` is the `RegisterUse`.
void check_register(Context& context);
void fence_products(Context& context);
void commit_products(Context& context);
/// Source: how many groups may stay unfinished.
void wait_for_products(Context& context);

/// The value of an 8-bit float, and the nearest finite one to a number.
[[nodiscard]] f64 widen_float8(u32 bits, emit::Type type);
[[nodiscard]] u32 round_to_float8(f32 value, emit::Type type);

}  // namespace ptxx::simulator
