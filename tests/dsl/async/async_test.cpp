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

// Copies the first `length` bytes and pads with zeros. The odd threads then drop out of the barrier.
const auto pad_by_copies =
    kernel("pad_by_copies", {.block = threads}, [](Global<const u8> in, Value<u32> length, Global<u8> out) {
      const Shared<u8> staged = shared<u8>(16 * threads);
      const PhaseBarrier arrived;
      const Value first = 16 * thread_index();
      if_ (first == 0) { arrived.initialise(threads); }
      sync_block();
      copy_async_padded(staged + first, in.with(Eviction::first) + first, 16, length - min(length, first));
      arrived.arrive_after_copies();
      arrived.wait(0);
      store(out + (first ^ 512), load(staged + (first ^ 512), 16));
      if_ (thread_index() % 2 == 1) {
        arrived.arrive_and_drop();
        exit_();
      }
      for (const u32 parity : {1U, 0U}) {
        arrived.arrive();
        while_ (!arrived.test(parity)) {}
      }
      sync_block();
      if_ (first == 0) { arrived.invalidate(); }
    });

TEST_CASE("padded copies read nothing past the end, and a barrier counts them") {
  if (test_device().compute_capability() < sm_80) { SKIP("phase barriers need sm_80"); }
  const Stream stream{test_device()};
  std::vector<u8> bytes = random_vector<u8>(601, 1);
  const Buffer<u8> out = stream.allocate<u8>(16 * threads);
  stream.launch(pad_by_copies, {}, stream.upload(bytes), bytes.size(), out);
  bytes.resize(out.size());
  CHECK(stream.download(out) == bytes);
}

TEST_CASE("a padded copy gives the same bytes below sm_80") {
  const Stream stream{Device::simulator({.target = sm_75})};
  const auto pad = kernel("pad", {.block = 1}, [](Global<u8> data) {
    const Shared<u8> staged = shared<u8>(4);
    copy_async_padded(staged, data, 4, 3);
    store(data, load(staged, 4));
  });
  const Buffer<u8> data = stream.upload(std::vector<u8>{1, 2, 3, 4});
  stream.launch(pad, {}, data);
  CHECK(stream.download(data) == std::vector<u8>{1, 2, 3, 0});
}

TEST_CASE("asynchronous copies arrive group by group") {
  const Stream stream{test_device()};
  const std::vector<u32> input = random_vector<u32>(5 * threads, 1);
  const Buffer<u32> out = stream.allocate<u32>(input.size());
  stream.launch(reverse_by_copies, {.grid = 1}, stream.upload(input), out);
  CHECK(stream.download(out) == std::vector<u32>(input.rbegin(), input.rend()));
}

TEST_CASE("bulk copies move tiles through shared memory, in kernels that overlap, in a graph too") {
  if (test_device().compute_capability() < sm_90) { SKIP("bulk copies need sm_90"); }
  const Stream stream{test_device()};
  std::vector<u32> expected = random_vector<u32>(3 * threads, 2);
  const Buffer<u32> first = stream.upload(expected);
  const Buffer<u32> second = stream.allocate<u32>(expected.size());
  const auto there_and_back = [&] {
    stream.launch(increment_in_bulk, {.grid = 1}, first, 3, second);
    stream.launch(increment_in_bulk, {.grid = 1}, second, 3, first);
  };
  there_and_back();
  const Graph graph = stream.capture(there_and_back);
  for (int replay = 0; replay < 20; ++replay) { stream.launch(graph); }
  for (u32& word : expected) { word += 42; }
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
  check_assembles(module_ptx({hand_over, pad_by_copies}, sm_80));
  check_assembles_for_all_targets(increment_in_bulk, sm_90);
}

AnyTensor words_tensor() { return AnyTensor::parameter(Scalar::u32, 2); }
AnyPointer global_words() { return pointer_parameter(Scalar::u32); }

TEST_CASE("a target that lacks an instruction is told the lowest that has it") {
  const std::vector<void (*)()> from_sm_90{[] { words_tensor(); },
                                           [] { keep(cluster_rank()); },
                                           [] { sync_cluster(); },
                                           [] { in_block(shared<u32>(1), 0); },
                                           [] { fence(Order::acq_rel, Scope::cluster); },
                                           [] { PhaseBarrier{}.arrive(2); },
                                           [] { PhaseBarrier{}.expect(16); },
                                           [] { PhaseBarrier{Scope::cluster}.wait(0); },
                                           [] { bulk_store(global_words(), shared<u32>(4), 16); }};
  for (const auto body : from_sm_90) {
    CHECK_THROWS_MATCHES(trace_ptx("old", {}, sm_89, body), Error, is_error(ErrorKind::trace, "needs sm_90"));
  }
  CHECK_THROWS_MATCHES(trace_ptx("old", {.cluster = 2}, sm_89, [] {}), Error,
                       is_error(ErrorKind::trace, "needs sm_90"));
  CHECK_THROWS_MATCHES(hand_over.ptx(sm_75), Error, is_error(ErrorKind::trace, "needs sm_80"));
}

TEST_CASE("misused asynchronous copies are refused while tracing") {
  const std::vector<std::pair<void (*)(), const char*>> mistakes{
      {[] { copy_async(global_words(), shared<u32>(4), 16); }, "global to shared"},
      {[] { copy_async(shared<u32>(4), global_words(), 12); }, "not 12"},
      {[] { bulk_store(global_words(), shared<u32>(8), 20); }, "20 bytes"},
      {[] { bulk_multicast(shared<u32>(4), global_words(), 16, PhaseBarrier{}, 4); }, "0b100"},
      {[] { bulk_reduce(BulkReduction::min, pointer_parameter(Scalar::f32), shared<f32>(4), 16); }, "min for f32"},
      {[] { PhaseBarrier{}.initialise(0); }, "not 0"},
      {[] { PhaseBarrier{}.wait(2); }, "0 or 1"},
      {[] { PhaseBarrier{}.in_block(1).arrive(); }, "Scope::cluster"},
      {[] { in_block(shared<u32>(1), 2); }, "rank 2"},
      {[] { tensor_prefetch(words_tensor(), {0}); }, "1 coordinates for 2"},
      {[] { tensor_prefetch(words_tensor(), {3, 0}); }, "multiple of 16 bytes"},
      {[] { tensor_store(words_tensor(), {0, -1}, shared<u32>(4)); }, "negative"},
      {[] { tensor_store(words_tensor(), {0, 0}, shared<f32>(4)); }, "Shared<f32>"},
      {[] { tensor_store(AnyTensor::parameter(Scalar::u32, 1, true), {0}, shared<u32>(4)); }, "const"}};
  for (const auto& mistake : mistakes) {
    CHECK_THROWS_MATCHES(trace_ptx("wrong", {.cluster = 2}, sm_90, mistake.first), Error,
                         is_error(ErrorKind::trace, mistake.second));
  }
}

}  // namespace
}  // namespace ptxx
