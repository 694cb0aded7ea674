#include "support/device.hpp"
#include "support/errors.hpp"

#include <ptxx/dlpack.hpp>

using namespace ptxx;

namespace {

// Six floats, described by hand as a framework would describe a 2 x 3 tensor.
struct WithTensor {
  Stream stream{test_device()};
  Buffer<f32> memory = stream.upload(std::vector<f32>{0, 1, 2, 3, 4, 5});
  std::array<i64, 3> shape{2, 3};
  std::array<i64, 3> strides{3, 1};
  DLTensor tensor{.data = memory.data(),
                  .device = {test_device().is_simulator() ? kDLExtDev : kDLCUDA, test_device().ordinal().value_or(0)},
                  .ndim = 2,
                  .dtype = {kDLFloat, 32, 1},
                  .shape = shape.data(),
                  .strides = strides.data(),
                  .byte_offset = 0};

  [[nodiscard]] std::vector<f32> elements() const { return stream.download(from_dlpack<const f32>(stream, tensor)); }
  void check_refused(ErrorKind kind, const char* part) const {
    CHECK_THROWS_MATCHES(from_dlpack<f32>(stream, tensor), Error, is_error(kind, "from_dlpack", part));
  }
};

template <class T>
bool is_spelled(u8 code, u8 bits) {
  return holds<T>({.dtype = {code, bits, 1}});
}

}  // namespace

TEST_CASE_METHOD(WithTensor, "a contiguous tensor is viewed where it lies") {
  CHECK(from_dlpack<f32>(stream, tensor).address() == memory.address());
  CHECK(elements() == std::vector<f32>{0, 1, 2, 3, 4, 5});

  tensor.byte_offset = 8;
  tensor.ndim = 3;
  shape = {2, 1, 2};
  strides = {2, -99, 1};
  CHECK(elements() == std::vector<f32>{2, 3, 4, 5});
  tensor.strides = nullptr;
  CHECK(elements() == std::vector<f32>{2, 3, 4, 5});
  tensor.ndim = 0;
  tensor.shape = nullptr;
  CHECK(elements() == std::vector<f32>{2});
}

TEST_CASE_METHOD(WithTensor, "an empty tensor needs no address and may have any strides") {
  tensor.data = nullptr;
  shape = {0, 3};
  strides = {1, 7};
  CHECK(from_dlpack<f32>(stream, tensor).empty());
}

TEST_CASE_METHOD(WithTensor, "transposed, sliced, broadcast and reversed tensors are refused") {
  for (const std::array<i64, 3>& other : {std::array<i64, 3>{1, 2}, {4, 1}, {6, 2}, {0, 1}, {-3, 1}}) {
    strides = other;
    check_refused(ErrorKind::configuration, "is not contiguous");
  }
}

TEST_CASE_METHOD(WithTensor, "a tensor of another type is refused") {
  tensor.dtype = {kDLInt, 32, 1};
  check_refused(ErrorKind::type, "holds i32, not f32");
  tensor.dtype = {kDLFloat, 32, 4};
  check_refused(ErrorKind::type, "4 x 32 bits");
  tensor.dtype = {kDLComplex, 64, 1};
  check_refused(ErrorKind::type, "DLPack type 5");
}

TEST_CASE_METHOD(WithTensor, "a tensor on another device is refused") {
  tensor.device = {kDLCPU, 0};
  check_refused(ErrorKind::device, "is on the CPU");
  tensor.device = {kDLCUDA, 63};
  check_refused(ErrorKind::device, "is on GPU 63");
}

TEST_CASE_METHOD(WithTensor, "an impossible address or shape is refused") {
  for (const u64 offset : {u64{2}, ~u64{3}}) {
    tensor.byte_offset = offset;
    check_refused(ErrorKind::configuration, "byte_offset");
  }
  tensor.byte_offset = 4;
  tensor.data = nullptr;
  check_refused(ErrorKind::configuration, "the address 0");
  shape = {-2, 3};
  check_refused(ErrorKind::length, "(-2, 3)");
  shape = {i64{1} << 31, i64{1} << 31};
  check_refused(ErrorKind::length, "no tensor can have the shape");
  tensor.ndim = -1;
  check_refused(ErrorKind::length, "-1 dimensions");
}

TEST_CASE("each scalar has DLPack's code") {
  CHECK((is_spelled<i8>(0, 8) && is_spelled<i16>(0, 16) && is_spelled<i32>(0, 32) && is_spelled<long long>(0, 64)));
  CHECK((is_spelled<u8>(1, 8) && is_spelled<u16>(1, 16) && is_spelled<u32>(1, 32) && is_spelled<u64>(1, 64)));
  CHECK((is_spelled<f16>(2, 16) && is_spelled<f32>(2, 32) && is_spelled<f64>(2, 64) && is_spelled<bf16>(4, 16)));
  CHECK(is_spelled<bool>(6, 8));
  CHECK_FALSE((is_spelled<bool>(1, 8) || is_spelled<f16>(4, 16)));
}

TEST_CASE_METHOD(WithTensor, "a tensor owns a buffer that is moved into it, and only views a span") {
  const u64 before = stream.allocated_bytes();
  CHECK(to_dlpack(stream, memory.subspan(1))->dl_tensor.shape[0] == 5);
  CHECK(stream.allocated_bytes() == before);

  DLManagedTensor* const managed = to_dlpack(stream, std::move(memory), {1, 3, 2}).release();
  tensor = managed->dl_tensor;
  CHECK(std::vector(tensor.shape, tensor.shape + tensor.ndim) == std::vector<i64>{1, 3, 2});
  CHECK(std::vector(tensor.strides, tensor.strides + tensor.ndim) == std::vector<i64>{6, 2, 1});
  CHECK(elements() == std::vector<f32>{0, 1, 2, 3, 4, 5});
  managed->deleter(managed);
  CHECK(stream.allocated_bytes() == before - 24);
}

TEST_CASE_METHOD(WithTensor, "pinned memory travels as pinned memory") {
  PinnedBuffer<f32> pinned = test_device().allocate_pinned<f32>(1);
  pinned[0] = 7;
  const ManagedTensor managed = to_dlpack(stream, std::move(pinned));
  tensor = managed->dl_tensor;
  CHECK(tensor.device.device_type == kDLCUDAHost);
  CHECK(elements() == std::vector<f32>{7});
}

TEST_CASE_METHOD(WithTensor, "a wrong shape, another device's memory and freed memory are not exported") {
  const Span<f32> view = memory;
  CHECK_THROWS_MATCHES(to_dlpack(stream, view, {4, 2}), Error, is_error(ErrorKind::length, "6 elements", "(4, 2)"));
  CHECK_THROWS_MATCHES(to_dlpack(Stream{Device::simulator()}, view), Error, is_error(ErrorKind::device, "to_dlpack"));
  memory = {};
  CHECK_THROWS_MATCHES(to_dlpack(stream, view), Error, is_error(ErrorKind::fault, "after free"));
}
