#include "simulator/corpus.hpp"

#include <catch2/catch_test_macros.hpp>

namespace ptxx::simulator::test {
namespace {

const std::string write_mine = "st.shared.u32 [%mine], %t; ";

/// Reads the element of `tile` whose index differs from the thread's in these bits.
std::string read_other(int bits) {
  return " xor.b32 %r1, %t, " + std::to_string(bits) + "; mad.lo.u32 %r1, %r1, 4, %s; ld.shared.u32 %r0, [%r1]; ";
}

/// Block 0 writes and then signals; block 1 polls into %r0 and then reads.
Snippet message(const std::string& signal, const std::string& poll, const std::string& after_poll = "") {
  return {"setp.eq.u32 %p0, %b, 1; @%p0 bra L; st.global.u32 [%data], 7; " + signal + " ret; L: " + poll +
              " setp.eq.u32 %p0, %r0, 0; @%p0 bra L; " + after_poll + " ld.global.u32 %r1, [%data];",
          1, 2};
}

/// Thread 0 copies 128 bytes into `tile`, to complete on an mbarrier. Then comes `rest`.
Snippet bulk_load(const std::string& bytes, const std::string& rest) {
  return {R"(.shared .align 8 .b64 full; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [full], 1; bar.sync 0;
             @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], )" +
          bytes +
          "; @%p0 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%data], 128, [full]; " +
          rest};
}

std::string wait_for_parity(const std::string& parity) {
  return "W: mbarrier.try_wait.parity.shared.b64 %p1, [full], " + parity + "; @!%p1 bra W; ";
}

Snippet bulk_store(const std::string& fence, const std::string& rest) {
  return {write_mine + fence + R"( bar.sync 0; setp.ne.u32 %p0, %t, 0; @%p0 ret;
          cp.async.bulk.global.shared::cta.bulk_group [%data], [%s], 128; cp.async.bulk.commit_group; )" +
          rest};
}

/// The second block of a cluster uses the first one's `tile`, at %r2, and arrives at its mbarrier. The first one waits,
/// and then overwrites that word.
Snippet handover(const std::string& use, const std::string& arrival, const std::string& wait) {
  const std::string sync_cluster = " barrier.cluster.arrive; barrier.cluster.wait; ";
  return {.body = ".shared .align 8 .b64 full; mbarrier.init.shared.b64 [full], 1;" + sync_cluster +
                  "setp.eq.u32 %p0, %b, 0; @%p0 bra W; mov.u32 %r1, full; mapa.shared::cluster.u32 %r1, %r1, 0; "
                  "mapa.shared::cluster.u32 %r2, %s, 0; " +
                  use + " mbarrier.arrive" + arrival + ".shared::cluster.b64 _, [%r1]; bra E; " +
                  "W: mbarrier.try_wait.parity" + wait +
                  ".shared.b64 %p1, [full], 0; @!%p1 bra W; st.shared.u32 [%s], 2; E:" + sync_cluster,
          .threads = 1,
          .blocks = 2,
          .cluster = 2};
}

}  // namespace

TEST_CASE("races within a block are found") {
  check_twins({
      {"a read after a write",
       {"race on shared memory", "'tile'", "ld.shared", "st.shared", "no barrier"},
       {write_mine + "<<|bar.sync 0;>>" + read_other(32), 64}},
      {"a write after a read",
       {"race on shared memory"},
       {write_mine + "bar.sync 0;" + read_other(32) + "<<|bar.sync 0;>> st.shared.u32 [%mine], %r0;", 64}},
      {"a write after everybody read",
       {"race on shared memory"},
       {write_mine +
            "bar.sync 0; ld.shared.u32 %r0, [%s]; <<bar.warp.sync -1;|bar.sync 0;>> st.shared.u32 [%mine], 99;",
        128}},
      {"lanes of one warp", {"race on shared memory"}, {write_mine + "<<|bar.warp.sync -1;>>" + read_other(1)}},
      {"a warp barrier between warps",
       {"race on shared memory"},
       {write_mine + "bar.warp.sync -1;" + "<<|bar.sync 0;>>" + read_other(32), 64}},
      {"a warp barrier that leaves the writer out",
       {"race on shared memory"},
       {write_mine + "setp.lt.u32 %p0, %t, 16; selp.b32 %r2, <<0xffff, 0xffff0000|-1, -1>>, %p0; bar.warp.sync %r2;" +
        read_other(16)}},
      {"half-warp barriers, in the wrong halves",
       {"race on shared memory"},
       {write_mine + "setp.lt.u32 %p0, %t, 16; selp.b32 %r2, 0xffff, 0xffff0000, %p0; bar.warp.sync %r2; xor.b32 %r1, "
                     "%mine, <<64|32>>; ld.shared.u32 %r0, [%r1];"}},
      {"a named barrier that leaves the writer out",
       {"race on shared memory"},
       {write_mine + "shr.u32 %r2, %t, 6; bar.sync %r2, 64; xor.b32 %r1, %mine, <<256|128>>; ld.shared.u32 %r0, [%r1];",
        128}},
      {"different values to one address", {"race on shared memory"}, {"st.shared.u32 [%s], <<%t|1>>;", 64}},
      {"neighbouring bytes",
       {"race on shared memory"},
       {"add.u32 %r0, %s, %t; and.b32 %r0, %r0, <<-2|-1>>; st.shared.u8 [%r0], %t;", 64}},
      {"a byte of a word",
       {"race on shared memory"},
       {write_mine + "<<|bar.sync 0;>> add.u32 %r0, %s, %t; ld.shared.u8 %r1, [%r0];", 64}},
      {"bins that are cleared while others count",
       {"race on shared memory"},
       {"st.shared.u32 [%mine], 0; <<|bar.sync 0;>> red.shared.add.u32 [%s], 1;", 64}},
      {"bins that are read while others count",
       {"race on shared memory"},
       {"st.shared.u32 [%mine], 0; bar.sync 0; red.shared.add.u32 [%s], 1; <<|bar.sync 0;>> ld.shared.u32 %r0, "
        "[%mine];",
        64}},
  });
}

