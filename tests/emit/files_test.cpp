// Whole files, as nvcc and people write them.
#include "emit/samples.hpp"
#include "support/assembler.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace ptxx::emit {
namespace {

auto sample_files() {
  return Catch::Generators::values<std::string>(
      {"nvcc/calls.ptx", "nvcc/memory.ptx", "nvcc/inline.ptx", "handwritten.ptx"});
}

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char& letter : text) result += letter == from ? to : std::string_view{&letter, 1};
  return result;
}

TEST_CASE("printing what was parsed is a fixed point") {
  const std::string text = print(parse(read_fixture(GENERATE(sample_files()))));
  CHECK(print(parse(text)) == text);
}

TEST_CASE("ptxas accepts a file that was parsed and printed") {
  Module module = parse(read_fixture(GENERATE(sample_files())));
  module.version = lowest_version(module);
  check_assembles(print(module));
}

TEST_CASE("a file reads the same however it was saved") {
  const std::string clean = read_fixture("nvcc/memory.ptx");
  const Module expected = parse(clean);
  for (const std::string& saved :
       {replaced(clean, '\n', "\r\n"), replaced(clean, '\n', "\r"), "\xEF\xBB\xBF" + clean,
        replaced(clean, ';', "/* caf\xC3\xA9; */;"), clean + '\0', replaced(clean, ',', ",\t")}) {
    const Module module = parse(saved);
    CHECK(print(module) == print(expected));
    CHECK(module.functions.at(0).body.back().line == expected.functions.at(0).body.back().line);
  }
}

TEST_CASE("nvcc's variables keep their spaces, values and addresses") {
  const Module module = parse(read_fixture("nvcc/memory.ptx"));
  CHECK(find_named(module.variables, "weight").initial_bytes == std::vector<u8>{0, 0, 0, 0x3F});
  CHECK(find_named(module.variables, "total").is_managed);
  const Variable& staged = find_named(module.variables, "staged");
  CHECK((staged.space == Space::shared && staged.linkage == Linkage::external && staged.count == 0));
  CHECK(staged.alignment == 16);
  const Relocation third = find_named(module.variables, "third").relocations.at(0);
  CHECK((third.offset == 0 && third.symbol == "numbers" && third.addend == 8 && third.generic));
  const std::vector<Relocation> packed = find_named(module.variables, "tagged").relocations;
  REQUIRE(packed.size() == 1);
  CHECK((packed[0].offset == 1 && packed[0].symbol == "numbers" && packed[0].addend == 4));
  CHECK(find_named(module.functions.at(0).directives, "maxntid").values == std::vector<u32>{128, 1, 1});
}

TEST_CASE("each of nvcc's calls keeps its own parameters") {
  const Module module = parse(read_fixture("nvcc/calls.ptx"));
  const Function& fibonacci = find_named(module.functions, "fibonacci");
  std::vector<std::string> calls;
  for (const Instruction& instruction : fibonacci.body) {
    if (instruction.opcode == Opcode::call) calls.push_back(print(instruction, fibonacci));
  }
  CHECK(calls == std::vector<std::string>{"call.uni (retval0), fibonacci, (param0);",
                                          "call.uni (retval0$3_), fibonacci, (param0$2_);"});
  CHECK(find_named(module.functions, "swapped").results.at(0).size_in_bytes() == 16);
  CHECK(find_named(module.variables, "operations").relocations.at(1).symbol == "square");
}

TEST_CASE("inlined code keeps its own line") {
  const Module module = parse(read_fixture("nvcc/inline.ptx"));
  CHECK(module.files == std::vector<std::string>{"inline.cu"});
  std::vector<u32> lines;
  for (const Instruction& instruction : module.functions.at(0).body) {
    if (instruction.opcode == Opcode::sub || instruction.opcode == Opcode::shfl)
      lines.push_back(instruction.location.line);
  }
  CHECK(lines == std::vector<u32>{5, 5, 13});
}

TEST_CASE("pointer attributes and files with any number are read") {
  const Function kernel = find_named(parse(read_fixture("handwritten.ptx")).functions, "forms");
  const Pointee pointee = kernel.parameters.at(0).pointee.value();
  CHECK((pointee.space == Space::global && pointee.alignment == 16));
  CHECK(kernel.body.at(0).location == Location{1, 3});
}

}  // namespace
}  // namespace ptxx::emit
