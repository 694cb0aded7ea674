#include <ptxx/dsl.hpp>

#include "support/assembler.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx {
namespace {

using Bytes = std::vector<u8>;
using Start = std::array<i32, max_tensor_rank>;

constexpr u32 most_box_bytes = 8192;

// One box of a tensor, and where its elements are according to the PTX manual.
struct Box {
  u32 rank = 0;
  u32 element_bytes = 0;
  TensorShape shape;
  Start start{};
  u64 tensor_bytes = 0;

  // For each element of the box in order, its offset in the tensor, or nothing if it lies outside.
  [[nodiscard]] std::vector<std::optional<u64>> origins() const {
    std::vector<std::optional<u64>> offsets{0};
    for (u32 axis = 0; axis < rank; ++axis) {
      std::vector<std::optional<u64>> wider;
      for (u64 step = 0; step < shape.box.values.at(axis); step += axis == 0 ? 1 : shape.steps.values.at(axis - 1)) {
        const u64 at = static_cast<u64>(start.at(axis)) + step;
        const u64 stride = element_bytes * (axis == 0 ? 1 : shape.strides.values.at(axis - 1));
        for (const std::optional<u64> inner : offsets) {
          wider.push_back(inner && at < shape.size.values.at(axis) ? std::optional{*inner + at * stride}
                                                                   : std::nullopt);
        }
      }
      offsets = wider;
    }
    return offsets;
  }

  // Each line of 128 bytes permutes the 16-byte pieces of its rows by the line's number.
  [[nodiscard]] u64 place(u64 element) const {
    const u64 offset = element * element_bytes;
    const u64 pieces = u64{1} << static_cast<u32>(shape.swizzle);
    return ((offset / 16) ^ (offset / 128 % pieces)) * 16 + offset % 16;
  }

