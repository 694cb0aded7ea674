// PTXX_PROGRAMS sets how many random programs run, and PTXX_FIRST_PROGRAM the seed of the first.
#include <fmt/core.h>
#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <cstdlib>

#include "dsl/differential/program.hpp"

namespace ptxx::differential {
namespace {

u64 from_environment(const char* name, u64 otherwise) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  return text != nullptr ? std::stoull(text) : otherwise;
}

std::string first_difference(const std::vector<Cells>& expected, const std::vector<Cells>& found) {
  for (std::size_t cell = 0; cell < expected[0].size(); ++cell) {
    for (std::size_t thread = 0; thread < expected.size(); ++thread) {
      const Number right = expected[thread][cell];
      const Number given = found[thread][cell];
      if (right.bits != given.bits && !(std::isnan(value_of(right)) && std::isnan(value_of(given)))) {
        return fmt::format("thread {} has the {} {:#x} at byte {}, and C++ has {:#x}", thread, name_of(right.type),
                           given.bits, 8 * cell, right.bits);
      }
    }
  }
  return {};
}

std::string fault_in(const Program& program, Target target) try {
  return first_difference(run_on_host(program), run_on_device(program, ptx_of(program, target)));
} catch (const std::exception& error) { return error.what(); }

TEST_CASE("random programs do on the device what they do in C++") {
  const u64 first = from_environment("PTXX_FIRST_PROGRAM", 0);
  const u64 count = from_environment("PTXX_PROGRAMS", 120);
  for (u64 seed = first; seed < first + count; ++seed) {
    // Older targets lack instructions, and so take other paths. Every device runs their text too.
    const Target target = std::min(std::array{sm_75, sm_80, sm_90}.at(seed % 3), newest_target());
    const std::string fault = fault_in(random_program(seed), target);
    CAPTURE(seed, fault);
    CHECK(fault.empty());
  }
}

}  // namespace
}  // namespace ptxx::differential
