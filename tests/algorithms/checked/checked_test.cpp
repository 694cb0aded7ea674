#include "algorithms/checked/workloads.hpp"

#include <fmt/core.h>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <mutex>

namespace ptxx::checked {
namespace {

constexpr u32 few_multiprocessors = 2;
/// On so few multiprocessors, these are a few tiles and a part of one, and more tiles than run at once.
constexpr std::size_t short_length = 9'001;
constexpr std::size_t long_length = 70'001;

/// The barrier at `offset` in the module whose text is `text`.
struct Barrier {
  std::string text;
  std::size_t offset = 0;

  [[nodiscard]] std::string describe() const {
    const std::size_t name = text.rfind(".entry ", offset) + 7;
    return fmt::format("{}, line {}", text.substr(name, text.find('(', name) - name),
                       std::count(text.data(), text.data() + offset, '\n') + 1);
  }
};

// `edit_ptx` captures nothing, and modules load on several threads.
std::mutex barriers_mutex;
std::vector<Barrier> barriers_seen;
Barrier barrier_to_remove;

std::string note_barriers(std::string text) {
  const std::scoped_lock lock{barriers_mutex};
  for (auto at = text.find("bar.sync"); at != std::string::npos; at = text.find("bar.sync", at + 1)) {
    barriers_seen.push_back({text, at});
  }
  return text;
}

std::string remove_barrier(std::string text) {
  if (text == barrier_to_remove.text) { text.insert(text.rfind('\n', barrier_to_remove.offset) + 1, "//"); }
  return text;
}

bool runs_right(const Workload& workload, std::size_t length, u64 seed, std::string (*edit_ptx)(std::string)) {
  Stream stream{Device::simulator({.seed = seed, .multiprocessors = few_multiprocessors, .edit_ptx = edit_ptx})};
  const Exercise exercise{stream, workload, length, seed};
  exercise.enqueue();
  return exercise.is_right();
}

/// A removal that goes unreported must have done no harm.
bool is_noticed(const Workload& workload, const Barrier& barrier) {
  barrier_to_remove = barrier;
  try {
    const bool is_right = runs_right(workload, short_length, 1, remove_barrier);
    CHECK(is_right);
    return false;
  } catch (const Error& error) {
    CAPTURE(error.what());
    CHECK(error.kind() == ErrorKind::fault);
    return true;
  }
}

}  // namespace

TEST_CASE("the library runs clean under several seeds", "[own_simulator]") {
  for (const Workload& workload : workloads()) {
    for (u64 seed = 1; seed <= 4; ++seed) {
      CAPTURE(workload.name, seed);
      CHECK(runs_right(workload, seed % 2 == 0 ? short_length : long_length, seed, nullptr));
    }
  }
}

TEST_CASE("a barrier that is removed from a library kernel is noticed, unless the call does not need it",
          "[own_simulator]") {
  for (const Workload& workload : workloads()) {
    CAPTURE(workload.name);
    barriers_seen.clear();
    REQUIRE(runs_right(workload, short_length, 1, note_barriers));
    std::size_t findings = 0;
    for (const Barrier& barrier : barriers_seen) {
      CAPTURE(barrier.describe());
      const bool noticed = is_noticed(workload, barrier);
      findings += noticed ? 1 : 0;
    }
    CAPTURE(barriers_seen.size());
    // The barriers of a tile's load, one for each input, are needed only in place.
    CHECK((findings > 0 || barriers_seen.size() <= 2));
  }
}

}  // namespace ptxx::checked
