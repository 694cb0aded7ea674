// The codecs that turn each group of their input into a group of their output, and so stream as `transform` does.
#pragma once

#include <ptxx/algorithms/codecs/codecs.hpp>

#include <algorithm>

#include "base/plan.hpp"
#include "codecs/characters.hpp"

namespace ptxx::algorithms {

// The elements in a group.
struct Grouping {
  u32 in;
  u32 out;

  // A tile of groups.
  [[nodiscard]] constexpr Tile tile(u32 rows) const { return {text_run / std::max(in, out), rows}; }
};

// Some groups that one thread holds, one after another, as numbers.
struct OwnGroups {
  Items numbers;
  std::function<Value<u64>(const Value<u32>& group)> position_of;
};

// Streams the whole groups. `recode` gives the output of a thread's groups.
void recode_groups(const DeviceView& in, const DeviceView& out, Grouping grouping, const Value<u32>& head, u32 rows,
                   const std::function<Items(const OwnGroups&)>& recode);

struct GroupsLaunch {
  CodecTuning tuning;
  // The groups before the first tile.
  u32 head;
  u64 blocks;
};

// Checks the arguments of a call, and divides its work.
GroupsLaunch plan_groups(const Plan& plan, const View& in, const View& out, Grouping grouping);

// A whole call. The kernel takes the input, the output, the head, the rows, and then the rest.
template <class Kernel, class... Rest>
void recode(OnStream stream, std::string_view call, const View& in, const View& out, Grouping grouping, Kernel body,
            const Rest&... rest) {
  Plan plan{stream, call};
  const auto [tuning, head, blocks] = plan_groups(plan, in, out, grouping);
  plan.launch(call, {.block = tuning.threads}, body, in, out, head, tuning.rows, rest...).blocks(blocks);
  plan.run();
}

}  // namespace ptxx::algorithms