  [[nodiscard]] AnyTensorMap map(const Buffer<u8>& memory, bool read_only) const {
    return {test_device(), memory, {.bytes = element_bytes}, rank, shape, read_only};
  }
};

Box random_box(Random& random, u32 rank, bool only_loaded) {
  Box box{.rank = rank, .element_bytes = 1U << random.below(4)};
  TensorShape& shape = box.shape;
  shape.size.count = shape.box.count = rank;
  shape.strides.count = shape.steps.count = rank - 1;
  shape.swizzle = static_cast<Swizzle>(random.below(4));
  shape.fetch_bytes = (32U << random.below(4)) & ~32U;
  const u64 unit = 16 / box.element_bytes;
  const u64 pieces = shape.swizzle == Swizzle::none ? 1 + random.below(5) : swizzle_bytes(shape.swizzle) / 16;
  shape.box.values[0] = pieces * unit;
  shape.size.values[0] = only_loaded ? 1 + random.below(3 * pieces * unit) : (1 + random.below(3 * pieces)) * unit;
  box.start[0] = static_cast<i32>(random.below(shape.size.values[0] / unit + 2) * unit);
  box.start[0] -= only_loaded ? static_cast<i32>(unit) : 0;
  u64 stride = (shape.size.values[0] / unit + 1 + random.below(2)) * unit;
  for (u32 axis = 1; axis < rank; ++axis) {
    const u64 most = axis == 1 && rank < 4 ? 20 : rank == 5 ? 2 : 3;
    shape.box.values.at(axis) = 1 + random.below(most);
    shape.size.values.at(axis) = 1 + random.below(2 * most);
    shape.steps.values.at(axis - 1) = random.below(4) == 0 ? 2 : 1;
    shape.strides.values.at(axis - 1) = stride;
    stride *= shape.size.values.at(axis);
    box.start.at(axis) = static_cast<i32>(random.below(shape.size.values.at(axis)));
    box.start.at(axis) -= only_loaded && random.below(3) == 0 ? 1 : 0;
  }
  box.tensor_bytes = stride * box.element_bytes;
  return box;
}

// Copies a box to or from a buffer with the image of shared memory.
AnyKernel box_mover(u32 rank, bool stores) {
  return {"move_box", {.block = 128}, [=] {
            const AnyTensor tensor = AnyTensor::parameter(Scalar::u8, rank).with(Eviction::first);
            const AnyValue all = parameter(layout_of<Start>());
            const Value<u32> bytes = parameter(Scalar::u32);
            const Global<u8> image = pointer_parameter(Scalar::u8);
            Coordinates start;
            for (u32 axis = 0; axis < rank; ++axis) { start.push_back(all[axis]); }
            const Shared<u8> tile = shared<u8>(most_box_bytes, 1024);
            const PhaseBarrier arrived;
            const Value leads = thread_index() == 0;
            for (const Value i : range(thread_index(), most_box_bytes / 8, 128)) {
              tile.as<u64>()[i] = image.as<u64>()[i];
            }
            fence_bulk_copies();
            if_ (leads) { arrived.initialise(1); }
            sync_block();
            if_ (leads) {
              prefetch_map(tensor);
              if (stores) {
                tensor_store(tensor, start, tile);
                wait_for_bulk_stores(BulkStage::read);
              } else {
                tensor_prefetch(tensor, start);
                arrived.arrive_expecting(bytes);
                tensor_load(tile, tensor, start, arrived);
              }
            }
            if (stores) { return; }
            arrived.wait(0);
            for (const Value i : range(thread_index(), most_box_bytes / 8, 128)) {
              image.as<u64>()[i] = tile.as<u64>()[i];
            }
          }};
}

void check_box(const Stream& stream, const AnyKernel& mover, const Box& box, bool stores) {
  Bytes tensor = random_vector<u8>(box.tensor_bytes, 1);
  Bytes image = random_vector<u8>(most_box_bytes, 2);
  const Buffer<u8> device_tensor = stream.upload(tensor);
  const Buffer<u8> device_image = stream.upload(image);
  const AnyTensorMap map = box.map(device_tensor, !stores);
  stream.launch(mover, {}, map, box.start, map.box_bytes(), device_image);
  for (u64 element = 0; const std::optional<u64> origin : box.origins()) {
    u8* const in_tile = &image.at(box.place(element++));
    if (!stores) { std::memset(in_tile, 0, box.element_bytes); }
    if (!origin) { continue; }
    std::memcpy(stores ? &tensor.at(*origin) : in_tile, stores ? in_tile : &tensor.at(*origin), box.element_bytes);
  }
  const Bytes found = stream.download(stores ? device_tensor : device_image);
  const auto first_wrong = std::ranges::mismatch(found, stores ? tensor : image).in1 - found.begin();
  CAPTURE(stores, box.rank, box.element_bytes, box.shape.swizzle, box.start, box.shape.size.values,
          box.shape.box.values, box.shape.steps.values, box.shape.strides.values);
  CHECK(first_wrong == std::ssize(found));
}

// Transposes 32 x 32 tiles, with a swizzle on both sides to spare the banks.
const auto transpose_boxes =
    kernel("transpose_boxes", {.block = {32, 32}}, [](GlobalTensor<const f32, 2> in, GlobalTensor<f32, 2> out) {
      const Shared<f32> loaded = shared<f32>(1024, 1024);
      const Shared<f32> turned = shared<f32>(1024, 1024);
      const PhaseBarrier arrived;
      const Value left = 32 * block_index(Axis::x);
      const Value top = 32 * block_index(Axis::y);
      if_ (thread_index() == 0) {
        arrived.initialise(1);
        arrived.arrive_expecting(4096);
        tensor_load(loaded, in, {left, top}, arrived);
      }
      sync_block();
      arrived.wait(0);
      const Value across = thread_index(Axis::x) * 32 + thread_index(Axis::y);
      *swizzled(turned + across, Swizzle::bytes_128) = *swizzled(loaded + thread_index(), Swizzle::bytes_128);
      fence_bulk_copies();
      sync_block();
      if_ (thread_index() == 0) {
        tensor_store(out, {top, left}, turned);
        wait_for_bulk_stores(BulkStage::read);
      }
    });

TensorShape square_boxes(u32 columns, u32 rows) {
  return {.size = {columns, rows}, .box = {32, 32}, .swizzle = Swizzle::bytes_128};
}

struct WithTensors {
  WithTensors() {
    if (test_device().compute_capability() < sm_90) { SKIP("tensor copies need sm_90"); }
  }

