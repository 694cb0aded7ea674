// Results that PTX fixes, for machines that have no GPU to compare with.
#include "simulator/rig.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cfenv>

namespace ptxx::simulator::test {
namespace {

/// Instructions that leave a result in %d0, or else in %h0, %p0 or %r0.
struct Fact {
  std::string code;
  u64 result;
};

void check_facts(const std::vector<Fact>& facts) {
  for (const Fact& fact : facts) {
    const auto uses = [&](const char* name) { return fact.code.find(name) != std::string::npos; };
    std::string store = "st.global.b32 [%data], %r0;";
    if (uses("%p0")) { store.insert(0, "selp.b32 %r0, 1, 0, %p0; "); }
    if (uses("%h0")) { store = "st.global.b16 [%data], %h0;"; }
    if (uses("%d0")) { store = "st.global.b64 [%data], %d0;"; }
    CAPTURE(fact.code);
    const std::vector<u32> words = Rig{}.run({fact.code + store, 1});
    CHECK((u64{words[1]} << 32 | words[0]) == fact.result);
  }
}

}  // namespace

TEST_CASE("integer instructions wrap, clamp and carry") {
  check_facts({
      {"add.sat.s32 %r0, 0x7fffffff, 1;", 0x7fffffff},
      {"mul.hi.u64 %d0, -1, -1;", 0xfffffffffffffffe},
      {"mul.hi.s32 %r0, -1, 1;", 0xffffffff},
      {"mul.wide.s16 %r0, -2, 3;", 0xfffffffa},
      {"mul24.hi.u32 %r0, 0x1800000, 0x400000;", 0x20000000},
      {"div.s32 %r0, 0x80000000, -1;", 0x80000000},
      {"div.u32 %r0, 7, 0;", 0xffffffff},
      {"rem.s32 %r0, -7, 3;", 0xffffffff},
      {"min.s16 %h0, 0x8000, 1;", 0x8000},
      {"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 5, 0;", 6},
      {"sub.cc.u64 %d1, 0, 1; subc.u64 %d0, 5, 0;", 4},
      {"dp4a.s32.u32 %r0, 0xff020304, 0x01010101, 100;", 108},
      {"shl.b32 %r0, 1, 32;", 0},
      {"shr.s16 %h0, 0x8000, 99;", 0xffff},
      {"bfe.s32 %r0, 0x00000a00, 8, 4;", 0xfffffffa},
      {"bfi.b32 %r0, 0xab, 0xffffffff, 28, 8;", 0xbfffffff},
      {"bfind.s32 %r0, -2;", 0},
      {"brev.b64 %d0, 3;", 0xc000000000000000},
      {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
      {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x8740;", 0xff774480},
      {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0xca;", 0xca},
      {"fns.b32 %r0, 0xaaaaaaaa, 3, -2;", 1},
      {"setp.lt.s32 %p0, -1, 0;", 1},
      {"setp.lo.u32 %p0, -1, 0;", 0},
  });
}

TEST_CASE("floating-point instructions round as they say") {
  check_facts({
      {"add.rn.f32 %r0, 0f3f800000, 0f33800000;", 0x3f800000},
      {"add.rp.f32 %r0, 0f3f800000, 0f00000001;", 0x3f800001},
      {"add.rp.ftz.f32 %r0, 0f3f800000, 0f00000001;", 0x3f800000},
      {"mul.rn.f32 %r0, 0f3f7fffff, 0f00800000;", 0x00800000},
      {"mul.rn.ftz.f32 %r0, 0f3f7fffff, 0f00800000;", 0},
      {"div.rz.f64 %d0, 1.0, 10.0;", 0x3fb9999999999999},
      {"fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002;", 0x28800000},
      {"sub.rn.f32 %r0, 0f7f800000, 0f7f800000;", 0x7fffffff},
      {"mul.rn.sat.f32 %r0, 3.0, 0.5;", 0x3f800000},
      {"min.f32 %r0, 0f7fc00000, 2.0;", 0x40000000},
      {"min.NaN.f32 %r0, 0f7fc00000, 2.0;", 0x7fffffff},
      {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
      {"copysign.f32 %r0, -1.0, 2.0;", 0xc0000000},
      {"setp.ne.f32 %p0, 0f7fc00000, 1.0;", 0},
      {"setp.neu.f32 %p0, 0f7fc00000, 1.0;", 1},
      {"mov.b32 %r1, 0x7bff3c00; add.rn.f16x2 %r0, %r1, %r1;", 0x7c004000},
      // The product lies halfway between two values, so the tiny addend decides.
      {"mov.b16 %h1, 0x3f88; mov.b16 %h2, 1; fma.rn.bf16 %h0, %h1, %h1, %h2;", 0x3f91},
  });
}

TEST_CASE("the host's rounding mode neither matters nor changes") {
  std::fesetround(FE_UPWARD);
  check_facts({{"add.rn.f32 %r0, 0f3f800000, 0f00000001;", 0x3f800000}});
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

TEST_CASE("conversions round and saturate") {
  check_facts({
      {"cvt.rni.s32.f32 %r0, 2.5;", 2},
      {"cvt.rmi.s32.f64 %r0, -0.5;", 0xffffffff},
      {"cvt.rzi.u8.f32 %h0, 300.0;", 255},
      {"cvt.rzi.s32.f32 %r0, 0f7fc00000;", 0},
      {"cvt.rzi.s64.f32 %d0, 0f7fc00000;", 0x8000000000000000},
      {"cvt.rn.f32.u64 %r0, 0x8000008000000001;", 0x5f000001},
      {"cvt.rz.f64.u64 %d0, -1;", 0x43efffffffffffff},
      {"cvt.rn.f16.f32 %h0, 65520.0;", 0x7c00},
      {"cvt.rz.f16.f32 %h0, 65520.0;", 0x7bff},
      {"cvt.rm.f16.f64 %h0, -1e-30;", 0x8001},
      {"cvt.rn.bf16x2.f32 %r0, 1.0, -2.0;", 0x3f80c000},
      {"cvt.sat.s8.s32 %r0, -200;", 0xffffff80},
      {"mov.b32 %r1, 0x180; cvt.s64.s8 %d0, %r1;", 0xffffffffffffff80},
      {"mov.b64 {%r1, %r2}, 0x1122334455667788; mov.b64 %d0, {%r2, %r1};", 0x5566778811223344},
  });
}

TEST_CASE("atomics of every width update memory") {
  check_facts({
      {"red.global.inc.u32 [%flag], 1; red.global.inc.u32 [%flag], 1; atom.global.dec.u32 %r1, [%flag], 9; "
       "ld.global.u32 %r0, [%flag];",
       9},
      {"red.global.min.s64 [%flag], -5; ld.global.u64 %d0, [%flag];", 0xfffffffffffffffb},
      {"red.global.add.f32 [%flag], 0f00000001; ld.global.u32 %r0, [%flag];", 0},
      {"st.shared.u32 [%s], 0; red.shared.add.f32 [%s], 0f00000001; ld.shared.u32 %r0, [%s];", 1},
      {"mov.f32 %f1, 1.0; mov.f32 %f2, 2.0; red.global.add.v2.f32 [%flag], {%f1, %f2}; ld.global.u64 %d0, [%flag];",
       0x400000003f800000},
      {"mov.u64 %d1, 0; mov.u64 %d2, 7; mov.b128 %q0, {%d1, %d1}; mov.b128 %q1, {%d1, %d2}; "
       "atom.global.cas.b128 %q0, [%flag], %q0, %q1; ld.global.u64 %d0, [%flag+8];",
       7},
  });
}

}  // namespace ptxx::simulator::test
