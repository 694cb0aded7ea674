#include <ptxx/dsl.hpp>

#include "support/assembler.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"

namespace ptxx {
namespace {

constexpr u32 threads = 64;

// Each thread writes out the words that another one copied, the older group first.
const auto reverse_by_copies =
    kernel("reverse_by_copies", {.block = threads}, [](Global<const u32> in, Global<u32> out) {
      const Shared<u32> staged = shared<u32>(5 * threads);
      const Value thread = thread_index();
      copy_async(staged + 4 * thread, in + 4 * thread, 16);
      commit_copies();
      copy_async(staged + 4 * threads + thread, in + 4 * threads + thread, 4);
      commit_copies();
      wait_for_copies(1);
      sync_block();
      for (const Value i : range(thread, 4 * threads, threads)) { out[5 * threads - 1 - i] = staged[i]; }
      wait_for_copies();
      sync_block();
      out[thread] = staged[5 * threads - 1 - thread];
    });

const auto increment_in_bulk =
    kernel("increment_in_bulk", {.block = threads}, [](Global<const u32> in, Value<u32> tiles, Global<u32> out) {
      constexpr u32 bytes = 4 * threads;
      const Shared<u32> staged = shared<u32>(threads);
      const PhaseBarrier arrived;
      const Value leads = thread_index() == 0;
      if_ (leads) { arrived.initialise(1); }
      allow_next_kernel();
      wait_for_previous_kernel();
      sync_block();
      for (const Value tile : range(tiles)) {
        if_ (leads) {
          bulk_prefetch(in + tile * threads, bytes);
          arrived.arrive_expecting(bytes);
          bulk_load(staged, in + tile * threads, bytes, arrived);
        }
        arrived.wait(tile % 2);
        staged[thread_index()] += 1;
        fence_bulk_copies();
        sync_block();
        if_ (leads) {
          bulk_store(out + tile * threads, staged, bytes);
          wait_for_bulk_stores(BulkStage::read);
        }
      }
    });

const auto hand_over = kernel("hand_over", {.block = threads}, [](Global<u32> out) {
  const Shared<u32> words = shared<u32>(threads);
  const PhaseBarrier written;
  if_ (thread_index() == 0) { written.initialise(threads); }
  sync_block();
  words[thread_index()] = thread_index();
  written.arrive();
  written.wait(0);
  out[thread_index()] = words[threads - 1 - thread_index()];
});

TEST_CASE("asynchronous copies arrive group by group") {
  const Stream stream{test_device()};
  const std::vector<u32> input = random_vector<u32>(5 * threads, 1);
  const Buffer<u32> out = stream.allocate<u32>(input.size());
  stream.launch(reverse_by_copies, {.grid = 1}, stream.upload(input), out);
  CHECK(stream.download(out) == std::vector<u32>(input.rbegin(), input.rend()));
}

TEST_CASE("bulk copies move tiles through shared memory, in kernels that overlap") {
  if (test_device().compute_capability() < sm_90) { SKIP("bulk copies need sm_90"); }
  const Stream stream{test_device()};
  std::vector<u32> expected = random_vector<u32>(3 * threads, 2);
  const Buffer<u32> first = stream.upload(expected);
  const Buffer<u32> second = stream.allocate<u32>(expected.size());
  stream.launch(increment_in_bulk, {.grid = 1}, first, 3, second);
  stream.launch(increment_in_bulk, {.grid = 1}, second, 3, first);
  for (u32& word : expected) { word += 2; }
  CHECK(stream.download(first) == expected);
}

TEST_CASE("a phase barrier orders the stores of the threads that arrived") {
  if (test_device().compute_capability() < sm_80) { SKIP("phase barriers need sm_80"); }
  const Stream stream{test_device()};
  const Buffer<u32> out = stream.allocate<u32>(threads);
  stream.launch(hand_over, {.grid = 1}, out);
  const std::vector<u32> found = stream.download(out);
  for (u32 thread = 0; thread < threads; ++thread) { CHECK(found[thread] == threads - 1 - thread); }
}

TEST_CASE("asynchronous kernels assemble for every target that has their instructions") {
  check_assembles_for_all_targets(reverse_by_copies);
  check_assembles(hand_over.ptx(sm_80));
  check_assembles_for_all_targets(increment_in_bulk, sm_90);
}

TEST_CASE("misused asynchronous copies are refused while tracing") {
  CHECK_THROWS_MATCHES(increment_in_bulk.ptx(sm_80), Error, is_error(ErrorKind::trace, "needs sm_90"));
  const auto backwards = kernel("backwards", [](Global<u32> data) { copy_async(data, shared<u32>(4), 16); });
  CHECK_THROWS_MATCHES(backwards.ptx(sm_90), Error, is_error(ErrorKind::trace, "global to shared"));
  const auto odd = kernel("odd", [](Global<u32> data) { copy_async(shared<u32>(4), data, 12); });
  CHECK_THROWS_MATCHES(odd.ptx(sm_90), Error, is_error(ErrorKind::trace, "not 12"));
  const auto ragged = kernel("ragged", [](Global<u32> data) { bulk_store(data, shared<u32>(8), 20); });
  CHECK_THROWS_MATCHES(ragged.ptx(sm_90), Error, is_error(ErrorKind::trace, "20 bytes"));
}

}  // namespace
}  // namespace ptxx
