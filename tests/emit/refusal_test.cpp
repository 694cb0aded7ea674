// What the parser refuses, and how it says so.
#include "emit/samples.hpp"
#include "support/errors.hpp"

#include <algorithm>

namespace ptxx::emit {
namespace {

void check_refused(const std::string& text, int line, const std::string& reason) {
  CAPTURE(text.substr(0, 300));
  CHECK_THROWS_MATCHES(parse(text), Error,
                       is_error(ErrorKind::compile, "PTX line " + std::to_string(line) + ":", reason));
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text += piece;
  return text;
}

TEST_CASE("a file that is not PTX is refused with the cause") {
  const std::vector<Example> examples{
      {"", "expected '.version', but the text ends here"},
      {"\177ELF", "0x7F"},
      {std::string{"\xFF\xFE.\0v\0", 6}, "UTF-16"},
      {".version 8", "a version such as"},
      {".version 8.0 .target gfx90", "a target such as"},
      {".version 8.0 .target sm_90 .address_size 32", "address size of 64"},
  };
  for (const auto& [given, expected] : examples) check_refused(given, 1, expected);
}

TEST_CASE("a garbled body is refused with its line") {
  const std::vector<Example> examples{
      {"add.s32 r r;", "expected ';', but found 'r'"},
      {"add.s32 r, , r;", "expected a value"},
      {"mov.b32 r, %r4;", "'%r4' is not declared"},
      {"{ .reg .b32 t; } mov.b32 t, 0;", "'t' is not declared"},
      {"{ a: } bra a;", "'a' is not declared"},
      {"bra first;\nbra second;", "'first' is not declared"},
      {"@t ret;", "a declared predicate"},
      {"a: a:", "'a' is declared twice"},
      {".reg .b32 r;", "'r' is declared twice"},
      {".reg .b33 t;", "expected a type"},
      {".reg .v2 .b32 v; mov.b32 r, v.z;", "not a lane"},
      {"mov.b32 r, 09;", "'09' is not a number"},
      {"mov.b32 r, 0f3F80;", "'0f3F80' is not a number"},
      {"mov.b64 d, 18446744073709551616;", "fits 64 bits"},
      {"mov.b32 r, 1 / 0;", "divides by zero"},
      {"mov.b32 r, 1.5 << 1;", "needs integers"},
      {"ld.u32 r, [d + 0.5];", "an integer is needed"},
      {"mov.b32 r, \xE2\x88\x92"
       "1;",
       "0xE2"},
      {std::string{"// a\0b\n", 7}, "NUL"},
      {"/* open\n", "has no '*/'"},
      {".pragma \"open;\n", "no closing quote"},
      {"#include <a>", "'#' cannot stand here"},
  };
  for (const auto& [given, expected] : examples) check_refused(in_kernel(given), 2, expected);
}

TEST_CASE("a garbled declaration is refused with its line") {
  const std::vector<Example> examples{
      {".global .u8 x[1] = {1, 2};", "too many initial values"},
      {".global .u8 x[-1];", "must be positive"},
      {".global .align 3 .u8 x;", "not a power of two"},
      {".global .u8 x; .global .u8 x;", "declared twice"},
      {".entry k() {} .entry k() {}", "declared twice"},
      {".shared .u8 x = 1;", "only .global and .const"},
      {".global .u32 x = 1.5;", "cannot hold"},
      {".global .u32 x = x;", "64-bit element"},
      {".global .u64 x = generic(y);", "'y' is not declared"},
      {".global .u8 x[8] = {0xFF(x), 0};", "eight bytes"},
      {".global .u8 x[8] = {0xFF00(x)};", "eight bytes"},
      {"// ptxx: newer_need\n.entry k() {}", "found 'newer_need'"},
      {"// ptxx: error 16777216 \"a\"\n.entry k() {}", "over the limit"},
  };
  for (const auto& [given, expected] : examples) check_refused(in_module(given), 2, expected);
  check_refused(in_module("// ptxx: cooperative\n.func f() {}"), 3, "directly before a kernel");
}

TEST_CASE("a text cut anywhere in a kernel's body is refused, at or before the cut") {
  const std::string text = read_fixture("handwritten.ptx");
  for (std::size_t length = text.find("\n{") + 2; length <= text.find("\n}"); ++length) {
    const std::string cut = text.substr(0, length);
    const auto last_line =
        std::count(cut.begin(), cut.begin() + static_cast<i64>(cut.find_last_not_of(" \n")), '\n') + 1;
    check_refused(cut, static_cast<int>(last_line), "");
  }
}

TEST_CASE("what goes beyond a limit is refused") {
  constexpr std::size_t deep = 100'000;
  for (const std::string& body :
       {repeated("{", deep), "i " + repeated("(", deep), "i " + repeated("-", deep), "i " + repeated("{", deep),
        "i " + repeated("[d,", deep), "i " + repeated("1?1:", deep), ".local .u8 x" + repeated("[1]", deep)}) {
    check_refused(in_kernel(body), 2, "limit of 128");
  }
  check_refused(in_kernel(".reg .b32 a<3000000>, b<3000000>;"), 2, "limit of 4194304 registers");
  check_refused(in_kernel(".local .u32 x[4194305];"), 2, "limit of 16777216 bytes");
  check_refused(in_module(".global .u8 x[1 << 32][1 << 32];"), 2, "limit of 1099511627776 bytes");
  check_refused(in_module(".global .u8 x[1 << 40], y;"), 2, "'y' is over the limit");
  check_refused(std::string(limits::text_bytes + 1, ' '), 1, "limit of 268435456");
}

TEST_CASE("what reaches a limit is read") {
  const std::string deepest =
      "i " + repeated("{", limits::nesting - 2) + "-1" + repeated("}", limits::nesting - 2) + ";";
  CHECK(body_of(parse(in_kernel(deepest))) == deepest);
  CHECK(parse(in_kernel(".local .u32 x[4194304];")).functions.at(0).variables.at(0).size_in_bytes() ==
        limits::variable_bytes);
  CHECK(parse(in_module(".entry k() { .reg .b32 r<4194304>; }")).functions.at(0).registers.at(0).count ==
        limits::registers);
  CHECK(body_of(parse(in_kernel(repeated("{", limits::nesting - 1) + "ret;" + repeated("}", limits::nesting - 1)))) ==
        "ret;");
}

}  // namespace
}  // namespace ptxx::emit