TEST_CASE("races between blocks are found, by the memory model") {
  const std::string set = "st.relaxed.gpu.global.u32 [%flag], 1;";
  const std::string poll = "ld.relaxed.gpu.global.u32 %r0, [%flag];";
  const std::string release = "st.release.gpu.global.u32 [%flag], 1;";
  const std::string acquire = "ld.acquire.gpu.global.u32 %r0, [%flag];";
  const std::vector<std::string> race{"race on global memory", "block (0,0,0)", "block (1,0,0)"};
  check_twins({
      {"an increment that is not atomic",
       race,
       {"<<ld.global.u32 %r0, [%data]; add.u32 %r0, %r0, 1; st.global.u32 [%data], %r0;|red.global.add.u32 [%data], "
        "1;>>",
        1, 2}},
      {"atomics of too small a scope", {"scope"}, {"red.<<cta|gpu>>.global.add.u32 [%data], 1;", 1, 2}},
      {"no release", race, message("<<" + set + "|" + release + ">>", acquire)},
      {"no acquire", race, message(release, "<<" + poll + "|" + acquire + ">>")},
      {"no fence before the flag", race, message("<<|membar.gl;>>" + set, poll, "membar.gl;")},
      {"no fence after the flag", race, message("fence.acq_rel.gpu;" + set, poll, "<<|fence.acq_rel.gpu;>>")},
      {"a fence for the block only", race, message("membar.<<cta|gl>>;" + set, acquire)},
      {"an acquiring fence for the block only", race, message(release, poll, "fence.acq_rel.<<cta|sys>>;")},
      {"a write after the release", race,
       message("<<" + release + " st.global.u32 [%data], 8;|" + release + ">>", acquire)},
      {"polling with a plain load", race, message(release, "ld<<|.volatile>>.global.u32 %r0, [%flag];", "membar.gl;")},
      {"the last block, with no barrier before its ticket",
       {"race on global memory"},
       {R"(st.global.u32 [%own], %g; <<|bar.sync 0;>> setp.eq.u32 %p0, %t, 0; mov.u32 %r0, 0;
           @%p0 atom.acq_rel.gpu.global.add.u32 %r0, [%flag], 1; setp.eq.u32 %p1, %r0, 15; bar.red.or.pred %p1, 0, %p1; @!%p1 ret;
           mad.wide.u32 %d0, %t, 64, %data; ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%d0];)",
        64, 16}},
      {"a grid barrier that its block does not wait for",
       {"race on global memory"},
       {R"(st.global.u32 [%own], %g; bar.sync 0; setp.ne.u32 %p0, %t, 0; @%p0 bra E; membar.gl; red.global.add.u32 [%flag], 1;
           L: ld.volatile.global.u32 %r0, [%flag]; setp.ne.u32 %p1, %r0, 8; @%p1 bra L; membar.gl;
           E: <<|bar.sync 0;>> xor.b32 %r1, %g, 511; mad.wide.u32 %d0, %r1, 4, %data; ld.global.u32 %r2, [%d0];)",
        64, 8}},
      {"a chain of blocks with a broken link",
       {"race on global memory"},
       {R"(atom.global.add.u32 %r1, [%flag], 1; mad.wide.u32 %d0, %r1, 4, %flag; setp.eq.u32 %p0, %r1, 0; @%p0 st.global.u32 [%data], 1; @%p0 bra E;
           L: ld.<<relaxed|acquire>>.gpu.global.u32 %r0, [%d0]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L; ld.global.u32 %r2, [%data];
           E: st.release.gpu.global.u32 [%d0+4], 1;)",
        1, 60}},
  });
}

