#include "emit/samples.hpp"

namespace ptxx::emit {
namespace {

TEST_CASE("literals and constant expressions have PTX's values") {
  const std::vector<Example> examples{
      {"0x1F", "31"},
      {"017", "15"},
      {"0b101", "5"},
      {"7U", "7"},
      {"0xFFFFFFFFFFFFFFFF", "-1"},
      {"WARP_SZ", "32"},
      {"0F3f800000", "0f3F800000"},
      {"0d3FF0000000000000", "0d3FF0000000000000"},
      {"-1.5", "0dBFF8000000000000"},
      {".5", "0d3FE0000000000000"},
      {"2e+0", "0d4000000000000000"},
      {"1.0 / 4.0 - 0.25", "0d0000000000000000"},
      {"0xE+1", "15"},
      {"1 + 2 * 3", "7"},
      {"(1 + 2) * 3", "9"},
      {"9 - 3 - 2", "4"},
      {"-7 / 2", "-3"},
      {"7 % 4", "3"},
      {"1 << 4 | 3 & 6 ^ 1", "19"},
      {"-8 >> 1", "-4"},
      {"(.u64) -8 >> 62", "3"},
      {"~0 >> 63", "1"},
      {"-1 < 0", "1"},
      {"-1 < 0U", "0"},
      {"2 != 2 || 1.5 >= 0.5", "1"},
      {"!0 + 1", "2"},
      {"!5", "0"},
      {"0 ? 1 : 2", "2"},
      {"(.s64) 0x8000000000000000 / -1", "-9223372036854775808"},
  };
  for (const auto& [given, expected] : examples) {
    CHECK(body_of(parse(in_kernel("mov.b64 d, " + given + ";"))) == "mov.b64 d, " + expected + ";");
  }
}

TEST_CASE("statements read the same however they are written") {
  const std::vector<Example> examples{
      {"ld .global\t.u32 r,[ d + 2*2 ];", "ld.global.u32 r, [d+4];"},
      {"ld.u32 r, [g-4]; ld.u32 r, [16];", "ld.u32 r, [g+-4]; ld.u32 r, [16];"},
      {"prmt.b32.f4e r, r, r, r;", "prmt.f4e.b32 r, r, r, r;"},
      {"@ ! p setp.eq.and.u32 p | q, r, 0, ! q; // dropped\n", "@!p setp.eq.and.u32 p|q, r, 0, !q;"},
      {"// kept\n/* dropped */ ret;;", "// kept ret;"},
      {"tex.2d.v4.f32.f32 {r,r,r,r}|p, [d,{r,r}];", "tex.2d.v4.f32.f32 {r, r, r, r}|p, [d, {r, r}];"},
      {".reg .v2 .b32 v<2>; mov.b64 d, v1; mov.b32 v0.g, v1.x;", "mov.b64 d, {v2, v3}; mov.b32 v1, v2;"},
      {"f: .callprototype (.param.b32 _)_(.param.b8 _[4]);", "f: .callprototype (.param .b32 _) _ (.param .b8 _[4]);"},
  };
  for (const auto& [given, expected] : examples) CHECK(body_of(parse(in_kernel(given))) == expected);
}

TEST_CASE("nested scopes become one, and only names that would clash change") {
  const std::vector<Example> examples{
      {"{ .reg .b32 t; i t; } { .reg .b32 t; i t; }", "i t; i t$1_;"},
      {"{ .reg .b32 %r<2>; i %r1, %r3; } i %r1;", "i %r$1_1, %r3; i %r1;"},
      {"{ .reg .b32 %r2, %r4; i %r2, %r4; }", "i %r2$1_, %r4;"},
      {"{ .reg .b32 t1; i t1; } { .reg .b32 t<2>; i t1; }", "i t1; i t$1_1;"},
      {"{ .local .b8 g; i g; } i g;", "i g$1_; i g;"},
      {"{ .local .b8 r; i [r]; } i r;", "i [r$1_]; i r;"},
      {"{ .reg .b32 %laneid; i %laneid; } i %laneid;", "i %laneid$1_; i %laneid;"},
      {"a: { bra a; a: } bra a;", "a: bra a$1_; a$1_: bra a;"},
      {"{ { bra b; } } b:", "bra b; b:"},
      {"{ a: } { t: .branchtargets a; a: }", "a: t: .branchtargets a$1_; a$1_:"},
      {"{ .reg .b32 r; i r; } .reg .b32 r$1_; i r$1_;", "i r$1_; i r$1_$2_;"},
  };
  for (const auto& [given, expected] : examples) CHECK(body_of(parse(in_kernel(given))) == expected);
}

TEST_CASE("a branch and its label share one index") {
  const Function function = parse(in_kernel("{ bra a; } bra a; a:")).functions.at(0);
  CHECK(function.body.at(0).operands.at(0).name == function.body.at(2).text);
  CHECK(function.body.at(1).operands.at(0).name == function.body.at(2).text);
}

TEST_CASE("an instruction is split into its words, and knows its line") {
  const Instruction copy = parse(in_kernel("\n\ncp.async.bulk.wait_group.read 0;")).functions.at(0).body.at(0);
  CHECK(copy.opcode == Opcode::cp_async_bulk);
  CHECK(std::vector(copy.modifiers.begin(), copy.modifiers.end()) == std::vector{Modifier::wait_group, Modifier::read});
  CHECK(copy.line == 4);
}

TEST_CASE("an instruction with a word outside the vocabulary is kept whole") {
  for (const std::string text : {"future.op r;", "ld.global.future::word.u32 r, [d];", "mov.u32 r, %pm0;",
                                 "add.s32 r, r.h0, r;", "cvt.s8.s8.s8.s8.s8 r;"}) {
    const Module module = parse(in_kernel(text));
    CHECK(module.functions.at(0).body.at(0).opcode == Opcode::other);
    CHECK(body_of(module) == text);
  }
}

TEST_CASE("initial values have the bytes that ptxas gives them") {
  struct Initialised {
    std::string declaration;
    u64 size;
    std::vector<u8> bytes;
  };
  const std::vector<Initialised> examples{
      {".s16 x = -2", 2, {0xFE, 0xFF}},
      {".f32 x = 1.5", 4, {0, 0, 0xC0, 0x3F}},
      {".b64 x = 0f3F800000", 8, {0, 0, 0x80, 0x3F, 0, 0, 0, 0}},
      {".u8 x[] = {1, 2, 300}", 3, {1, 2, 44}},
      {".u8 x[3][2] = {{1}, {3}}", 6, {1, 3}},
      {".v2 .u8 x[] = {{1, 2}, {3, 4}}", 4, {1, 2, 3, 4}},
      {".u8 x[4] = {0xFF00(0x1234)}", 4, {0x12}},
  };
  for (const auto& [declaration, size, bytes] : examples) {
    CAPTURE(declaration);
    const Variable variable = parse(print(parse(in_module(".global " + declaration + ";")))).variables.at(0);
    CHECK(variable.size_in_bytes() == size);
    CHECK(variable.initial_bytes == bytes);
  }
}

TEST_CASE("a declaration and its definition are one function or variable") {
  const Module module = parse(in_module(
      ".extern .global .u8 x[]; .global .u8 x[2]; .func f() .extern .func g(); .extern .func g(); .func f() {}"));
  REQUIRE(module.variables.size() == 1);
  CHECK(module.variables[0].count == 2);
  REQUIRE(module.functions.size() == 2);
  CHECK(find_named(module.functions, "f").is_defined);
  CHECK_FALSE(find_named(module.functions, "g").is_defined);
}

TEST_CASE("launch needs belong to the kernel that follows them") {
  const Module module = parse(in_module("// ptxx: cooperative\n.entry a() {\n// ptxx: cooperative\n} .entry b() {}"));
  CHECK(module.functions.at(0).needs.cooperative);
  CHECK_FALSE(module.functions.at(1).needs.cooperative);
}

}  // namespace
}  // namespace ptxx::emit
