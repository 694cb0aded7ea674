#include "simulator/rig.hpp"

#include <catch2/catch_test_macros.hpp>

#include <set>
#include <utility>

namespace ptxx::simulator::test {
namespace {

/// A snippet that leaves a result in %r0, and what that should be for each global index.
struct Behaviour {
  const char* name;
  Snippet snippet;
  u32 (*expected)(u32);
};

u32 fibonacci(u32 n) {
  u32 current = 0;
  for (u32 next = 1; n > 0; --n) { current = std::exchange(next, current + next); }
  return current;
}

std::vector<Behaviour> control_behaviours() {
  return {
      {"a loop whose length differs by lane",
       {"mov.u32 %r0, 0; mov.u32 %r1, 0; L: add.u32 %r0, %r0, %r1; add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 "
        "bra L;",
        70, 3},
       [](u32 g) { return g % 70 * (g % 70 + 1) / 2; }},
      {"lanes come together after a branch",
       {"setp.lt.u32 %p0, %t, 5; @%p0 bra A; mov.u32 %r1, 1; bra B; A: mov.u32 %r1, 2; B: activemask.b32 %r0; add.u32 "
        "%r0, %r0, %r1;"},
       [](u32 g) { return g < 5 ? 1U : 0U; }},
      {"a guard that its own instruction overwrites",
       {"setp.eq.u32 %p0, 0, 0; setp.eq.u32 %p1, 0, 1; @%p0 setp.eq.u32 %p1|%p0, %t, %t; selp.u32 %r0, 7, 8, %p1;"},
       [](u32) { return 7U; }},
      {"an indexed branch",
       {"rem.u32 %r1, %t, 3; T: .branchtargets A, B, C; brx.idx %r1, T; A: mov.u32 %r0, 0; bra E; B: mov.u32 %r0, 10; "
        "bra E; C: mov.u32 %r0, 20; E:"},
       [](u32 g) { return g % 3 * 10; }},
      {"recursion with register parameters",
       {"rem.u32 %r1, %t, 11; call (%r0), fib, (%r1);", 32, 1,
        R"(.func (.reg .b32 %out) fib(.reg .b32 %n) { .reg .b32 %x<4>; .reg .pred %small;
             mov.u32 %out, %n; setp.lt.u32 %small, %n, 2; @%small ret;
             sub.u32 %x0, %n, 1; call (%x1), fib, (%x0); sub.u32 %x2, %n, 2; call (%x3), fib, (%x2); add.u32 %out, %x1, %x3; ret; })"},
       [](u32 g) { return fibonacci(g % 11); }},
      {"local memory through a generic address",
       {".local .align 4 .b32 cell[4]; mov.u64 %d0, cell; cvta.local.u64 %d0, %d0; st.u32 [%d0+8], %g; ld.local.u32 "
        "%r0, [cell+8];",
        64, 2},
       [](u32 g) { return g; }},
      {"constants and globals",
       {"ld.const.u32 %r1, [table+4]; ld.global.u64 %d0, [pointer]; ld.u32 %r2, [%d0+8]; add.u32 %r0, %r1, %r2;", 32, 1,
        ".const .b32 table[3] = {1, 20, 300}; .global .u64 pointer = generic(table);"},
       [](u32) { return 320U; }},
      {"a lock taken by every lane of a warp",
       {R"(L: atom.acquire.gpu.global.cas.b32 %r1, [%flag], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra L;
           ld.global.u32 %r2, [%flag+4]; add.u32 %r2, %r2, 1; st.global.u32 [%flag+4], %r2; st.release.gpu.global.u32 [%flag], 0;
           bar.sync 0; ld.global.u32 %r0, [%flag+4];)",
        64},
       [](u32) { return 64U; }},
      {"blocks that wait for the previous ticket",
       {R"(atom.global.add.u32 %r1, [%flag], 1; L: ld.acquire.gpu.global.u32 %r2, [%flag+4]; setp.ne.u32 %p0, %r1, %r2; @%p0 bra L;
           red.release.gpu.global.add.u32 [%flag+4], 1; sub.u32 %r0, %r1, %r2;)",
        1, 100},
       [](u32) { return 0U; }},
  };
}

