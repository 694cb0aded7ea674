#include "simulator/corpus.hpp"

#include <catch2/catch_test_macros.hpp>

namespace ptxx::simulator::test {

TEST_CASE("accesses outside their memory, or misaligned, are found") {
  check_twins({
      {"one past an allocation",
       {"out-of-bounds",
        "thread (0,0,0) of block (4,0,0) writes 4 bytes at offset 4096 of an allocation of 4096 bytes"},
       {"setp.<<le|lt>>.u32 %p0, %g, 1024; @%p0 st.global.u32 [%own], 1;", 256, 5}},
      {"before an allocation", {"out-of-bounds", "offset -4 of"}, {"ld.global.u32 %r0, [%own+<<-4|4>>];"}},
      {"a vector that straddles the end",
       {"out-of-bounds", "shared array 'short' of 24 bytes"},
       {".shared .align 16 .b32 short[<<6|8>>]; ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [short+16];"}},
      {"from one shared array into the next",
       {"out-of-bounds", "offset 1024 of shared array 'tile'"},
       {".shared .b32 next[64]; st.shared.u32 [%mine+<<4|0>>], 1;", 256}},
      {"a null pointer", {"out-of-bounds", "address 0x0"}, {"mov.u64 %d0, <<0|%data>>; ld.u32 %r0, [%d0];"}},
      {"a shared address used as a generic one",
       {"out-of-bounds"},
       {"cvt.u64.u32 %d0, %mine; <<|cvta.shared.u64 %d0, %d0;>> st.u32 [%d0], 1;"}},
      {"beyond local memory",
       {"out-of-bounds", "local array 'cell'"},
       {".local .b32 cell[4]; st.local.u32 [cell+<<16|12>>], 1;"}},
      {"beyond a constant table",
       {"out-of-bounds", "'table'"},
       {"ld.const.u32 %r0, [table+<<8|4>>];", 32, 1, ".const .b32 table[2];"}},
      {"a misaligned vector", {"misaligned", "not aligned to 8"}, {"ld.global.v2.u32 {%r0, %r1}, [<<%own|%data>>];"}},
      {"a misaligned bulk copy", {"misaligned"}, {"cp.async.bulk.prefetch.L2.global [%data+<<8|16>>], 32;", 1}},
  });
}

TEST_CASE("uninitialised values are found where they matter, and only there") {
  const std::string fresh = "mad.wide.u32 %d9, %g, 4, %fresh; ";
  check_twins({
      {"a branch on fresh global memory",
       {"uninitialised value as a condition", "@%p0 bra E"},
       {"ld.global.u32 %r0, [<<%fresh|%data>>]; setp.eq.u32 %p0, %r0, 1; @%p0 bra E; E:"}},
      {"an address from fresh shared memory",
       {"uninitialised value as an address"},
       {"<<|st.shared.u32 [%mine], 0;>> ld.shared.u32 %r0, [%mine]; and.b32 %r0, %r0, 4; add.u32 %r0, %r0, %s; "
        "ld.shared.u32 %r1, [%r0];",
        1}},
      {"a register that one side of a branch skips",
       {"uninitialised value downloaded", "offset 0", "st.global.u32 [%own], %r0"},
       {"add.u32 %r5, %t, 1; <<|mov.u32 %r0, 0;>> setp.eq.u32 %p0, %r5, 1; @%p0 bra E; mov.u32 %r0, 1; E: "
        "st.global.u32 [%own], %r0;"}},
      {"a guarded load whose other lanes are not selected away",
       {"uninitialised value downloaded", "offset 80"},
       {"setp.lt.u32 %p0, %t, 20; @%p0 ld.global.u32 %r0, [%own]; add.u32 %r0, %r0, 1; <<|selp.u32 %r0, %r0, 0, %p0;>> "
        "st.global.u32 [%own], %r0;"}},
      {"a shuffle from a lane that has nothing",
       {"uninitialised value downloaded"},
       {"setp.lt.u32 %p0, %t, 20; @%p0 ld.global.u32 %r0, [%own]; shfl.sync.<<down|up>>.b32 %r1, %r0, 1, <<31|0>>, -1; "
        "@%p0 st.global.u32 [%own], %r1;"}},
      {"a shuffle from outside its mask",
       {"uninitialised value downloaded"},
       {"shfl.sync.idx.b32 %r1, %t, <<20|3>>, 31, 0xffff; st.global.u32 [%own], %r1;", 16}},
      {"a counter that was never cleared",
       {"uninitialised value downloaded", "red.global"},
       {"red.global.add.u32 [<<%fresh|%data>>], 1;"}},
      {"the byte of a word that was not written",
       {"as a condition"},
       {fresh + "st.global.u8 [%d9+1], 5; ld.global.u32 %r0, [%d9]; shr.u32 %r0, %r0, <<16|8>>; and.b32 %r0, %r0, 255; "
                "setp.eq.u32 %p0, %r0, 5; @%p0 bra E; E:"}},
      {"padding, unless something is computed from it",
       {"uninitialised value downloaded"},
       {"st.global.u32 [%fresh], 5; ld.global.v2.u32 {%r0, %r1}, [%fresh]; <<add.u32 %r1, %r1, 1;|>> st.global.v2.u32 "
        "[%data], {%r0, %r1};",
        1}},
      {"a copy, unless it is downloaded",
       {"uninitialised value downloaded"},
       {fresh + "ld.global.u32 %r0, [%d9]; st.global.u32 [%own], %r0; <<|st.global.u32 [%own], 0;>>"}},
      {"a condition that a defined one does not decide",
       {"as a condition"},
       {"setp.eq.u32 %p0, %r0, 1; setp.gt.u32 %p1, %t, 99; <<or|and>>.pred %p2, %p0, %p1; @%p2 bra E; E:"}},
  });
}

TEST_CASE("barriers and warp operations that threads miss are found") {
  check_twins({
      {"a barrier that half a block skips",
       {"divergent barrier", "thread (0,0,0)", "thread (32,0,0)"},
       {"setp.lt.u32 %p0, %t, 32; <<@%p0|>> bar.sync 0; bar.sync 0;", 64}},
      {"a barrier that half a warp skips",
       {"divergent barrier"},
       {"setp.lt.u32 %p0, %t, 16; @%p0 bar.sync 0; <<bar.sync 0;|>>"}},
      {"different barriers", {"deadlock at a divergent barrier"}, {"shr.u32 %r0, %t, <<5|6>>; bar.sync %r0;", 64}},
      {"a count that no warps make", {"invalid barrier"}, {"bar.sync 1, <<48|64>>;", 64}},
      {"a shuffle that some of its members skip",
       {"divergent warp operation", "shfl.sync"},
       {"setp.lt.u32 %p0, %t, 16; @%p0 shfl.sync.idx.b32 %r0, %t, 0, 31, <<-1|0xffff>>; bar.sync 0;"}},
      {"a shuffle that meets a vote",
       {"divergent warp operation", "shfl.sync", "vote.sync"},
       {"setp.lt.u32 %p0, %t, 16; <<@%p0|>> shfl.sync.idx.b32 %r0, %t, 0, 31, -1; vote.sync.any.pred %p1, %p0, -1;"}},
      {"a lane outside its own mask",
       {"thread (31,0,0)", "not in its own member mask"},
       {"bar.warp.sync <<0x7fffffff|-1>>;"}},
      {"a flag that nobody sets",
       {"deadlock", "spinning"},
       {"<<|st.relaxed.gpu.global.u32 [%flag], 1;>> L: ld.relaxed.gpu.global.u32 %r0, [%flag]; setp.eq.u32 %p0, %r0, "
        "0; @%p0 bra L;",
        1}},
      {"a wait for a block that may not have started",
       {"deadlock", "known to have started"},
       {R"(<<mov.u32 %r1, %b;|atom.global.add.u32 %r1, [%flag+4], 1;>>
           L: ld.relaxed.gpu.global.u32 %r0, [%flag]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra L; red.global.add.u32 [%flag], 1;)",
        1, 200}},
  });
}

TEST_CASE("warps of a warpgroup that run different instructions are found") {
  const auto on_warpgroups = [](const std::string& body) {
    return Snippet{.body = "bfe.u32 %r0, %s, 4, 14; cvt.u64.u32 %d0, %r0; wgmma.fence.sync.aligned;" + body +
                           "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;",
                   .threads = 256,
                   .target = "sm_90a"};
  };
  const std::string product =
      " wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0, %f1, %f2, %f3}, %d0, %d0, 0, 1, 1, 0, 0; ";
  const std::string part = "setp.lt.u32 %p0, %t, <<96|128>>; ";
  const std::vector<std::string> skipped{"divergent warp operation", "thread (96,0,0) of block (0,0,0) exits without"};
  check_twins({
      {"a product that one warp skips", skipped, on_warpgroups(part + product + "@%p0" + product)},
      {"products on both sides of a branch",
       {"divergent warp operation", "but thread (96,0,0) of block (0,0,0) runs"},
       on_warpgroups(part + "@%p0" + product + "@!%p0" + product)},
      {"registers that one warp keeps", skipped, on_warpgroups(part + "@%p0 setmaxnreg.dec.sync.aligned.u32 40;")},
  });
}

}  // namespace ptxx::simulator::test
