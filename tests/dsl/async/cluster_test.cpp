#include <ptxx/dsl.hpp>

#include "support/assembler.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"

namespace ptxx {
namespace {

void write_places(Global<u32> out) {
  Var next = out + 16 * block_index();
  for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
    *next++ = cluster_rank(axis);
    *next++ = cluster_size(axis);
    *next++ = cluster_index(axis);
    *next++ = cluster_count(axis);
  }
  *next++ = cluster_rank();
  *next++ = cluster_size();
  *next++ = cluster_index();
  *next = cluster_count();
}

std::vector<u32> expected_places(Dimensions grid, Dimensions cluster) {
  const Dimensions count{grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z};
  std::vector<u32> places;
  for (u32 block = 0; block < grid.x * grid.y * grid.z; ++block) {
    const u32 x = block % grid.x;
    const u32 y = block / grid.x % grid.y;
    const u32 z = block / grid.x / grid.y;
    places.insert(
        places.end(),
        {x % cluster.x, cluster.x, x / cluster.x, count.x, y % cluster.y, cluster.y, y / cluster.y, count.y,
         z % cluster.z, cluster.z, z / cluster.z, count.z,
         x % cluster.x + cluster.x * (y % cluster.y + cluster.y * (z % cluster.z)), cluster.x * cluster.y * cluster.z,
         x / cluster.x + count.x * (y / cluster.y + count.y * (z / cluster.z)), count.x * count.y * count.z});
  }
  return places;
}

const auto any_places = kernel("any_places", {.block = 1}, write_places);
const auto own_places = kernel("own_places", {.block = 1, .cluster = {2, 3}}, write_places);

// Each block owns 16 of the cluster's 64 bins. The first block collects them.
const auto count_in_cluster =
    kernel("count_in_cluster", {.block = 64, .cluster = 4}, [](Global<const u32> samples, Global<u32> counts) {
      const Shared<u32> bins = shared<u32>(16);
      const Value thread = thread_index();
      if_ (thread < 16) { bins[thread] = 0; }
      sync_cluster();
      const Value sample = samples[global_index()];
      atomic_add(in_block(bins, sample / 16) + sample % 16, 1);
      sync_cluster();
      if_ (cluster_rank() == 0) { counts[64 * cluster_index() + thread] = in_block(bins, thread / 16)[thread % 16]; }
      arrive_cluster();
      wait_cluster();
    });

// Each block sends its input to the next in three ways, and adds up what it was sent.
const auto pass_round = kernel("pass_round", {.block = 32, .cluster = 3}, [](Global<const u32> in, Global<u32> out) {
  const Shared<u32> own = shared<u32>(32);
  const Shared<u32> inbox = shared<u32>(96);
  const PhaseBarrier delivered{Scope::cluster};
  const Value thread = thread_index();
  const Value next = (cluster_rank() + 1) % 3;
  const Value word = in[global_index()];
  if_ (thread == 0) { delivered.initialise(33); }
  own[thread] = word;
  fence_bulk_copies();
  sync_cluster();
  const ClusterShared<u32> outbox = in_block(inbox, next);
  const RemoteBarrier barrier = delivered.in_block(next);
  if_ (thread == 0) {
    barrier.arrive_expecting(256);
    bulk_send(outbox, own, 128, barrier);
  }
  store_async(outbox + 32 + thread, word * 10, barrier);
  outbox[64 + thread] = word * 100;
  barrier.arrive();
  delivered.wait(0);
  out[global_index()] = inbox[thread] + inbox[63 - thread] + inbox[64 + thread];
  sync_cluster();
});

// A pipeline of two stages. Each block of a pair fetches half of every row for both, and each sums the columns.
const auto sum_shared_rows =
    kernel("sum_shared_rows", {.block = 96, .cluster = 2},
           [](GlobalTensor<const u32, 2> tensor, Global<const u32> matrix, Value<u32> rows, Global<u32> out) {
             const Shared<u32> stages = shared<u32>(128, 128);
             const PhaseBarriers full{2};
             const PhaseBarriers empty{2};
             const Value thread = thread_index();
             if_ (thread < 2) {
               full[thread].initialise(1);
               empty[thread].initialise(128);
             }
             sync_cluster();
             if_ (thread == 64) {
               for (const Value row : range(rows)) {
                 const Value stage = row % 2;
                 empty[stage].wait((row / 2 + 1) % 2);
                 full[stage].expect(256);
                 full[stage].arrive();
                 if_ (cluster_rank() == 0) {
                   tensor_multicast(stages + 64 * stage, tensor, {0, row}, full[stage], 0b11);
                 } else {
                   bulk_multicast(stages + 64 * stage + 32, matrix + 64 * row + 32, 128, full[stage], 0b11);
                 }
               }
             } else if_ (thread < 64) {
               Var sum = 0U;
               for (const Value row : range(rows)) {
                 full[row % 2].wait(row / 2 % 2);
                 sum += stages[64 * (row % 2) + thread];
                 for (const u32 rank : {0U, 1U}) { empty[row % 2].in_block(rank).signal(); }
               }
               out[64 * block_index() + thread] = sum;
             }
             sync_cluster();
           });

struct WithClusters {
  WithClusters() {
    if (test_device().compute_capability() < sm_90) { SKIP("clusters need sm_90"); }
  }

