#include "segmented_sort/homes.hpp"

namespace ptxx::algorithms {

Records records_at(const Value<u32>& home, const Value<u64>& begin, const Records& in, const Records& spare,
                   const Records& out) {
  Records records;
  for (std::size_t column = 0; column < out.size(); ++column) {
    const AnyPointer bytes = out[column].as<u8>();
    const Value<i64> to_input = in[column].as<u8>() - bytes;
    const Value<i64> to_spare = spare[column].as<u8>() - bytes;
    const Value<i64> distance = select(home == Home::input, to_input, select(home == Home::spare, to_spare, i64{0}));
    records.push_back((bytes + distance).as(out[column].element()) + begin);
  }
  return records;
}

void prefetch_records(const Records& records, const Value<u32>& count) {
  for (const AnyPointer& column : records) {
    const u32 per_line = line_bytes / column.element().size();
    for (const Value index : range(thread_index() * per_line, count, block_size() * per_line, {.unroll = false})) {
      prefetch(column + index);
    }
  }
}

}  // namespace ptxx::algorithms
