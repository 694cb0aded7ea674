// Runs a kernel and the primitives over a file, a piece at a time, and checks every result against the host.
#include <ptxx/ptxx.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <system_error>

using namespace ptxx;

namespace {

using Bytes = std::vector<u8>;

auto line_counter() {
  return kernel("count_lines", {.block = 256, .line_info = false},
                [](Global<const u8> text, Value<u32> n, Global<u32> lines) {
                  Var<u32> own = 0;
                  for (Value i : grid_stride(n)) {
                    if_ (text[i] == '\n') { ++own; }
                  }
                  Value in_block = block::reduce(own, ops::plus);
                  if_ (thread_index() == 0) { atomic_add(lines, in_block); }
                });
}

class File {
 public:
  explicit File(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb"), std::fclose) {
    if (!file_) { fail(); }
  }

  // Empty at the end.
  Bytes read(std::size_t most) {
    Bytes bytes(most);
    bytes.resize(std::fread(bytes.data(), 1, most, file_.get()));
    if (std::ferror(file_.get()) != 0) { fail(); }
    return bytes;
  }

 private:
  [[noreturn]] void fail() const {
    throw Error(ErrorKind::configuration, "cannot read '" + path_ + "': " + std::generic_category().message(errno));
  }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// One piece of work, over the whole file.
struct Job {
  const char* name;
  double milliseconds = 0;
  bool matches_host = true;
};

class Demo {
 public:
  explicit Demo(const Device& device) : stream_(device) {}

  void show_kernel() const {
    const Device& device = stream_.device();
    const auto loaded = device.load(count_lines_);
    std::cout << count_lines_.ptx(device.compute_capability()) << "Device: " << device.name() << " ("
              << device.compute_capability().name() << ", " << device.multiprocessor_count() << " multiprocessors)\n"
              << "Kernel: " << loaded.name() << ", " << loaded.attribute(attributes::num_regs, device) << " registers, "
              << loaded.attribute(attributes::shared_memory_size, device) << " bytes of shared memory, at most "
              << loaded.attribute(attributes::max_threads_per_block, device) << " threads a block\n"
              << std::flush;
  }

  void process(const Bytes& piece) {
    const Buffer<u8> text = stream_.upload(piece);
    count_lines(piece, text);
    to_upper_case(piece, text);
    add_up(piece, text);
    number_lines(piece, text);
    count_values(piece, text);
    bytes_ += piece.size();
  }

  // Returns whether every result was right.
  [[nodiscard]] bool report(const std::string& path) const {
    std::cout << "File:   " << path << ", " << bytes_ << " bytes, " << lines_ << " lines\n\n"
              << std::fixed << std::setprecision(1);
    bool all_match = true;
    for (const Job& job : {kernel_, transform_, reduce_, scan_, histogram_}) {
      const double speed = job.milliseconds > 0 ? static_cast<double>(bytes_) / job.milliseconds / 1e3 : 0;
      std::cout << std::left << std::setw(44) << job.name << std::right << std::setw(12) << speed << " MB/s   "
                << (job.matches_host ? "matches the host" : "DIFFERS FROM THE HOST") << '\n';
      all_match = all_match && job.matches_host;
    }
    return all_match;
  }

 private:
  // Times the work once its kernels are compiled, and compares its result.
  template <class T, class Work>
  void run(Job& job, const std::vector<T>& expected, Work work) {
    const Buffer<T> result = stream_.zeros<T>(expected.size());
    stream_.device().prepare([&](const Stream& stream) { work(stream, result); });
    const Event start = stream_.record();
    work(stream_, result);
    job.milliseconds += stream_.record().milliseconds_since(start);
    job.matches_host = stream_.download(result) == expected && job.matches_host;
  }

  void count_lines(const Bytes& piece, Span<const u8> text) {
    const auto lines = static_cast<u32>(std::ranges::count(piece, '\n'));
    lines_ += lines;
    run(kernel_, std::vector{lines}, [&](const Stream& stream, Span<u32> out) {
      stream.launch(count_lines_, {.grid = 8 * stream.device().multiprocessor_count()}, text, text.size(), out);
    });
  }

  void to_upper_case(const Bytes& piece, Span<const u8> text) {
    Bytes upper(piece.size());
    std::ranges::transform(piece, upper.begin(),
                           [](u8 c) { return static_cast<u8>(c >= 'a' && c <= 'z' ? c - 32 : c); });
    run(transform_, upper, [&](const Stream& stream, Span<u8> out) {
      transform(stream, text, out, [](Value<u8> c) { return select(c >= 'a' && c <= 'z', c - 32, c); });
    });
  }

  void add_up(const Bytes& piece, Span<const u8> text) {
    run(reduce_, std::vector{std::accumulate(piece.begin(), piece.end(), u64{0})},
        [&](const Stream& stream, Span<u64> out) { reduce(stream, text, out); });
  }

  void number_lines(const Bytes& piece, Span<const u8> text) {
    std::vector<u32> numbers(piece.size());
    std::transform_exclusive_scan(piece.begin(), piece.end(), numbers.begin(), 1U, std::plus{},
                                  [](u8 c) { return c == '\n' ? 1U : 0U; });
    run(scan_, numbers, [&](const Stream& stream, Span<u32> out) {
      exclusive_scan(stream, mapped(text, [](Value<u8> c) { return c == '\n'; }), out, ops::plus, 1);
    });
  }

  void count_values(const Bytes& piece, Span<const u8> text) {
    std::vector<u32> counts(256);
    for (const u8 c : piece) { ++counts[c]; }
    run(histogram_, counts, [&](const Stream& stream, Span<u32> out) { histogram(stream, text, out); });
  }

  Stream stream_;
  decltype(line_counter()) count_lines_ = line_counter();
  u64 bytes_ = 0;
  u64 lines_ = 0;
  Job kernel_{"count_lines (the kernel above)"};
  Job transform_{"transform (to upper case)"};
  Job reduce_{"reduce (the sum of the bytes)"};
  Job scan_{"exclusive_scan (each byte's line number)"};
  Job histogram_{"histogram (how often each byte occurs)"};
};

}  // namespace

int main(int count, char** arguments) try {
  if (count > 2) { throw Error(ErrorKind::configuration, "give one file, or none to use this program's own"); }
  const std::string path = count == 2 ? arguments[1] : "/proc/self/exe";
  File file{path};
  const Device device = Device::open();
  const std::size_t piece_bytes = std::size_t{device.is_simulator() ? 1U : 128U} << 20;
  Bytes piece = file.read(piece_bytes);

  Demo demo{device};
  demo.show_kernel();
  // An empty file is one empty piece, so that every job has been checked.
  do {
    demo.process(piece);
    piece = file.read(piece_bytes);
  } while (!piece.empty());
  return demo.report(path) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "demo: " << error.what() << '\n';
  return 1;
}