  const Device& device = test_device();
  const Stream stream{device};
};

TEST_CASE_METHOD(WithClusters, "blocks know their places in clusters of the kernel's or the launch's shape") {
  const Dimensions grid{4, 6, 4};
  const Buffer<u32> out = stream.allocate<u32>(std::size_t{16} * 96);
  stream.launch(own_places, {.grid = grid}, out);
  CHECK(stream.download(out) == expected_places(grid, {2, 3}));
  stream.launch(any_places, {.grid = grid}, out);
  CHECK(stream.download(out) == expected_places(grid, 1));
  for (const Dimensions cluster : {Dimensions{1, 2, 4}, Dimensions{4, 2, 2}}) {
    stream.launch(stream.capture([&] { stream.launch(any_places, {.grid = grid, .cluster = cluster}, out); }));
    CHECK(stream.download(out) == expected_places(grid, cluster));
  }
}

TEST_CASE_METHOD(WithClusters, "a cluster counts into bins that are spread over its blocks") {
  const std::vector<u32> samples = random_vector<u32>(std::size_t{5} * 256, 1, 0, 63);
  std::vector<u32> expected(std::size_t{5} * 64);
  for (std::size_t i = 0; i < samples.size(); ++i) { ++expected[i / 256 * 64 + samples[i]]; }
  const Buffer<u32> counts = stream.allocate<u32>(expected.size());
  stream.launch(count_in_cluster, {.grid = 20}, stream.upload(samples), counts);
  CHECK(stream.download(counts) == expected);
}

TEST_CASE_METHOD(WithClusters, "blocks send each other data by copies, counted stores and plain stores") {
  const std::vector<u32> in = random_vector<u32>(std::size_t{12} * 32, 2);
  std::vector<u32> expected;
  for (u32 i = 0; i < in.size(); ++i) {
    const u32 sender = i / 96 * 96 + (i + 64) % 96;
    expected.push_back(101 * in[sender] + 10 * in[sender ^ 31]);
  }
  const Buffer<u32> out = stream.allocate<u32>(in.size());
  stream.launch(pass_round, {.grid = 12}, stream.upload(in), out);
  CHECK(stream.download(out) == expected);
}

TEST_CASE_METHOD(WithClusters, "a pipeline multicasts rows, and refills a stage when both blocks have read it") {
  constexpr u32 rows = 9;
  const std::vector<u32> numbers = random_vector<u32>(std::size_t{rows} * 64, 3);
  std::vector<u32> expected(std::size_t{10} * 64);
  for (std::size_t i = 0; i < expected.size() * rows; ++i) {
    expected[i / rows] += numbers[i % rows * 64 + i / rows % 64];
  }
  const Buffer<u32> matrix = stream.upload(numbers);
  const Buffer<u32> out = stream.allocate<u32>(expected.size());
  const TensorMap<const u32, 2> map{device, matrix, {.size = {64, rows}, .box = {32, 1}}};
  stream.launch(sum_shared_rows, {.grid = 10}, map, matrix, rows, out);
  CHECK(stream.download(out) == expected);
}

TEST_CASE_METHOD(WithClusters, "occupancy counts whole clusters, and bounds a cooperative launch") {
  const auto loaded = device.load(any_places);
  const int blocks = loaded.resident_blocks(device, 1) * device.multiprocessor_count();
  CHECK(loaded.resident_clusters(device) == blocks);
  const int pairs = loaded.resident_clusters(device, {.cluster = 2});
  CHECK((pairs > 0 && 2 * pairs <= blocks));
  CHECK(loaded.resident_clusters(device, {.shared_bytes = 200 << 10, .cluster = 2}) <=
        device.multiprocessor_count() / 2);
  CHECK(loaded.resident_clusters(device, {.shared_bytes = 1 << 20, .cluster = 2}) == 0);
  const Buffer<u32> out = stream.allocate<u32>(32 * static_cast<std::size_t>(pairs));
  stream.launch(loaded, {.grid = 2 * pairs, .cooperative = true, .cluster = 2}, out);
  CHECK(stream.download(out) == expected_places(2 * pairs, 2));
  CHECK_THROWS_MATCHES(stream.launch(loaded, {.grid = 2 * pairs + 2, .cooperative = true, .cluster = 2}, out), Error,
                       is_error(ErrorKind::configuration, "resident at once"));
}

TEST_CASE_METHOD(WithClusters, "a launch in clusters that cannot be is refused") {
  const std::vector<std::pair<LaunchOptions, const char*>> mistakes{{{.grid = {2, 4}}, "round it up"},
                                                                    {{.grid = 6, .cluster = 6}, "kernel's own"}};
  for (const auto& mistake : mistakes) {
    CHECK_THROWS_MATCHES(stream.launch(own_places, mistake.first, nullptr), Error,
                         is_error(ErrorKind::configuration, mistake.second));
  }
  for (const Dimensions cluster : {Dimensions{0}, Dimensions{17}, Dimensions{4, 4, 2}}) {
    CHECK_THROWS_MATCHES(stream.launch(any_places, {.cluster = cluster}, nullptr), Error,
                         is_error(ErrorKind::configuration, "1 to 16 blocks"));
  }
  CHECK_THROWS_MATCHES(kernel("wide", {.cluster = {4, 5}}, [] {}), Error,
                       is_error(ErrorKind::configuration, "1 to 16"));
}

TEST_CASE("kernels with clusters assemble from sm_90 on") {
  for (const Target target : {sm_90, sm_120}) {
    check_assembles(module_ptx({any_places, count_in_cluster, pass_round, sum_shared_rows}, target));
  }
}

}  // namespace
}  // namespace ptxx
