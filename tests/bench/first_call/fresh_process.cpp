#include "fresh_process.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace ptxx::bench {
namespace {

namespace fs = std::filesystem;

// Set only in a process that a row has started: the file for its time.
constexpr const char* result_variable = "PTXX_FIRST_CALL_RESULT";

// A driver cache that only one piece of work uses.
class PrivateCache {
 public:
  explicit PrivateCache(std::string row) : row_(std::move(row)) {}
  PrivateCache(const PrivateCache&) = delete;
  PrivateCache& operator=(const PrivateCache&) = delete;
  ~PrivateCache() { empty(); }

  double cold_microseconds() {
    empty();
    std::string pattern = "/tmp/ptxx-first-call-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no folder could be made in /tmp");
    folder_ = pattern;
    return run_process();
  }

  double warm_microseconds() {
    if (folder_.empty()) cold_microseconds();
    return run_process();
  }

 private:
  void empty() const {
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] double run_process() const {
    const std::string command = fmt::format(
        "CUDA_CACHE_DISABLE=0 CUDA_CACHE_PATH={0} {1}={0}/result /proc/{2}/exe --benchmark_filter='{3}' >{0}/log",
        folder_, result_variable, getpid(), row_);
    // NOLINTNEXTLINE(cert-env33-c, concurrency-mt-unsafe): the command holds nothing from outside this program
    const int status = std::system(command.c_str());
    double microseconds = 0;
    if (status == 0 && std::ifstream{folder_ + "/result"} >> microseconds) return microseconds;
    std::string log;
    std::getline(std::ifstream{folder_ + "/log"}, log, '\0');
    throw std::runtime_error("the fresh process failed:\n" + log);
  }

  std::string row_;
  std::string folder_;
};

double microseconds_until_done(Stream& stream, const Work& work) {
  stream.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work(stream);
  stream.synchronize();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

Figures against_allowance(double microseconds, double allowed_milliseconds) {
  return {.microseconds = microseconds, .peer_microseconds = 1000 * allowed_milliseconds, .peer = "the limit"};
}

}  // namespace

void add_first_call(const std::string& name, Allowance allowance, const std::function<Work(Trial&)>& prepare) {
  static u32 works = 0;
  const std::string number = fmt::format("work {}/", ++works);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment
  if (const char* const result = std::getenv(result_variable)) {
    add_row(number + name, [=](Trial& trial) {
      const double microseconds = microseconds_until_done(trial.stream(), prepare(trial));
      std::ofstream{result} << microseconds;
      trial.report({});
    });
    return;
  }
  const auto cache = std::make_shared<PrivateCache>(number);
  add_row(fmt::format("first_call/{}/cold", name),
          [=](Trial& trial) { trial.report(against_allowance(cache->cold_microseconds(), allowance.cold)); });
  add_row(fmt::format("first_call/{}/warm", name),
          [=](Trial& trial) { trial.report(against_allowance(cache->warm_microseconds(), allowance.warm)); });
}

}  // namespace ptxx::bench
