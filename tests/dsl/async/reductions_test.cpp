#include <ptxx/dsl.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"

#include <algorithm>

namespace ptxx {
namespace {

constexpr u32 reduced_length = 16;

struct ReductionForm {
  BulkReduction reduction;
  bool by_tensor;
};

// In the order of `BulkReduction`.
i64 reduced(BulkReduction reduction, i64 old, i64 operand) {
  const std::array results{old + operand,
                           std::min(old, operand),
                           std::max(old, operand),
                           old & operand,
                           old | operand,
                           old ^ operand,
                           old >= operand ? 0 : old + 1,
                           old == 0 || old > operand ? operand : old - 1};
  return results.at(static_cast<std::size_t>(reduction));
}

// Every block reduces the operands into one row for each form.
AnyKernel reducer(Scalar scalar, const std::vector<ReductionForm>& forms) {
  return {"reduce_rows", {.block = reduced_length}, [=] {
            const AnyTensor tensor = AnyTensor::parameter(scalar, 2);
            const AnyPointer rows = pointer_parameter(scalar);
            const AnyPointer operands = pointer_parameter(scalar);
            const AnyPointer staged = shared(scalar, reduced_length, 128);
            staged[thread_index()] = operands[thread_index()];
            fence_bulk_copies();
            sync_block();
            if_ (thread_index() != 0) { exit_(); }
            for (u32 row = 0; const ReductionForm form : forms) {
              if (form.by_tensor) {
                tensor_reduce(form.reduction, tensor, {0, row}, staged);
              } else {
                bulk_reduce(form.reduction, rows + row * reduced_length, staged, reduced_length * size_of(scalar));
              }
              commit_bulk_stores();
              wait_for_bulk_groups(1, BulkStage::read);
              ++row;
            }
            wait_for_bulk_groups(0);
          }};
}

template <class T>
std::vector<u8> encoded(const std::vector<i64>& numbers) {
  std::vector<u8> bytes;
  for (const i64 number : numbers) {
    using Exact = std::conditional_t<std::integral<T>, i64, f64>;
    for (const u8 byte : __builtin_bit_cast(std::array<u8, sizeof(T)>, static_cast<T>(static_cast<Exact>(number)))) {
      bytes.push_back(byte);
    }
  }
  return bytes;
}

// The masks have a bit for each `BulkReduction` that the type has.
struct ReducedType {
  Scalar scalar;
  TensorElement element;
  std::vector<u8> (*encode)(const std::vector<i64>&);
  u32 in_bulk;
  u32 by_tensor;
};

template <class T>
ReducedType reduced_type(u32 in_bulk, u32 by_tensor) {
  return {scalar_of<T>, tensor_element_of<T>, encoded<T>, in_bulk, by_tensor};
}

TEST_CASE("reducing stores of several blocks combine every type that the hardware has") {
  if (test_device().compute_capability() < sm_90) { SKIP("bulk copies need sm_90"); }
  constexpr int blocks = 3;
  const Stream stream{test_device()};
  for (const ReducedType& type : {reduced_type<u32>(0xff, 0xff), reduced_type<i32>(0x3f, 7),
                                  reduced_type<u64>(0x3f, 0x3f), reduced_type<i64>(0x3f, 6), reduced_type<f16>(7, 7),
                                  reduced_type<bf16>(7, 7), reduced_type<f32>(1, 1), reduced_type<f64>(1, 0)}) {
    std::vector<ReductionForm> forms;
    for (u32 bit = 0; bit < 16; ++bit) {
      if (((type.in_bulk | type.by_tensor << 8) >> bit & 1) == 0) { continue; }
      forms.push_back({static_cast<BulkReduction>(bit % 8), bit >= 8});
    }
    const i64 lowest = is_signed(type.scalar) || is_float(type.scalar) ? -20 : 0;
    const std::vector<i64> operands = random_vector<i64>(reduced_length, 1, lowest, 20);
    std::vector<i64> numbers = random_vector<i64>(forms.size() * reduced_length, 2, lowest, 20);
    const Buffer<u8> rows = stream.upload(type.encode(numbers));
    const AnyTensorMap map{
        test_device(), rows, type.element, 2, {.size = {reduced_length, forms.size()}, .box = {reduced_length, 1}}};
    stream.launch(reducer(type.scalar, forms), {.grid = blocks}, map, rows, stream.upload(type.encode(operands)));
    for (std::size_t step = 0; step < blocks * numbers.size(); ++step) {
      const std::size_t i = step % numbers.size();
      numbers[i] = reduced(forms[i / reduced_length].reduction, numbers[i], operands[i % reduced_length]);
    }
    CAPTURE(name_of(type.scalar));
    CHECK(stream.download(rows) == type.encode(numbers));
  }
}

}  // namespace
}  // namespace ptxx
