// Kernels with one planted bug each, which the simulator must find under every seed, beside their corrected twins.
#include <ptxx/dsl.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

namespace ptxx {
namespace {

// What a planted kernel is given: 1024 words, and those as a tensor of 32 x 32 with boxes of 32 x 2.
struct Plant {
  bool fixed;
  Global<u32> words;
  AnyTensor tensor;
};

struct PlantedBug {
  std::vector<std::string> says;
  void (*body)(const Plant&);
};

template <class Launches>
std::string finding_of(u64 seed, const Launches& launches) {
  const Stream stream{Device::simulator({.seed = seed})};
  try {
    launches(stream, stream.zeros<u32>(1024));
    stream.synchronize();
  } catch (const Error& error) { return error.what(); }
  return "";
}

void check_planted(const std::vector<PlantedBug>& bugs) {
  for (const PlantedBug& bug : bugs) {
    for (const bool fixed : {false, true}) {
      const auto planted =
          kernel("planted", {.block = 64, .cluster = 2},
                 [&](Global<u32> words, GlobalTensor<u32, 2> tensor) { bug.body({fixed, words, tensor}); });
      for (u64 seed = 0; seed < 4; ++seed) {
        const std::string finding = finding_of(seed, [&](const Stream& stream, const Buffer<u32>& words) {
          stream.launch(planted, {.grid = 12}, words,
                        TensorMap<u32, 2>{stream.device(), words, {.size = {32, 32}, .box = {32, 2}}});
        });
        CAPTURE(bug.says, seed);
        if (fixed) { CHECK(finding.empty()); }
        for (const std::string& part : fixed ? std::vector<std::string>{} : bug.says) {
          CHECK_THAT(finding, Catch::Matchers::ContainsSubstring(part));
        }
      }
    }
  }
}

Value<u32> other_rank() { return cluster_rank() ^ 1; }

Shared<u32> written_tile() {
  const Shared<u32> tile = shared<u32>(64, 128);
  tile[thread_index()] = thread_index();
  return tile;
}

PhaseBarrier ready_barrier(u32 arrivals) {
  const PhaseBarrier barrier;
  if_ (thread_index() == 0) { barrier.initialise(arrivals); }
  sync_cluster();
  return barrier;
}

void load_box(const AnyPointer& tile, const Plant& plant, const PhaseBarrier& barrier, const Value<u32>& column = 0) {
  if_ (thread_index() == 0) {
    barrier.arrive_expecting(256);
    tensor_load(tile, plant.tensor, {column, 0}, barrier);
  }
}

void use(const Plant& plant, const Value<u32>& word) { atomic_add(plant.words + 1023, word); }

TEST_CASE("the simulator finds faults in clusters") {
  check_planted({
      {{"race on shared memory", "no cluster barrier"},
       [](const Plant& plant) {
         sync_cluster();
         const Shared<u32> tile = written_tile();
         arrive_cluster(plant.fixed ? Order::release : Order::relaxed);
         wait_cluster();
         use(plant, in_block(tile, other_rank())[thread_index()]);
         sync_cluster();
       }},
      {{"access to an exited block"},
       [](const Plant& plant) {
         const Shared<u32> tile = written_tile();
         sync_cluster();
         use(plant, in_block(tile, other_rank())[thread_index()]);
         if (plant.fixed) { arrive_cluster(Order::relaxed), wait_cluster(); }
       }},
      {{"access to an unstarted block"},
       [](const Plant& plant) {
         if (plant.fixed) { sync_cluster(); }
         in_block(shared<u32>(64), other_rank())[thread_index()] = 1;
         sync_cluster();
       }},
      {{"out-of-bounds", "cluster's 2 blocks"},
       [](const Plant& plant) {
         sync_cluster();
         in_block(shared<u32>(64), other_rank() + (plant.fixed ? 0 : 2))[thread_index()] = 1;
         sync_cluster();
       }},
      {{"race on shared memory", "scope"},
       [](const Plant& plant) {
         const Shared<u32> tile = written_tile();
         sync_cluster();
         atomic_add(in_block(tile, 0), 1, Order::relaxed, plant.fixed ? Scope::cluster : Scope::block);
         sync_cluster();
       }},
      {{"race on global memory"},
       [](const Plant& plant) {
         const Global<u32> flag = plant.words + 2 * cluster_index();
         const Scope scope = plant.fixed ? Scope::cluster : Scope::block;
         if_ (thread_index() != 0) { exit_(); }
         if_ (cluster_rank() == 0) {
           flag[1] = 7;
           atomic_store(flag, 1, Order::release, scope);
         } else {
           while_ (atomic_load(flag, Order::acquire, Scope::cluster) == 0) {}
           use(plant, flag[1]);
         }
       }},
      {{"invalid copy", "counts the bytes in another"},
       [](const Plant& plant) {
         const Shared<u32> tile = written_tile();
         const Shared<u32> inbox = shared<u32>(64);
         fence_bulk_copies();
         const PhaseBarrier full = ready_barrier(1);
         if_ (thread_index() == 0) {
           full.arrive_expecting(256);
           bulk_send(in_block(inbox, other_rank()), tile, 256, full.in_block(cluster_rank() ^ (plant.fixed ? 1 : 0)));
         }
         full.wait(0);
         sync_cluster();
       }},
      {{"invalid barrier", "without waiting"},
       [](const Plant& plant) {
         arrive_cluster();
         if (plant.fixed) { wait_cluster(); }
         sync_cluster();
       }},
      {{"race on shared memory", "copies asynchronously into it"},
       [](const Plant& plant) {
         const PhaseBarrier full = ready_barrier(1);
         const Shared<u32> tile = written_tile();
         plant.fixed ? sync_cluster() : sync_block();
         if_ (thread_index() == 0) { full.arrive_expecting(256); }
         if_ (global_index() % 128 == 0) { tensor_multicast(tile, plant.tensor, {0, 0}, full, 0b11); }
         full.wait(0);
       }},
  });
}

TEST_CASE("the simulator finds faults in tensor copies") {
  check_planted({
      {{"race on shared memory", "not waited for", "findings_test.cpp"},
       [](const Plant& plant) {
         const Shared<u32> tile = shared<u32>(64, 128);
         const PhaseBarrier full = ready_barrier(1);
         load_box(tile, plant, full);
         plant.fixed ? full.wait(0) : sync_block();
         use(plant, tile[thread_index()]);
       }},
      {{"unfinished copy"},
       [](const Plant& plant) {
         const PhaseBarrier full = ready_barrier(1);
         load_box(shared<u32>(64, 128), plant, full);
         if (plant.fixed) { full.wait(0); }
       }},
      {{"misaligned access", "aligned to 128"},
       [](const Plant& plant) {
         const PhaseBarrier full = ready_barrier(1);
         load_box(shared<u32>(64, plant.fixed ? 128 : 64), plant, full);
         full.wait(0);
       }},
      {{"out-of-bounds", "256 bytes"},
       [](const Plant& plant) {
         const PhaseBarrier full = ready_barrier(1);
         load_box(shared<u32>(plant.fixed ? 64 : 60, 128), plant, full);
         full.wait(0);
       }},
      {{"misaligned access", "of a row"},
       [](const Plant& plant) {
         const PhaseBarrier full = ready_barrier(1);
         load_box(shared<u32>(64, 128), plant, full, cluster_rank() * (plant.fixed ? 4 : 3));
         full.wait(0);
       }},
      {{"fence.proxy.async"},
       [](const Plant& plant) {
         const Shared<u32> tile = written_tile();
         if (plant.fixed) { fence_bulk_copies(); }
         sync_block();
         if_ (thread_index() == 0) { tensor_store(plant.tensor, {0, 2 * block_index()}, tile); }
         wait_for_bulk_stores();
       }},
      {{"race on global memory"},
       [](const Plant& plant) {
         const Shared<u32> tile = written_tile();
         fence_bulk_copies();
         sync_block();
         if_ (thread_index() != 0) { exit_(); }
         plant.fixed ? tensor_reduce(BulkReduction::add, plant.tensor, {0, 0}, tile)
                     : tensor_store(plant.tensor, {0, 0}, tile);
         wait_for_bulk_stores();
       }},
  });
}

TEST_CASE("the simulator finds overruns between arrays that are neighbours on a GPU, and broken promises") {
  check_planted({
      {{"out-of-bounds", "offset 16 of local array"},
       [](const Plant& plant) {
         const Local<u32> first = local<u32>(4);
         local<u32>(4)[0] = 1;
         first[thread_index() % (plant.fixed ? 4 : 5)] = 2;
       }},
      {{"out-of-bounds", "offset -4 of a scoped shared array of 256 bytes"},
       [](const Plant& plant) {
         const SharedScope scope;
         static_cast<void>(shared<u32>(64));
         shared<u32>(64)[thread_index() - (plant.fixed ? 0 : 1)] = 1;
       }},
      {{"out-of-bounds", "scoped shared array of 252 bytes"},
       [](const Plant& plant) {
         for (const u32 words : {20'000U, plant.fixed ? 64U : 63U}) {
           const SharedScope scope;
           shared<u32>(words)[thread_index()] = 1;
           sync_block();
         }
       }},
      {{"read it as never written", "nothing may write it"},
       [](const Plant& plant) {
         const Global<u32> own = plant.words + global_index();
         *own = (plant.fixed ? Global<const u32>{own} : own.never_written())[0] + 1;
       }},
      {{"reads it as never written", "nothing may write it"},
       [](const Plant& plant) {
         const Global<u32> own = plant.words + global_index();
         *own = 1;
         use(plant, (plant.fixed ? Global<const u32>{own} : own.never_written())[0]);
       }},
  });
}

// Each letter is a step: `a`llow the next kernel, `w`ait, `t`hread 0 waits for all, `l`oad, load as `n`ever written,
// or `s`tore.
AnyKernel overlapping_kernel(const std::string& steps) {
  return {steps, {.block = 64}, [=] {
            const Global<u32> words = pointer_parameter(Scalar::u32);
            for (const char step : steps) {
              if (step == 'a') { allow_next_kernel(); }
              if (step == 'w') { wait_for_previous_kernel(); }
              if (step == 's') { words[thread_index()] = 1; }
              if (step == 'l') { shared<u32>(64)[thread_index()] = words[thread_index()]; }
              if (step == 'n') { shared<u32>(64)[thread_index()] = words.never_written()[thread_index()]; }
              if (step != 't') { continue; }
              if_ (thread_index() == 0) { wait_for_previous_kernel(); }
              sync_block();
            }
          }};
}

TEST_CASE("the simulator finds an access that comes before the wait for the previous kernel") {
  using Kernels = std::vector<std::string>;
  const std::vector<std::pair<Kernels, std::string>> cases{
      {{"s", "lw"}, "'s' may still be writing"},         {{"s", "wl"}, ""},       {{"s", "tl"}, ""},
      {{"s", "wn"}, "'s' may still be writing"},         {{"s", "|", "lw"}, ""},  {{"s", "l"}, ""},
      {{"al", "sw"}, "'al' may still be reading"},       {{"l", "sw"}, ""},       {{"al", "lw"}, ""},
      {{"as", "aw", "lw"}, "'as' may still be writing"}, {{"as", "wa", "lw"}, ""}};
  for (const auto& each : cases) {
    const std::string finding = finding_of(0, [&](const Stream& stream, const Buffer<u32>& words) {
      const auto launch_all = [&] {
        for (const std::string& steps : each.first) {
          steps == "|" ? stream.synchronize() : stream.launch(overlapping_kernel(steps), {}, words);
        }
      };
      each.first.front() == "s" ? launch_all() : stream.launch(stream.capture(launch_all));
    });
    CAPTURE(each.first, finding);
    CHECK(finding.starts_with("missing griddepcontrol.wait") == !each.second.empty());
    CHECK((each.second.empty() ? finding.empty() : finding.find(each.second) != std::string::npos));
  }
}

}  // namespace
}  // namespace ptxx
