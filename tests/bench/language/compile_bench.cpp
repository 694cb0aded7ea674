// The C++ compiler's time for files that use ptxx. These rows need the source tree, and `c++` and `nvcc` on the path.
#include "bench/harness.hpp"

#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

namespace ptxx::bench {
namespace {

constexpr std::string_view with_ptxx =
    "c++ -std=c++20 -O2 -Iemit/include -Idsl/include -Iruntime/include -Ilibrary/include "
    "-Ilibrary/collectives/include -Ilibrary/algorithms/include -x c++";
constexpr std::string_view with_cub = "nvcc -std=c++20 -O2 -arch=sm_90 -x cu";

constexpr std::string_view four_primitives = R"(#include <ptxx/ptxx.hpp>
using namespace ptxx;
void run(Stream& stream, Span<u32> in, Span<u32> out, Span<u32> total, Span<u32> counts) {
  radix_sort(stream, in, out);
  inclusive_scan(stream, in, out);
  reduce(stream, in, total);
  histogram(stream, in, counts);
}
)";

constexpr std::string_view four_primitives_of_cub = R"(#include <cub/cub.cuh>
void run(void* scratch, size_t bytes, unsigned* in, unsigned* out, unsigned* total, unsigned* counts, int n) {
  cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, n);
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, n);
  cub::DeviceReduce::Sum(scratch, bytes, in, total, n);
  cub::DeviceHistogram::HistogramEven(scratch, bytes, in, counts, 257, 0u, 256u, n);
}
)";

class TemporaryFile {
 public:
  TemporaryFile(std::string_view name, std::string_view text)
      : path_(std::filesystem::temp_directory_path() / fmt::format("ptxx_{}_{}", getpid(), name)) {
    std::ofstream{path_} << text;
  }
  ~TemporaryFile() { std::remove(path_.c_str()); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] std::string path() const { return path_; }

 private:
  std::filesystem::path path_;
};

double microseconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return 1e6 * static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// Processor time, which a cold disk does not change. It is the least of several runs.
double compile_microseconds(std::string_view compiler, const std::string& source, int runs) {
  const TemporaryFile object{"object.o", ""};
  const std::string here = std::filesystem::path{__FILE__}.parent_path();
  const std::string command =
      fmt::format("cd '{}/../../..' && {} -c '{}' -o '{}'", here, compiler, source, object.path());
  double least = std::numeric_limits<double>::infinity();
  while (runs-- > 0) {
    const double before = microseconds_of_children();
    if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
    least = std::min(least, microseconds_of_children() - before);
  }
  return least;
}

const Rows compile_rows{[] {
  add_row("language/compile/one small kernel", [](Trial& trial) {
    trial.report({.microseconds = compile_microseconds(with_ptxx, "samples/sum_positive.cpp", 2),
                  .peer_microseconds = 1.5e6,
                  .peer = "allowed time"});
  });
  add_row("language/compile/four primitives", [](Trial& trial) {
    const TemporaryFile ours{"primitives.cpp", four_primitives};
    const TemporaryFile theirs{"primitives.cu", four_primitives_of_cub};
    trial.report({.microseconds = compile_microseconds(with_ptxx, ours.path(), 2),
                  .peer_microseconds = compile_microseconds(with_cub, theirs.path(), 1),
                  .peer = "nvcc with CUB",
                  .target = 10});
  });
}};

}  // namespace
}  // namespace ptxx::bench
