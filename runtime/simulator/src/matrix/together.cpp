// Finds matrix instructions that only part of a warp, or of a warpgroup, runs.
#include "execute/findings.hpp"
#include "matrix/handlers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

constexpr u32 warps_in_group = 4;

bool is_ahead(const Warp& warp) { return !warp.matrices.unmatched.empty(); }

[[noreturn]] void report_out_of_step(const Context& context, Warp& one, Warp& other) {
  const auto describe_next = [&](Warp& warp) {
    const std::string thread = describe_thread({context.launch, context.block, warp}, 0);
    if (!is_ahead(warp)) { return thread + " exits without it"; }
    return thread + " runs " + describe_site(context.launch.kernel, warp.matrices.unmatched.front());
  };
  report(context.launch, "divergent warp operation",
         fmt::format("{}, but {}; the four warps of a warpgroup must run the same one", describe_next(one),
                     describe_next(other)));
}

}  // namespace

void require_whole_warp(Context& context) {
  if (context.lanes != all_lanes) {
    report(context, first_lane(context.lanes), "divergent warp operation", "is without the rest of a warp of 32");
  }
  if (context.step->variant != 0 && (context.warp.index | (warps_in_group - 1)) >= context.block.warps.size()) {
    report(context, 0, "divergent warp operation", "is without the rest of a warpgroup of 128");
  }
}

void join_warpgroup(Context& context) {
  if (!context.checked()) { return; }
  context.warp.matrices.unmatched.push_back(context.step->site);
  match_warpgroup(context);
}

void match_warpgroup(const Context& context) {
  const std::span rest = std::span{context.block.warps}.subspan(context.warp.index / warps_in_group * warps_in_group);
  const std::span group = rest.first(std::min<std::size_t>(rest.size(), warps_in_group));
  const auto leader = std::ranges::find_if(group, is_ahead);
  const auto may_follow = [](const Warp& warp) { return warp.live != 0 && !is_ahead(warp); };
  if (leader == group.end() || std::ranges::any_of(group, may_follow)) { return; }
  for (Warp& warp : group) {
    if (!is_ahead(warp) || warp.matrices.unmatched.front() != leader->matrices.unmatched.front()) {
      report_out_of_step(context, *leader, warp);
    }
  }
  for (Warp& warp : group) { warp.matrices.unmatched.erase(warp.matrices.unmatched.begin()); }
}

}  // namespace ptxx::simulator
