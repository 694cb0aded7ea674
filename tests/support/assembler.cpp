#include "support/assembler.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <catch2/catch_test_macros.hpp>

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace ptxx::inline testing {
namespace {

Target target_of(const std::string& ptx) {
  const std::size_t name = ptx.find("sm_", ptx.find(".target"));
  REQUIRE(name != std::string::npos);
  return Target::parse(ptx.substr(name, ptx.find_first_of(", \t\r\n", name) - name));
}

std::string read_all(std::FILE* file) {
  std::string text;
  for (int character = std::fgetc(file); character != EOF; character = std::fgetc(file)) {
    text += static_cast<char>(character);
  }
  return text;
}

}  // namespace

std::string assembler_errors(const std::string& ptx) {
  static const bool installed = std::system("command -v ptxas >/dev/null") == 0;
  if (!installed) SKIP("ptxas is not on the PATH");

  // The file has no name to clean up; ptxas inherits its descriptor.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> input{std::tmpfile(), std::fclose};
  REQUIRE(input);
  std::fwrite(ptx.data(), 1, ptx.size(), input.get());
  std::fflush(input.get());

  const std::string command =
      fmt::format("ptxas -O0 -arch={} -o /dev/null /dev/fd/{} 2>&1", target_of(ptx).name(), fileno(input.get()));
  std::FILE* output = popen(command.c_str(), "r");
  REQUIRE(output != nullptr);
  const std::string said = read_all(output);
  return pclose(output) == 0 ? "" : "ptxas failed:\n" + said;
}

void check_assembles(const std::string& ptx) {
  const std::string errors = assembler_errors(ptx);
  INFO(ptx << '\n' << errors);
  CHECK(errors.empty());
}

}  // namespace ptxx::inline testing
