// Sorts and counts skewed keys that are spread over MPI ranks, and checks both results against the host.
//
//   mpirun -n 3 across_ranks 50000 0 7000
//
// The arguments are the ranks' numbers of keys. Further ranks have as many as the last.
#include "across_ranks.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iostream>
#include <random>

using namespace across_ranks;

namespace {

constexpr u32 bin_bits = 8;

// The ranks of one machine take its GPUs in turn.
Device own_device() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const auto neighbour = static_cast<int>(Ranks{machine}.own);
  MPI_Comm_free(&machine);
  const bool choose = std::getenv("PTXX_DEVICE") == nullptr && Device::count() > 0;
  return choose ? Device::gpu(neighbour % Device::count()) : Device::open();
}

u32 key_count(std::span<char*> arguments, std::size_t rank) {
  const std::string_view text = arguments.empty() ? "100000" : arguments[std::min(rank, arguments.size() - 1)];
  u32 count = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
  if (failure == std::errc{} && end == text.end()) { return count; }
  throw Error(ErrorKind::configuration, "'" + std::string{text} + "' is not a number of keys");
}

// Half are one key, an eighth are the greatest, and the rest crowd toward zero.
std::vector<u32> skewed_keys(u32 count, std::size_t rank) {
  std::mt19937 random{rank};
  std::vector<u32> keys(count);
  for (u32& key : keys) {
    const auto bits = static_cast<u32>(random());
    const auto choice = random() % 256;
    key = choice < 128 ? 1'000'000 : choice < 160 ? ~0U : bits >> choice % 32;
  }
  return keys;
}

// Any rank can make all ranks' keys again, which the real data of a program would not allow.
bool matches_host(const Ranks& ranks, std::span<char*> arguments, const std::vector<u32>& sorted,
                  const std::vector<u64>& counts) {
  std::vector<u32> all;
  for (std::size_t rank = 0; rank < ranks.count; ++rank) {
    std::ranges::copy(skewed_keys(key_count(arguments, rank), rank), std::back_inserter(all));
  }
  std::ranges::sort(all);
  std::vector<u64> expected_counts(counts.size());
  for (const u32 key : all) { ++expected_counts[key >> (32 - bin_bits)]; }
  const auto start = [&](std::size_t rank) { return all.data() + all.size() * rank / ranks.count; };
  return std::ranges::equal(sorted, std::span{start(ranks.own), start(ranks.own + 1)}) && counts == expected_counts;
}

bool run(std::span<char*> arguments) {
  const Ranks ranks{MPI_COMM_WORLD};
  const Stream stream{own_device()};
  const Buffer<u32> keys = stream.upload(skewed_keys(key_count(arguments, ranks.own), ranks.own));

  const std::vector<u64> counts = histogram(stream, ranks, keys, 1 << bin_bits);
  const std::vector<u32> sorted = stream.download(sort(stream, ranks, keys));

  const bool right = matches_host(ranks, arguments, sorted, counts);
  // One write, so that the ranks' lines do not mix.
  std::cout << "rank " + std::to_string(ranks.own) + " on " + stream.device().name() + ": " +
                   std::to_string(keys.size()) + " keys in, " + std::to_string(sorted.size()) + " out; " +
                   (right ? "the sort and the histogram match the host\n" : "A RESULT DIFFERS FROM THE HOST\n");
  return right;
}

}  // namespace

int main(int count, char** arguments) try {
  MPI_Init(&count, &arguments);
  const bool right = run({arguments + 1, arguments + count});
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << std::string{"across_ranks: "} + error.what() + "\n";
  // The other ranks may be waiting for this one.
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
