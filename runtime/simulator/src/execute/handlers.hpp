// The handlers of steps that steer threads or exchange values between them.
#pragma once

#include "code/step.hpp"

namespace ptxx::simulator {

/// The `variant` of a warp operation.
enum class WarpOperation : u8 {
  sync,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  shuffle_index,
  vote_all,
  vote_any,
  vote_uniform,
  ballot,
  match_any,
  match_all,
  reduce,
  elect,
};

/// The `variant` of a barrier: one kind, plus any flags.
struct BarrierForm {
  enum Kind : u8 { sync, arrive, count, all, any };
  static constexpr u32 kind_mask = 0xff;
  static constexpr u32 aligned = 0x100;
};

/// Applies an operation that is unusual, or has undefined sources.
void compute_carefully(Context& context);

/// Effects. `variant` is the `emit::Special`.
void read_special(Context& context);
void read_active_mask(Context& context);
void sleep_briefly(Context& context);
void fence_memory(Context& context);
void fence_async_proxy(Context& context);
void wait_for_earlier_launches(Context& context);
void let_next_launch_start(Context& context);
void arrive_at_cluster_barrier(Context& context);
void raise_trap(Context& context);

/// Control. Sources: the member mask, the mailbox, then the operation's own.
void gather_warp(Context& context);
/// Sources: the barrier's number, and its thread count or 0.
void arrive_at_barrier(Context& context);
void wait_at_cluster_barrier(Context& context);
void exit_threads(Context& context);
/// Source: the function's address.
void call_function(Context& context);
void return_from_function(Context& context);

/// Completes the warp operations, and the barriers, that no longer wait for any live lane of the warp.
void settle_warp_operations(Context& context);
void settle_barriers(Context& context);

}  // namespace ptxx::simulator
