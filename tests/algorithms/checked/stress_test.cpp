// Every primitive under pressure: among other streams, in graphs replayed many times, and short of memory.
#include <ptxx/dsl.hpp>

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <future>

#include "algorithms/checked/workloads.hpp"
#include "support/device.hpp"

namespace ptxx::checked {
namespace {

template <class T>
T by_device(T on_simulator, T on_gpu) {
  return test_device().is_simulator() ? on_simulator : on_gpu;
}

/// Lengths that reach the strategies for one block, for one launch, and for large inputs.
std::vector<std::size_t> stress_lengths() {
  return by_device<std::vector<std::size_t>>({5'003}, {5'003, 200'003, 1'500'007});
}

const auto hold = kernel("hold", {.block = 1024}, [](Value<u64> nanoseconds) {
  const Value end = clock_nanoseconds() + nanoseconds;
  while_ (clock_nanoseconds() < end) { nanosleep(1000); }
});

/// Takes in turn nearly all the multiprocessors whole, and half of each.
void hold_most_of_the_device(const std::atomic<bool>& done) {
  const Stream stream{test_device()};
  const DeviceProperties& limits = stream.device().properties();
  const u64 nanoseconds = by_device<u64>(0, 1'000'000);
  do {
    stream.launch(hold, {.grid = limits.multiprocessors * 15 / 16, .shared_bytes = limits.shared_bytes_per_block},
                  nanoseconds);
    stream.launch(hold, {.grid = limits.multiprocessors, .shared_bytes = limits.shared_bytes_per_block / 2},
                  nanoseconds);
    stream.synchronize();
  } while (nanoseconds != 0 && !done);
}

/// The names of the workloads that went wrong, starting from a different one in each thread.
std::string run_every_workload(const Stream& stream, std::size_t thread) {
  const std::vector<std::size_t> lengths = stress_lengths();
  std::string wrong;
  for (std::size_t step = 0; step < workloads().size(); ++step) {
    const Workload& workload = workloads()[(step + thread / 2 * 5) % workloads().size()];
    const Exercise exercise{stream, workload, lengths[thread % lengths.size()], thread};
    for (int round = 0; round < by_device(1, 4); ++round) {
      exercise.enqueue();
      if (!exercise.is_right()) { wrong += std::string{workload.name} + "; "; }
    }
  }
  return wrong;
}

}  // namespace

TEST_CASE(
    "threads call every primitive at once, on their own streams and a shared one, while a kernel holds the device") {
  std::atomic<bool> done = false;
  std::future<void> holder = std::async(std::launch::async, hold_most_of_the_device, std::cref(done));
  const Stream common{test_device()};
  std::vector<std::future<std::string>> threads;
  for (std::size_t thread = 0; thread < by_device(3U, 12U); ++thread) {
    const Stream stream = thread % 4 < 2 ? common : Stream{test_device()};
    threads.push_back(std::async(std::launch::async, run_every_workload, stream, thread));
  }
  for (const auto& thread : threads) { thread.wait(); }
  done = true;
  holder.get();
  for (auto& thread : threads) { CHECK(thread.get().empty()); }
}

TEST_CASE("a graph of any primitive is right after many replays on new data, and takes no more memory") {
  const Stream stream{test_device()};
  for (const Workload& workload : workloads()) {
    for (const std::size_t length : stress_lengths()) {
      CAPTURE(workload.name, length);
      Exercise exercise{stream, workload, length, 1};
      const Graph graph = stream.capture([&] { exercise.enqueue(); });
      stream.launch(graph);
      CHECK(exercise.is_right());
      const u64 held = stream.device().allocated_bytes();
      exercise.redraw(2);
      stream.launch(graph);
      CHECK(exercise.is_right());
      for (int replay = 0; replay < by_device(1, 1000); ++replay) { stream.launch(graph); }
      CHECK(exercise.is_right());
      CHECK(stream.device().allocated_bytes() <= held);
    }
  }
}

TEST_CASE("with little memory left, any primitive is right or throws, keeps its input, and then works") {
  const Stream stream{test_device()};
  const Device& device = stream.device();
  std::size_t refusals = 0;
  for (const Workload& workload : workloads()) {
    const std::size_t length = stress_lengths().back();
    const Exercise exercise{stream, workload, length, 3};
    for (const u64 spare : {u64{0}, u64{length}, 5 * u64{length}, 12 * u64{length}, 64 * u64{length}}) {
      CAPTURE(workload.name, spare);
      device.trim();
      device.set_memory_limit(device.allocated_bytes() + spare);
      try {
        exercise.enqueue();
        CHECK(exercise.is_right());
      } catch (const Error& error) {
        CHECK(error.kind() == ErrorKind::out_of_memory);
        ++refusals;
      }
      device.set_memory_limit(~u64{0});
      CHECK(exercise.input_is_intact());
    }
    exercise.enqueue();
    CHECK(exercise.is_right());
  }
  CHECK(refusals > 0);
}

}  // namespace ptxx::checked
