// Puts the entries of each row of a compressed sparse row matrix in the order of their columns.
#include <ptxx/ptxx.hpp>

#include <iostream>

using namespace ptxx;

int main() try {
  const std::vector<u32> row_starts{0, 3, 3, 5, 6};
  const Stream stream{Device::open()};
  const Buffer<u32> rows = stream.upload(row_starts);
  const Buffer<u32> columns = stream.upload(std::vector<u32>{3, 0, 2, 2, 1, 3});
  const Buffer<f32> values = stream.upload(std::vector{0.3f, 0.0f, 0.2f, 2.2f, 2.1f, 3.3f});

  segmented_sort_pairs(stream, columns, values, Segments{rows});

  const std::vector<u32> sorted_columns = stream.download(columns);
  const std::vector<f32> sorted_values = stream.download(values);
  for (std::size_t row = 0; row + 1 < row_starts.size(); ++row) {
    std::cout << "row " << row << ':';
    for (u32 entry = row_starts[row]; entry < row_starts[row + 1]; ++entry) {
      std::cout << "  [" << sorted_columns[entry] << "] " << sorted_values[entry];
    }
    std::cout << '\n';
  }
  return sorted_values == std::vector{0.0f, 0.2f, 0.3f, 2.1f, 2.2f, 3.3f} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
