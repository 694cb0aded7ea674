#include "simulator/rig.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"
#include "support/process.hpp"

#include <ptxx/emit/text.hpp>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <sstream>

namespace ptxx::simulator::test {
namespace {

using Words = std::vector<u32>;

constexpr u32 cuda_threads = 128;
constexpr std::size_t cuda_words = 512;

emit::Module read_module(const std::string& path) {
  const std::ifstream file{path};
  if (!file) { SKIP("nvcc was not found when the tests were built"); }
  std::ostringstream text;
  text << file.rdbuf();
  return emit::parse(text.str());
}

/// One of the files that nvcc compiled, on a machine of its own.
class Compiled {
 public:
  explicit Compiled(const std::string& name)
      : program_(rig_.machine.load(read_module(PTXX_COMPILED_CUDA "/" + name + ".ptx"))) {}

  Words run(std::string_view kernel, std::size_t results = cuda_words) {
    const u64 out = rig_.machine.allocate(cuda_words * sizeof(u32));
    rig_.launch(*program_, kernel, {.block = {cuda_threads, 1, 1}}, {rig_.upload(input), out});
    return rig_.download(out, results);
  }

  const Words input = random_vector<u32>(cuda_words, 5);

 private:
  Rig rig_;
  std::shared_ptr<Program> program_;
};

std::string printed_by(Compiled& compiled, std::string_view kernel) {
  const CapturedOutput output;
  compiled.run(kernel, 0);
  return output.text();
}

}  // namespace

TEST_CASE("CUB's warp and block algorithms run clean") {
  Compiled cub{"collectives"};
  Words sums(cuda_words);
  std::partial_sum(cub.input.begin(), cub.input.end(), sums.begin());
  Words sorted = cub.input;
  std::ranges::sort(sorted);
  Words counts(cuda_threads);
  for (const u32 value : cub.input) { ++counts[value % cuda_threads]; }

  const std::vector<std::pair<std::string, Words>> expectations{{"scan_by_warps", sums},
                                                                {"scan_by_raking", sums},
                                                                {"sum_by_warps", {sums.back()}},
                                                                {"sum_by_raking", {sums.back()}},
                                                                {"count_by_atomics", counts},
                                                                {"count_by_sorting", counts},
                                                                {"radix_sort", sorted},
                                                                {"merge_sort", sorted},
                                                                {"scan_seven_lanes", {sums.begin(), sums.begin() + 7}},
                                                                {"sum_eight_lanes", {sums[7]}}};
  for (const auto& expectation : expectations) {
    CAPTURE(expectation.first);
    CHECK(cub.run(expectation.first, expectation.second.size()) == expectation.second);
  }
}

TEST_CASE("ordinary CUDA runs") {
  Compiled cuda{"ordinary"};
  Words areas(cuda_threads);
  std::transform(cuda.input.begin(), cuda.input.begin() + cuda_threads, areas.begin(),
                 [](u32 x) { return x % 2 == 0 ? x * x : x; });
  CHECK(cuda.run("virtual_calls", cuda_threads) == areas);

  Words fours = cuda.input;
  for (auto four = fours.begin(); four != fours.end(); four += 4) { std::sort(four, four + 4); }
  CHECK(cuda.run("sort_fours") == fours);
  CHECK(cuda.run("identities", cuda_threads) == Words(cuda_threads, 6000));
  CHECK(cuda.run("reverse_asynchronously") == Words(cuda.input.rbegin(), cuda.input.rend()));
  const std::string printed = printed_by(cuda, "prints");
  CHECK(printed == "thread  -7|ff  |1099511627776 0.50%\n");
}

TEST_CASE("findings in CUDA name its lines") {
  Compiled cuda{"ordinary"};
  CHECK_THROWS_MATCHES(cuda.run("asserts"), Error, is_error(ErrorKind::fault, "thread (77,0,0)", "threadIdx.x != 77"));
  CHECK_THROWS_MATCHES(cuda.run("forgets_a_barrier"), Error,
                       is_error(ErrorKind::fault, "race on shared memory", "ordinary.cu:"));
}

TEST_CASE("nvcc's variables keep their initial values and addresses") {
  Rig rig;
  const auto program = rig.machine.load(read_module(PTXX_FIXTURES "/nvcc/memory.ptx"));
  Words in(cuda_words);
  for (u32 index = 0; index < cuda_words; ++index) { in[index] = std::bit_cast<u32>(static_cast<f32>(index)); }
  const u64 out = rig.machine.allocate(cuda_threads * sizeof(f32));
  rig.launch(*program, "memory", {.block = {cuda_threads, 1, 1}, .dynamic_shared_bytes = 2048},
             {rig.upload(in), out, 8});
  CHECK(rig.download(out, cuda_threads) == Words(cuda_threads, std::bit_cast<u32>(2.5F)));
  CHECK(rig.download(rig.machine.address_of(*program, "total"), 2) == Words{0, std::bit_cast<u64>(192.0) >> 32});
}

}  // namespace ptxx::simulator::test