  const Device& device = test_device();
  const Stream stream{device};
};

TEST_CASE_METHOD(WithTensors, "boxes of random tensors are loaded and stored as the manual lays them out") {
  Random random{3};
  for (u32 rank = 1; rank <= max_tensor_rank; ++rank) {
    for (const bool stores : {false, true}) {
      const AnyKernel mover = box_mover(rank, stores);
      for (int round = 0; round < 24; ++round) { check_box(stream, mover, random_box(random, rank, !stores), stores); }
    }
  }
}

TEST_CASE_METHOD(WithTensors, "a load fills what lies outside a tensor of floats with NaNs if asked") {
  const AnyKernel mover = box_mover(1, false);
  const Buffer<u8> memory = stream.zeros<u8>(16);
  for (const TensorElement element :
       {tensor_element_of<f16>, tensor_element_of<bf16>, tensor_element_of<f32>, tensor_element_of<f64>}) {
    const AnyTensorMap map{
        device, memory, element, 1, {.size = 8 / element.bytes, .box = 16 / element.bytes, .fill = TensorFill::nan},
        true};
    const Buffer<u64> image = stream.zeros<u64>(most_box_bytes / 8);
    stream.launch(mover, {}, map, Start{}, 16U, image);
    CHECK(stream.download(image.subspan(0, 2)) == std::vector<u64>{0, 0x7ff77ff77ff77ff7});
  }
}

TEST_CASE_METHOD(WithTensors,
                 "a graph transposes a ragged matrix through swizzled boxes, and keeps the maps' buffers") {
  constexpr u32 columns = 44;
  constexpr u32 rows = 68;
  const std::vector<f32> matrix = random_vector<f32>(std::size_t{columns} * rows, 4);
  std::optional<Buffer<f32>> in = stream.upload(matrix);
  const Buffer<f32> out = stream.allocate<f32>(matrix.size());
  const TensorMap<f32, 2> from{device, *in, square_boxes(columns, rows)};
  const TensorMap<f32, 2> to{device, out, square_boxes(rows, columns)};
  const Graph graph = stream.capture([&] { stream.launch(transpose_boxes, {.grid = {2, 3}}, from, to); });
  in.reset();
  const Buffer<f32> newer = stream.zeros<f32>(matrix.size());
  stream.launch(graph);
  std::vector<f32> expected(matrix.size());
  for (u32 i = 0; i < matrix.size(); ++i) { expected[i % columns * rows + i / columns] = matrix[i]; }
  CHECK(stream.download(out) == expected);
  CHECK_THROWS_MATCHES(stream.launch(transpose_boxes, {}, from, to), Error, is_error(ErrorKind::fault, "after free"));
}

TEST_CASE_METHOD(WithTensors, "a tensor map that the hardware cannot take is refused, with the way out") {
  const Buffer<f32> memory = stream.allocate<f32>(1 << 17);
  const std::vector<std::pair<TensorShape, const char*>> mistakes{
      {{.size = 8, .box = {8, 8}}, "each of the 2 dimensions"},
      {{.size = {8, 8}, .strides = {1, 8}, .box = {8, 8}}, "start at the second dimension"},
      {{.size = {8, 0}, .box = {8, 8}}, ".size[1] is 0"},
      {{.size = {8, 8}, .box = {8, 257}}, ".box[1] is 257"},
      {{.size = {8, 8}, .box = {8, 8}, .steps = 9}, ".steps[0] is 9"},
      {{.size = {7, 8}, .box = {8, 8}}, "pad the rows"},
      {{.size = {7, 8}, .strides = 8, .box = {8, 8}}, "make .size[0] 8"},
      {{.size = {8, 1}, .strides = u64{1} << 38, .box = {8, 8}}, "under 2^40"},
      {{.size = {64, 8}, .strides = 8, .box = {8, 8}}, "innermost dimension comes first"},
      {{.size = {8, 8}, .box = {6, 8}}, "24 bytes"},
      {{.size = {8, 8}, .box = {8, 8}, .swizzle = Swizzle::bytes_64}, "make .box[0] 16"},
      {{.size = {8, 8}, .box = {256, 256}}, "does not fit"},
      {{.size = {8, 8}, .box = {8, 8}, .fetch_bytes = 32}, ".fetch_bytes is 32"}};
  using Map = TensorMap<f32, 2>;
  for (const auto& mistake : mistakes) {
    CHECK_THROWS_MATCHES(Map(device, memory, mistake.first), Error, is_error(ErrorKind::configuration, mistake.second));
  }
  CHECK_THROWS_MATCHES(Map(device, memory.subspan(1), square_boxes(8, 8)), Error,
                       is_error(ErrorKind::configuration, "4 bytes past"));
  CHECK_THROWS_MATCHES(Map(device, memory.subspan(0, 63), square_boxes(8, 8)), Error,
                       is_error(ErrorKind::length, "256 bytes", "252"));
  CHECK_THROWS_MATCHES(AnyTensorMap(device, memory, {}, 1, {.size = 16, .box = 16, .fill = TensorFill::nan}), Error,
                       is_error(ErrorKind::configuration, "floating-point"));
  CHECK_THROWS_MATCHES(Map(Device::simulator({.target = sm_80}), memory, square_boxes(8, 8)), Error,
                       is_error(ErrorKind::configuration, "sm_90"));
}

TEST_CASE("the simulator refuses a store that a GPU would carry past the end of a row") {
  const Stream stream{Device::simulator()};
  const Buffer<u8> image = stream.zeros<u8>(most_box_bytes);
  const TensorMap<const u8, 1> ragged{stream.device(), image, {.size = 15, .box = 16}};
  CHECK_THROWS_MATCHES(stream.launch(box_mover(1, true), {}, ragged, Start{}, 16U, image), Error,
                       is_error(ErrorKind::fault, "past the end of the tensor's row"));
}

using Transposes = decltype(transpose_boxes)::signature;
static_assert(!runtime::ArgumentsMatchSignature<Transposes, TensorMap<f32, 2>, TensorMap<const f32, 2>>);
static_assert(!runtime::ArgumentsMatchSignature<Transposes, TensorMap<f32, 3>, TensorMap<f32, 2>>);
static_assert(!runtime::ArgumentsMatchSignature<Transposes, TensorMap<u32, 2>, TensorMap<f32, 2>>);

TEST_CASE("tensor copies assemble from sm_90 on") {
  check_assembles_for_all_targets(transpose_boxes, sm_90);
  check_assembles(box_mover(5, false).ptx(sm_90));
}

}  // namespace
}  // namespace ptxx
