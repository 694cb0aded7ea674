// Usage: row_filter [FILTER], such as "price * quantity > 1000 and not (region = 3)"
#include "../sample.hpp"
#include "row_filter.hpp"

#include <tuple>

using namespace samples;

namespace {

constexpr u32 rows = 5'001;
constexpr const char* usual_filter = "price * quantity * (1 - discount) > 1000 and not (region = 3 or id < 100)";

// One field of every order.
template <class T, class Field>
std::vector<T> make_column(const Field& field) {
  std::vector<T> values(rows);
  for (u32 row = 0; row < rows; ++row) { values[row] = static_cast<T>(field(row)); }
  return values;
}

}  // namespace

int main(int count, char** arguments) {
  return run([&](const Stream& stream) {
    if (count > 2) { throw std::runtime_error("usage: row_filter [FILTER], with the filter in quotes"); }
    const auto id = make_column<u32>([](u32 row) { return row; });
    const auto region = make_column<u8>([](u32 row) { return row % 7; });
    const auto quantity = make_column<i32>([](u32 row) { return row * row % 50; });
    const auto price = make_column<f64>([](u32 row) { return row * 37 % 10'000 / 100.0; });
    const auto discount = make_column<f32>([](u32 row) { return row % 5 / 16.0; });
    const std::tuple buffers{stream.upload(id), stream.upload(region), stream.upload(quantity), stream.upload(price),
                             stream.upload(discount)};
    const Table table{{"id", std::get<0>(buffers)},
                      {"region", std::get<1>(buffers)},
                      {"quantity", std::get<2>(buffers)},
                      {"price", std::get<3>(buffers)},
                      {"discount", std::get<4>(buffers)}};

    const Filter filter = parse_filter(count == 2 ? arguments[1] : usual_filter, table);
    const Buffer<u32> mask = stream.allocate<u32>(parts_for(rows, 32));
    RowFilter{filter, table}(stream, rows, mask);

    std::vector<u32> expected(mask.size());
    u32 passed = 0;
    for (u32 row = 0; row < rows; ++row) {
      const std::vector<f64> fields{1.0 * id[row], 1.0 * region[row], 1.0 * quantity[row], price[row], discount[row]};
      if (!holds(evaluate(filter, fields))) { continue; }
      expected[row / 32] |= 1u << row % 32;
      ++passed;
    }
    check("row filter", stream.download(mask), expected);
    fmt::print("{} of {} rows pass\n", passed, rows);
  });
}
