// Targets, and what instructions need of them.
#include "emit/samples.hpp"
#include "support/assembler.hpp"
#include "support/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ptxx::emit {
namespace {

// The vocabulary's sample with only this instruction, at the lowest target and version that ptxx claims for it.
Module lowest_module_for(const Module& sample, const Instruction& instruction) {
  const Function& all = sample.functions.at(0);
  Module module{.target = std::max(sm_75, requirement_of(instruction).target)};
  module.functions = {{.name = all.name,
                       .parameters = all.parameters,
                       .registers = all.registers,
                       .names = all.names,
                       .body = {instruction}}};
  // The 128-bit register, which is the last, needs a newer version even if nothing uses it.
  if (!instruction.types.contains(Type::b128)) module.functions[0].registers.pop_back();
  module.version = lowest_version(module);
  return module;
}

std::string needs_of(const Module& module) {
  return fmt::format("{} {}.{}", module.target.name(), module.version.major, module.version.minor);
}

TEST_CASE("each instruction needs the target and version that are noted beside it") {
  const std::string text = read_fixture("vocabulary.ptx");
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const Module sample = parse(text);
  for (const Instruction& instruction : sample.functions.at(0).body) {
    const std::string& line = lines.at(instruction.line - 1);
    const std::size_t note = line.find("// ");
    CAPTURE(line);
    CHECK(instruction.opcode != Opcode::other);
    CHECK(needs_of(lowest_module_for(sample, instruction)) ==
          (note == std::string::npos ? "sm_75 6.3" : line.substr(note + 3)));
  }
}

TEST_CASE("ptxas accepts each instruction at its lowest target and version") {
  const Module sample = parse(read_fixture("vocabulary.ptx"));
  std::map<std::string, Module> by_needs;
  for (const Instruction& instruction : sample.functions.at(0).body) {
    const Module module = lowest_module_for(sample, instruction);
    const auto [entry, is_new] = by_needs.emplace(needs_of(module), module);
    if (!is_new) entry->second.functions[0].body.push_back(instruction);
  }
  for (const auto& [needs, module] : by_needs) check_assembles(print(module));
}

TEST_CASE("declarations raise a module's version too") {
  CHECK(lowest_version(parse(in_kernel(".reg .b128 wide;"))) == PtxVersion{8, 3});
  Module packed = parse(read_fixture("nvcc/memory.ptx"));
  CHECK(lowest_version(packed) == PtxVersion{7, 1});
  packed.variables.clear();
  CHECK(lowest_version(packed) == PtxVersion{7, 0});
}

TEST_CASE("a target's lowest version is the first that ptxas accepts") {
  for (const Target target : named_targets) {
    Module module{.version = target.lowest_version(), .target = target, .functions = {{.name = "k"}}};
    check_assembles(print(module));
    module.version = module.version.minor > 0 ? PtxVersion{module.version.major, module.version.minor - 1}
                                              : PtxVersion{module.version.major - 1, 5};
    CHECK(assembler_errors(print(module)).find("does not support .target") != std::string::npos);
  }
}

TEST_CASE("a target has a name and a lowest version") {
  for (const std::string needs :
       {"sm_75 6.3", "sm_80 7.0", "sm_86 7.1", "sm_87 7.4", "sm_89 7.8", "sm_90 7.8", "sm_90a 8.0", "sm_100 8.6",
        "sm_100a 8.6", "sm_100f 8.8", "sm_103 8.8", "sm_110 9.0", "sm_120 8.7", "sm_120f 8.8", "sm_121 8.8"}) {
    const Target target = Target::parse(needs.substr(0, needs.find(' ')));
    CHECK(needs_of({target.lowest_version(), target}) == needs);
  }
  CHECK(Target::parse("sm_120") == Target{12, 0});
  CHECK((sm_89 < sm_90 && sm_90 < sm_90a && sm_90a < sm_100));
}

TEST_CASE("a name that is no target is refused") {
  for (const char* name : {"", "90", "sm_", "sm_9", "sm_-90", "sm_90b", "sm_90 ", "SM_90", "sm_99999999999"}) {
    CHECK_THROWS_MATCHES(Target::parse(name), Error, is_error(ErrorKind::configuration, "sm_80"));
  }
}

}  // namespace
}  // namespace ptxx::emit
