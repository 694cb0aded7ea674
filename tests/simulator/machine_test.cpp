#include "simulator/rig.hpp"
#include "support/errors.hpp"

#include <ptxx/emit/text.hpp>

#include <algorithm>

namespace ptxx::simulator::test {
namespace {

std::shared_ptr<Program> load_snippet(Rig& rig, const Snippet& snippet) {
  return rig.machine.load(emit::parse(module_text(snippet)));
}

/// What the line of C++ numbered 7 did.
Counts profile_of(const std::string& setup, const std::string& line) {
  Rig rig{{.profile = true}};
  rig.run({setup + " .loc 1 7 0\n" + line + " .loc 1 8 0\n", 64, 1, ".file 1 \"blur.cpp\"\n"});
  const Profile& profile = rig.machine.last_profile();
  const auto found = std::ranges::find_if(
      profile.lines, [](const ProfileLine& own) { return own.file == "blur.cpp" && own.line == 7; });
  REQUIRE(found != profile.lines.end());
  CHECK(profile.table().find("blur.cpp:7\n") != std::string::npos);
  return found->counts;
}

}  // namespace

TEST_CASE("what is not implemented is refused by name at load") {
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"pmevent 1;", "pmevent"},
      {"add.ftz.u32 %r0, %t, 1;", ".ftz is not implemented"},
      {"add.u32 %r0, %t;", "too few operands"},
      {"add.u32 %r0, %t, 1, 2;", "too many operands"},
      {"add.u64 %d0, %t, 1;", "too narrow"},
      {"add.u8 %h0, %h0, 1;", "add.u8"},
      {"add.f32.f16 %f0, %h0, %f1;", "add.f32.f16"},
      {"add.e4m3x2 %h0, %h0, %h1;", "add.e4m3x2"},
      {"shfl.idx.b32 %r0, %t, 0, 31;", "shfl.idx.b32"},
      {"ld.global.u32 %r0, [tile];", "another state space"},
      {"call missing;", "'missing' is not defined"},
  };
  for (const auto& refusal : refusals) {
    Rig rig;
    CHECK_THROWS_MATCHES(load_snippet(rig, {"ret; " + refusal.first, 32, 1, ".extern .func missing();"}), Error,
                         is_error(ErrorKind::compile, refusal.second, "PTX line 16"));
  }
}

TEST_CASE("an instruction that the module's target lacks is refused at load") {
  const auto finding_for = [](const char* body, const char* target) {
    return Rig{}.finding({.body = body, .threads = 128, .target = target});
  };
  CHECK(finding_for("redux.sync.add.u32 %r0, %t, -1;", "sm_75").ends_with("it needs .target sm_80, not sm_75"));
  CHECK(finding_for("redux.sync.add.u32 %r0, %t, -1;", "sm_80").empty());
  CHECK(finding_for("wgmma.fence.sync.aligned;", "sm_90").ends_with("it needs .target sm_90a, not sm_90"));
  CHECK(finding_for("wgmma.fence.sync.aligned;", "sm_100").ends_with("it needs .target sm_90a, not sm_100"));
}

TEST_CASE("a finding names the kernel, the threads and both kinds of line") {
  const std::string finding =
      Rig{}.finding({".loc 1 20 0\nst.shared.u32 [%mine], 1;\n.loc 1 22 0\nld.shared.u32 %r0, [%s+4];", 2, 1,
                     ".file 1 \"transpose.cpp\"\n"});
  CHECK(finding ==
        "race on shared memory in 'snippet': at offset 4 of shared array 'tile' of 1024 bytes, thread (0,0,0) of block "
        "(0,0,0) reads it at transpose.cpp:22 (PTX line 20: ld.shared.u32 %r0, [%s+4];) after thread (1,0,0) of block "
        "(0,0,0) wrote it at transpose.cpp:20 (PTX line 18: st.shared.u32 [%mine], 1;), with no barrier between them "
        "[simulator seed 0]");
}

