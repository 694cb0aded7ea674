// Primitives over data that is spread across MPI ranks. Every rank must make the same calls.
#pragma once

#include <ptxx/runtime.hpp>

#include <mpi.h>

namespace across_ranks {

using namespace ptxx;

/// The processes that work together, as one of them sees it.
struct Ranks {
  explicit Ranks(MPI_Comm ranks);

  MPI_Comm communicator;
  std::size_t own = 0;
  std::size_t count = 0;
};

/// Gives each rank its stretch of all ranks' keys in order. Whatever the keys are, the stretches' lengths differ by one
/// at most. `keys` is left sorted. No rank may have, or get, 2^31 keys.
[[nodiscard]] Buffer<u32> sort(const Stream& stream, const Ranks& ranks, Span<u32> keys);

/// Gives every rank the counts of all ranks' keys, in `bins` equal bins over all of `u32`.
[[nodiscard]] std::vector<u64> histogram(const Stream& stream, const Ranks& ranks, Span<const u32> keys, u32 bins);

}  // namespace across_ranks
