// ptxx does each rank's own work and MPI the exchanges, through host memory, so that any MPI will do.
#include "across_ranks.hpp"

#include <ptxx/library.hpp>

#include <algorithm>
#include <climits>
#include <numeric>

namespace across_ranks {
namespace {

using Counts = std::vector<u64>;

constexpr u32 digit_bits = 8;
constexpr u32 digits = 1 << digit_bits;

int mpi_count(u64 count) {
  if (count > INT_MAX) { throw Error(ErrorKind::length, "MPI moves fewer than 2^31 keys a rank; use more ranks"); }
  return static_cast<int>(count);
}

Counts sum_over_all(const Ranks& ranks, Counts counts) {
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), mpi_count(counts.size()), MPI_UINT64_T, MPI_SUM, ranks.communicator);
  return counts;
}

Counts sum_over_earlier(const Ranks& ranks, Counts counts) {
  MPI_Exscan(MPI_IN_PLACE, counts.data(), mpi_count(counts.size()), MPI_UINT64_T, MPI_SUM, ranks.communicator);
  return ranks.own == 0 ? Counts(counts.size()) : counts;
}

// For each query, how many of this rank's keys are below it, or with `or_equal` not above it.
Counts count_below(const Stream& stream, Span<const u32> sorted, const std::vector<u32>& queries, bool or_equal) {
  const Buffer<u32> on_device = stream.upload(queries);
  const Buffer<u64> counts = stream.allocate<u64>(queries.size());
  or_equal ? upper_bound(stream, sorted, on_device, counts) : lower_bound(stream, sorted, on_device, counts);
  return stream.download(counts);
}

// The key that the sort will put at each of these positions. It is found a digit at a time, as the greatest that has
// no more keys below it than the position.
std::vector<u32> keys_at(const Stream& stream, const Ranks& ranks, Span<const u32> sorted, const Counts& positions) {
  std::vector<u32> found(positions.size());
  for (u32 shift = 32; shift > 0;) {
    shift -= digit_bits;
    std::vector<u32> candidates;
    for (const u32 prefix : found) {
      for (u32 digit = 0; digit < digits; ++digit) { candidates.push_back(prefix | digit << shift); }
    }
    const Counts below = sum_over_all(ranks, count_below(stream, sorted, candidates, false));
    for (std::size_t index = 0; index < found.size(); ++index) {
      const std::span own = std::span{below}.subspan(index * digits, digits);
      found[index] |= static_cast<u32>(std::ranges::upper_bound(own, positions[index]) - own.begin() - 1) << shift;
    }
  }
  return found;
}

// How many of this rank's sorted keys go to each rank. Keys that equal a boundary's are dealt out in the order of the
// ranks, so that even one frequent key overloads nobody.
std::vector<int> shares(const Stream& stream, const Ranks& ranks, Span<const u32> sorted) {
  const u64 total = sum_over_all(ranks, {sorted.size()}).front();
  Counts starts(ranks.count);
  for (std::size_t rank = 0; rank < ranks.count; ++rank) { starts[rank] = total * rank / ranks.count; }

  const std::vector<u32> boundaries = keys_at(stream, ranks, sorted, starts);
  const Counts below = count_below(stream, sorted, boundaries, false);
  Counts equal = count_below(stream, sorted, boundaries, true);
  std::ranges::transform(equal, below, equal.begin(), std::minus{});
  const Counts all_below = sum_over_all(ranks, below);
  const Counts earlier_equal = sum_over_earlier(ranks, equal);

  std::vector<int> counts(ranks.count);
  u64 end = sorted.size();
  for (std::size_t rank = ranks.count; rank-- > 0;) {
    const u64 passed = all_below[rank] + earlier_equal[rank];
    const u64 begin = below[rank] + std::clamp(starts[rank], passed, passed + equal[rank]) - passed;
    counts[rank] = mpi_count(std::exchange(end, begin) - begin);
  }
  return counts;
}

// One more offset than there are counts.
std::vector<int> offsets_of(const std::vector<int>& counts) {
  std::vector<int> offsets{0};
  for (const int count : counts) { offsets.push_back(mpi_count(static_cast<u64>(i64{offsets.back()} + count))); }
  return offsets;
}

Buffer<u32> exchange(const Stream& stream, const Ranks& ranks, Span<const u32> keys, const std::vector<int>& to_send) {
  std::vector<int> to_receive(ranks.count);
  MPI_Alltoall(to_send.data(), 1, MPI_INT, to_receive.data(), 1, MPI_INT, ranks.communicator);
  const std::vector<int> send_offsets = offsets_of(to_send);
  const std::vector<int> receive_offsets = offsets_of(to_receive);

  const std::vector<u32> outgoing = stream.download(keys);
  std::vector<u32> incoming(static_cast<std::size_t>(receive_offsets.back()));
  MPI_Alltoallv(outgoing.data(), to_send.data(), send_offsets.data(), MPI_UINT32_T, incoming.data(), to_receive.data(),
                receive_offsets.data(), MPI_UINT32_T, ranks.communicator);
  return stream.upload(incoming);
}

}  // namespace

Ranks::Ranks(MPI_Comm ranks) : communicator(ranks) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(ranks, &rank);
  MPI_Comm_size(ranks, &size);
  own = static_cast<std::size_t>(rank);
  count = static_cast<std::size_t>(size);
}

Buffer<u32> sort(const Stream& stream, const Ranks& ranks, Span<u32> keys) {
  radix_sort(stream, keys);
  Buffer<u32> received = exchange(stream, ranks, keys, shares(stream, ranks, keys));
  radix_sort(stream, received);
  return received;
}

std::vector<u64> histogram(const Stream& stream, const Ranks& ranks, Span<const u32> keys, u32 bins) {
  const Buffer<u64> counts = stream.allocate<u64>(bins);
  histogram_even(stream, keys, 0, u64{1} << 32, counts);
  return sum_over_all(ranks, stream.download(counts));
}

}  // namespace across_ranks