std::vector<Behaviour> exchange_behaviours() {
  return {
      {"a reversal through shared memory",
       {"st.shared.u32 [%mine], %g; bar.sync 0; xor.b32 %r1, %t, 127; mad.lo.u32 %r1, %r1, 4, %s; ld.shared.u32 %r0, "
        "[%r1];",
        128, 8},
       [](u32 g) { return g ^ 127; }},
      {"a shuffle up within groups of eight",
       {"shfl.sync.up.b32 %r0, %t, 2, 0x1800, -1;"},
       [](u32 g) { return g % 8 < 2 ? g : g - 2; }},
      {"a shuffle from both sides of a branch",
       {"setp.lt.u32 %p0, %t, 16; @%p0 bra A; shfl.sync.bfly.b32 %r0, %t, 16, 31, -1; bra B; A: shfl.sync.bfly.b32 "
        "%r0, %g, 16, 31, -1; B:"},
       [](u32 g) { return g ^ 16; }},
      {"a ballot in a partial warp",
       {"and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 1; vote.sync.ballot.b32 %r0, %p0, -1;", 40},
       [](u32 g) { return g < 32 ? 0xaaaaaaaa : 0xaa; }},
      {"a reduction in each half of a warp",
       {"setp.lt.u32 %p0, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p0; redux.sync.add.u32 %r0, %t, %r1;"},
       [](u32 g) { return g < 16 ? 120U : 376U; }},
      {"matching", {"shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;"}, [](u32 g) { return 0xfU << (g / 4 * 4); }},
      {"a counting barrier", {"setp.lt.u32 %p0, %t, 41; bar.red.popc.u32 %r0, 1, !%p0;", 100}, [](u32) { return 59U; }},
      {"a producer and a consumer on a named barrier",
       {R"(setp.ge.u32 %p0, %t, 32; mov.u32 %r0, %t; @%p0 bra C; st.shared.u32 [%mine], %t; bar.arrive 3, 64; bra E;
           C: setp.ge.u32 %p0, %t, 64; @%p0 bra E; bar.sync 3, 64; ld.shared.u32 %r0, [%mine+-128]; E:)",
        96},
       [](u32 g) { return g / 32 == 1 ? g - 32 : g; }},
      {"an asynchronous copy that fills with zeros",
       {R"(st.global.u32 [%own], 0x11223344; cp.async.ca.shared.global [%mine], [%own], 4, 2; cp.async.wait_all; ld.shared.u32 %r0, [%mine];)"},
       [](u32) { return 0x3344U; }},
  };
}

void check_behaviours(const std::vector<Behaviour>& behaviours) {
  for (Behaviour behaviour : behaviours) {
    behaviour.snippet.body += " st.global.u32 [%own], %r0;";
    std::vector<u32> expected(data_words);
    for (u32 index = 0; index < behaviour.snippet.threads * behaviour.snippet.blocks; ++index) {
      expected[index] = behaviour.expected(index);
    }
    for (u64 seed = 0; seed < 4; ++seed) {
      CAPTURE(behaviour.name, seed);
      CHECK(Rig{{.seed = seed, .checks = seed != 0}}.run(behaviour.snippet) == expected);
    }
  }
}

}  // namespace

TEST_CASE("threads branch, call and wait independently") { check_behaviours(control_behaviours()); }

TEST_CASE("threads exchange values") { check_behaviours(exchange_behaviours()); }

TEST_CASE("the seed alone chooses the order of blocks, warps and atomics") {
  const std::string ticket = "atom.global.add.u32 %r0, [%flag], 1; st.global.u32 [%own], %r0;";
  const Snippet lanes{ticket, 32};
  const Snippet warps{"and.b32 %r1, %t, 31; setp.ne.u32 %p0, %r1, 0; @%p0 ret;" + ticket, 512};
  const Snippet blocks{ticket, 1, 64};
  for (const Snippet& snippet : {lanes, warps, blocks}) {
    std::set<std::vector<u32>> orders;
    for (u64 seed = 0; seed < 8; ++seed) {
      const std::vector<u32> order = Rig{{.seed = seed}}.run(snippet);
      CHECK(Rig{{.seed = seed}}.run(snippet) == order);
      orders.insert(order);
    }
    CHECK(orders.size() >= 5);
  }
}

}  // namespace ptxx::simulator::test