TEST_CASE("an mbarrier publishes another block's stores only at the cluster's scope") {
  const std::string store = "st.shared::cluster.u32 [%r2], 1;";
  const std::vector<std::string> race{"race on shared memory", "does not have the cluster's scope"};
  check_twins({
      {"an arrival for the block only", race, handover(store, "<<|.release.cluster>>", ".acquire.cluster")},
      {"a wait for the block only", race, handover(store, ".release.cluster", "<<|.acquire.cluster>>")},
      {"a fence for the block only", race,
       handover(store + "fence.acq_rel.<<cta|cluster>>;", ".relaxed.cluster", ".acquire.cluster")},
      {"a signal, which is enough after a load", race,
       handover("<<" + store + "|ld.shared::cluster.u32 %r0, [%r2];>>", "", "")},
  });
}

TEST_CASE("data that is used before its asynchronous copy was waited for is found") {
  const std::string copy = "cp.async.ca.shared.global [%mine], [%own], 4; cp.async.commit_group; ";
  const std::string read_mine = " ld.shared.u32 %r0, [%mine];";
  const std::vector<std::string> early{"race on shared memory", "copy was not waited for"};
  check_twins({
      {"no wait", early, {copy + "<<bar.sync 0;|cp.async.wait_group 0;>>" + read_mine}},
      {"a wait for too few groups",
       early,
       {copy + "cp.async.ca.shared.global [%mine+128], [%own], 4; cp.async.commit_group; cp.async.wait_group 1; "
               "ld.shared.u32 %r0, [%mine+<<128|0>>];"}},
      {"another thread's copy",
       {"race on shared memory"},
       {copy + "cp.async.wait_all; <<|bar.sync 0;>>" + read_other(32), 64}},
      {"copies that an mbarrier does not follow",
       early,
       {".shared .align 8 .b64 full; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [full], 32; bar.sync 0;" +
        copy +
        "<<|cp.async.mbarrier.arrive.shared.b64 [full];>> mbarrier.arrive.shared.b64 %d0, [full];"
        "W: mbarrier.test_wait.shared.b64 %p1, [full], %d0; @!%p1 bra W;" +
        read_other(1)}},
      {"a barrier in place of the mbarrier", early,
       bulk_load("128", "<<bar.sync 0;|" + wait_for_parity("0") + ">>" + read_mine)},
      {"more bytes expected than copied",
       {"deadlock", "mbarrier.try_wait"},
       bulk_load("<<256|128>>", wait_for_parity("0"))},
      {"an mbarrier that was never initialised",
       {"invalid mbarrier"},
       {"<<|mbarrier.init.shared.b64 [%s], 1;>> mbarrier.arrive.shared.b64 %d0, [%s];", 1}},
      {"a bulk store with no proxy fence",
       {"fence.proxy.async"},
       bulk_store("<<|fence.proxy.async;>>", "cp.async.bulk.wait_group 0;")},
      {"a proxy fence for the other space",
       {"fence.proxy.async"},
       bulk_store("fence.proxy.async.<<global|shared::cta>>;", "cp.async.bulk.wait_group 0;")},
      {"a bulk load of the block's own stores",
       {"race on global memory", "fence.proxy.async"},
       {"st.global.u32 [%own], %t; <<|fence.proxy.async.global;>>" + bulk_load("128", wait_for_parity("0")).body}},
      {"a block that ends while it is stored from",
       {"unfinished copy"},
       bulk_store("fence.proxy.async;", "<<|cp.async.bulk.wait_group.read 0;>>")},
      {"a buffer that is reused while it is stored", early,
       bulk_store("fence.proxy.async;",
                  "<<|cp.async.bulk.wait_group.read 0;>> st.shared.u32 [%s], 9; cp.async.bulk.wait_group 0;")},
      {"a result that is read when only its source was waited for",
       {"race on global memory", "not waited for"},
       bulk_store("fence.proxy.async;", "cp.async.bulk.wait_group<<.read|>> 0; ld.global.u32 %r0, [%data];")},
  });
}

}  // namespace ptxx::simulator::test
