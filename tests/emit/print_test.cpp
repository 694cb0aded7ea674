#include "emit/samples.hpp"
#include "support/assembler.hpp"

#include <algorithm>
#include <limits>

namespace ptxx::emit {
namespace {

using Kind = Operand::Kind;

Function small_kernel() {
  return {.name = "k", .registers = {{"%r", Type::b32, 3}, {"%rd", Type::b64, 1}, {"p", Type::pred}}, .names = {"x"}};
}

Module module_of(Function function) { return {.version = {7, 0}, .functions = {std::move(function)}}; }

Operand word_register(u32 number) { return Operand::of(Register{0, number}); }

TEST_CASE("an instruction prints as PTX spells it") {
  const Function function = small_kernel();
  const Operand r = word_register(1);
  const Operand d = Operand::of(Register{1, 0});
  const Operand p = Operand::of(Register{2, 0});
  const Operand x = Operand::named(0);
  const auto move = [&](const Operand& from) { return Instruction{Opcode::mov, {}, {Type::b32}, {r, from}}; };
  const std::vector<std::pair<Instruction, std::string>> examples{
      {{Opcode::ret}, "ret;"},
      {{Opcode::mad, {Modifier::lo}, {Type::s32}, {r, r, r, r}}, "mad.lo.s32 %r1, %r1, %r1, %r1;"},
      {{Opcode::cvt, {Modifier::rzi}, {Type::s64, Type::f32}, {d, r}}, "cvt.rzi.s64.f32 %rd0, %r1;"},
      {{Opcode::cp_async, {Modifier::wait_all}}, "cp.async.wait_all;"},
      {{Opcode::bra, {}, {}, {x}, Guard{p.reg}}, "@p bra x;"},
      {{Opcode::exit, {}, {}, {}, Guard{p.reg, true}}, "@!p exit;"},
      {{Opcode::label}, "x:"},
      {{Opcode::comment}, "// x"},
      {{Opcode::other, {}, {}, {r}}, "x %r1;"},
      {{Opcode::call, {}, {}, {x, Operand::group(Kind::list, {})}}, "call x, ();"},
      {move(Operand::integer(std::numeric_limits<i64>::min())), "mov.b32 %r1, -9223372036854775808;"},
      {move({.kind = Kind::f32, .value = 0x3F800000}), "mov.b32 %r1, 0f3F800000;"},
      {move({.kind = Kind::f32, .value = -1}), "mov.b32 %r1, 0fFFFFFFFF;"},
      {move({.kind = Kind::f64, .value = 1}), "mov.b32 %r1, 0d0000000000000001;"},
      {move(Operand::of(Special::tid_x)), "mov.b32 %r1, %tid.x;"},
      {move({.kind = Kind::name, .value = 8}), "mov.b32 %r1, x+8;"},
      {move({.kind = Kind::reg, .negated = true, .reg = p.reg}), "mov.b32 %r1, !p;"},
      {move(Operand::group(Kind::address, {d})), "mov.b32 %r1, [%rd0];"},
      {move(Operand::group(Kind::address, {d}, -4)), "mov.b32 %r1, [%rd0+-4];"},
      {move(Operand::group(Kind::vector, {r, {}})), "mov.b32 %r1, {%r1, _};"},
      {move(Operand::group(Kind::pair, {r, p})), "mov.b32 %r1, %r1|p;"},
  };
  for (const auto& [instruction, text] : examples) CHECK(print(instruction, function) == text);
  CHECK(mnemonic(examples[2].first, function) == "cvt.rzi.s64.f32");
}

TEST_CASE("a module is indented and aligned, with its needs first and each location once") {
  Function function = small_kernel();
  function.parameters = {{.name = "n", .space = Space::param, .type = Type::u32}};
  function.directives = {{"reqntid", {64, 1, 1}}};
  function.needs = {.dynamic_shared_bytes = 16, .cooperative = true, .overlaps_previous = true, .errors = {{9, "bad"}}};
  const Operand r = word_register(2);
  function.body = {
      {.opcode = Opcode::label},
      {.opcode = Opcode::not_, .types = {Type::b32}, .operands = {r, r}, .depth = 1, .location = {1, 5}},
      {.opcode = Opcode::bra, .operands = {Operand::named(0)}, .guard = Guard{{2, 0}}, .depth = 1, .location = {1, 5}},
      {.opcode = Opcode::ret, .location = {1, 6}}};
  Module module = module_of(function);
  module.files = {"a.cpp"};
  const std::string expected = R"(.version 7.0
.target sm_75
.address_size 64

.file 1 "a.cpp"

// ptxx: dynamic_shared_bytes 16
// ptxx: cooperative
// ptxx: overlaps_previous
// ptxx: error 9 "bad"
.visible .entry k(
  .param .u32 n)
.reqntid 64, 1, 1
{
  .reg .b32  %r<3>;
  .reg .b64  %rd<1>;
  .reg .pred p;

x:
    .loc 1 5 0
    not.b32                 %r2, %r2;
    @p bra                  x;
  .loc 1 6 0
  ret;
}
)";
  CHECK(print(module) == expected);
  CHECK(print(parse(expected)) == expected);
}

std::vector<std::string> awkward_texts() {
  std::string every_byte;
  for (int code = 0; code < 256; ++code) every_byte += static_cast<char>(code);
  return {"",
          " spaced ",
          "a\nret;",
          "a\r",
          "\"%s\" {}",
          "*/ /*",
          "ends in \\",
          "\\n\\042",
          "ptxx: cooperative",
          "\n// ptxx: cooperative",
          "caf\xC3\xA9",
          every_byte,
          std::string(5000, 'x')};
}

Module module_with_texts(const std::vector<std::string>& texts) {
  Function function{.name = "k", .names = texts};
  for (u32 index = 0; index < texts.size(); ++index) {
    function.body.push_back({.opcode = Opcode::comment, .text = index});
    function.needs.errors.push_back(make_error_message(texts[index]));
  }
  Module module = module_of(function);
  module.files = texts;
  return module;
}

TEST_CASE("comments, messages and file names stay ASCII text and come back exactly") {
  const std::vector<std::string> texts = awkward_texts();
  const std::string ptx = print(module_with_texts(texts));
  CHECK(std::all_of(ptx.begin(), ptx.end(), [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  CHECK(ptx.find("ptxx: cooperative\n") == std::string::npos);
  const Module parsed = parse(ptx);
  const Function& function = parsed.functions.at(0);
  CHECK(parsed.files == texts);
  CHECK_FALSE(function.needs.cooperative);
  REQUIRE(function.body.size() == texts.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    CHECK(function.names.at(function.body[index].text) == texts[index]);
    CHECK(function.needs.errors.at(index).text == texts[index]);
    CHECK(function.needs.errors.at(index).code == make_error_message(texts[index]).code);
  }
}

TEST_CASE("ptxas accepts any comment, message and file name") {
  check_assembles(print(module_with_texts(awkward_texts())));
}

TEST_CASE("only a function that is used before its definition gets a prototype") {
  const std::string ptx = print(parse(
      in_module(".func late(); .func early() { ret; } .entry k() { call early; call late; } .func late() { ret; }")));
  CHECK(ptx.find(".func late();") < ptx.find("call"));
  CHECK(ptx.find(".func early();") == std::string::npos);
}

TEST_CASE("an error's code is its text's FNV-1a hash, folded to 24 bits") {
  CHECK(make_error_message("a").code == ((0xe40c292c & 0xffffff) ^ 0xe4));
  CHECK(make_error_message("foobar").code == ((0xbf9cf968 & 0xffffff) ^ 0xbf));
}

TEST_CASE("a name is valid if ptxas takes it for a kernel and for a variable") {
  for (const char* name : {"k", "_k", "$1", "saxpy_2", "add", "A6"}) CHECK(is_valid_name(name));
  for (const char* name : {"", "_", "2x", "%r", "a b", "a.b", "a-b", "caf\xC3\xA9", "WARP_SZ", "function_name",
                           "inlined_at", "A7", "vprintf", "__nv_reservedSMEM_offset_0_alias"}) {
    CHECK_FALSE(is_valid_name(name));
  }
}

}  // namespace
}  // namespace ptxx::emit
