// The handlers of steps that access memory. Each has its address in `sources[0]` and `offset`, and is an effect.
#pragma once

#include "code/step.hpp"

#include <ptxx/emit/vocabulary.hpp>

namespace ptxx::simulator {

/// One result for each element.
[[nodiscard]] Handler load_handler(const Access& access);
/// One more source for each element.
[[nodiscard]] Handler store_handler(const Access& access);
/// Reads the kernel's parameter at `offset`.
void load_parameter(Context& context);
/// Copies `sources[2]` bytes of the frame, from offset `sources[0]` to offset `sources[1]`.
void copy_in_frame(Context& context);

/// One more source, and unless it is a reduction one result, for each element. With no `combine` it exchanges.
[[nodiscard]] Handler atomic_handler(const Access& access);
/// The `variant` of a compare-and-swap, whose further sources are the elements to compare with, then the new ones.
inline constexpr u32 compares_first = 1;

/// Sources: the destination, the source, and how many bytes to read. The rest of the `access` is zeroed.
void copy_async(Context& context);

/// The `variant` of a bulk or tensor copy. One that sends goes from shared memory to another block's.
enum class BulkForm : u8 { load, multicast, send, store, reduce, prefetch };
/// Sources: the destination, which is in the space of the `access`, the source, the size, and for a copy into shared
/// memory the mbarrier and the blocks. With a `combine`, it reduces elements of the size in the `access`.
void copy_bulk(Context& context);
/// Sources: the address, and the size.
void prefetch_bulk(Context& context);

/// The 32-bit operands of a tensor copy that follow its coordinates. `extra` is the blocks, or the reduction.
struct TensorWords {
  static constexpr u32 extra = 5;
  static constexpr u32 tile = 6;
  static constexpr u32 barrier = 7;
  static constexpr u32 count = 8;
};
/// Sources: the map's generic address, then the words in pairs. The `count` of the `access` is the rank.
void copy_tensor(Context& context);
/// The operation that `take_reduction` gave, or null if the type lacks it.
[[nodiscard]] Combine combine_for(u32 reduction, emit::Type type);

/// The `variant` of the steps that commit and wait for groups of copies.
enum class GroupKind : u8 { copies, bulk, bulk_reads, matrices };
void commit_group(Context& context);
/// Source: how many groups may stay unfinished.
void wait_for_groups(Context& context);

/// `sources[1]` is the count.
void init_memory_barrier(Context& context);
void invalidate_memory_barrier(Context& context);
/// The `variant` of an arrival: whether later phases expect fewer, or its bytes have come instead of being expected.
enum class Arrival : u8 { plain, drops, completes };
/// `sources[1]` is the count, and `sources[2]` the bytes. The result is the phase.
void arrive_at_memory_barrier(Context& context);
/// `sources[1]` is the count, which is 0 if the arrival is added to those expected.
void arrive_after_copies(Context& context);
/// `sources[1]` is the phase, or if the `variant` is 1 its parity.
void test_memory_barrier(Context& context);

/// The C library's part in device code. Sources: the arguments of `vprintf`, and of `__assertfail`.
void print_formatted(Context& context);
void fail_assertion(Context& context);

}  // namespace ptxx::simulator