TEST_CASE("freed memory is out of reach, for kernels and for the host") {
  Rig rig;
  const auto program = load_snippet(rig, {"ld.global.u32 %r0, [%data+8];"});
  const u64 data = rig.upload({1, 2, 3});
  rig.launch(*program, "snippet", {}, {data, 0, 0});
  CHECK_THROWS_MATCHES(rig.download(data, 4), Error,
                       is_error(ErrorKind::fault, "16 bytes at offset 0 of an allocation of 12 bytes"));
  rig.machine.release(data);
  CHECK_FALSE(rig.machine.owns(data, 1));
  CHECK_THROWS_MATCHES(rig.launch(*program, "snippet", {}, {data, 0, 0}), Error,
                       is_error(ErrorKind::fault, "use after free"));
  CHECK_THROWS_MATCHES(rig.download(data, 1), Error, is_error(ErrorKind::fault, "use after free"));
}

TEST_CASE("the end of a kernel orders its accesses before the next one's") {
  Rig rig;
  const auto program = load_snippet(rig, {"ld.global.u32 %r0, [%own]; add.u32 %r0, %r0, 1; xor.b32 %r1, %g, 63; "
                                          "mad.wide.u32 %d0, %r1, 4, %flag; st.global.u32 [%d0], %r0;"});
  std::vector<u32> host(64, 5);
  rig.machine.map_host(std::as_writable_bytes(std::span{host}));
  const auto mapped = reinterpret_cast<u64>(host.data());
  const u64 other = rig.machine.allocate(256);
  rig.launch(*program, "snippet", {.grid = {64, 1, 1}}, {mapped, other, 0});
  rig.launch(*program, "snippet", {.grid = {64, 1, 1}}, {other, mapped, 0});
  CHECK(host == std::vector<u32>(64, 7));
}

TEST_CASE("without the checks, races and uninitialised values pass but bounds do not") {
  Rig rig{{.checks = false}};
  CHECK(rig.finding({"ld.shared.u32 %r0, [%s]; st.shared.u32 [%s], %t; st.global.u32 [%own], %r0;"}).empty());
  CHECK(rig.finding({"st.global.u32 [%own+4096], 1;"}).starts_with("out-of-bounds"));
}

TEST_CASE("a grid with more threads than the checks can follow is refused") {
  Rig rig;
  CHECK_THROWS_MATCHES(rig.launch(*load_snippet(rig, {""}), "snippet", {.grid = {1 << 20, 1 << 10, 1}}, {0, 0, 0}),
                       Error, is_error(ErrorKind::configuration, "2^32 threads"));
}

TEST_CASE("printf refuses a conversion that a GPU lacks") {
  const std::string declarations = R"(.extern .func vprintf(.param .b64 format, .param .b64 values);
                                      .global .b8 count_then_number[5] = {37, 110, 37, 100, 0};)";
  const std::string finding =
      Rig{}.finding({"mov.u64 %d0, count_then_number; call vprintf, (%d0, %data);", 1, 1, declarations});
  CHECK(finding.find("unknown conversion '%n'") != std::string::npos);
}

TEST_CASE("the profile counts instructions, divergence, sectors and bank conflicts by line") {
  CHECK(profile_of("", "mad.lo.u32 %r0, %t, 3, 1;") == Counts{.warp_instructions = 2, .thread_instructions = 64});
  CHECK(profile_of("setp.lt.u32 %p0, %t, 40;", "@%p0 bra E; mov.u32 %r0, 1; E:") ==
        Counts{.warp_instructions = 3, .thread_instructions = 64 + 24, .branches = 2, .divergent_branches = 1});

  const auto sectors = [](const std::string& stride) {
    return profile_of("mad.wide.u32 %d0, %t, " + stride + ", %data;", "ld.global.u32 %r0, [%d0];").global_sectors;
  };
  CHECK(sectors("0") == 2);
  CHECK(sectors("4") == 8);
  CHECK(sectors("64") == 64);

  const auto conflicts = [](const std::string& stride, const std::string& load) {
    return profile_of("and.b32 %r0, %t, 31; mad.lo.u32 %r0, %r0, " + stride + ", %s;", load + ", [%r0];")
        .bank_conflicts;
  };
  CHECK(conflicts("0", "ld.shared.u32 %r1") == 0);
  CHECK(conflicts("12", "ld.shared.u32 %r1") == 0);
  CHECK(conflicts("32", "ld.shared.u32 %r1") == 2 * 7);
  CHECK(conflicts("16", "ld.shared.v4.u32 {%r1, %r2, %r3, %r4}") == 0);
  CHECK(conflicts("16", "ld.shared.u64 %d0") == 2 * 2);
}

}  // namespace ptxx::simulator::test
