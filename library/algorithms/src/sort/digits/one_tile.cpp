// One tile of keys with one digit needs no counting beforehand, and no memory but its output.
#include "sort/digits/scatter.hpp"
#include "sort/job.hpp"

namespace ptxx::algorithms {
namespace {

void sort_one_tile(const KeyOrder& order, const Source& source, const Records& out, u32 rows, u32 digit_bits) {
  const auto read = [&](const Rows& held, std::size_t column) {
    return held.read(source[column], u64{0}, out[column].element());
  };
  DigitScatter{out, {rows, digit_bits, Scalar::u32}}.move(
      read, convert<u32>(length_of(source)), [&](const AnyValue& key) { return convert<u32>(order.encode(key)); }, {});
}

}  // namespace

bool plan_one_tile(Plan& plan, const SortJob& job) {
  const SortBlock& shape = job.tuning.scatter;
  if (job.size() > capacity_of(shape) || job.order.bits.size() > job.tuning.digit_bits) { return false; }
  plan.launch("sort_one_tile", kernel_options(shape), sort_one_tile, job.order, job.inputs(), job.outputs(),
              shape.items, job.tuning.digit_bits)
      .blocks(1);
  return true;
}

}  // namespace ptxx::algorithms
