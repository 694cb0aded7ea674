#include <ptxx/algorithms/transform/transform.hpp>

#include <algorithm>

#include "base/plan.hpp"

namespace ptxx::algorithms {
namespace {

void copy_one_tile(const TiledView& in, const TiledView& out, Tile tile) {
  const Value<u64> first = block_index(Axis::x) * u64{block::tile_size(tile)};
  if_ (first < in.size()) {
    const Value count = count_in_tile(first, in.size(), tile);
    out.store(first, tile, count, in.load(first, tile, count));
  }
}

}  // namespace

void copy_view(OnStream stream, std::string_view call, const View& in, const View& out) {
  Plan plan{stream, call};
  plan.require_same_length(in, "inputs", out, "outputs");
  plan.require_usable({in}, {out}, {}, Plan::InPlace::allowed);
  const u32 run = run_length(std::max(in.widest_in_memory(), out.widest_in_memory()));
  const TransformTuning tuning = WithTuning<TransformTuning>::or_else({});
  const Tile tile{run, tuning.rows};
  plan.launch(call, {.block = tuning.threads}, copy_one_tile, in, out, tile)
      .blocks(tiles_covering(in.size, tuning.threads * tile.items()));
  plan.run();
}

void transform(OnStream stream, std::vector<View> inputs, const View& out, Operator function) {
  copy_view(stream, "transform", View::mapped(out.element, std::move(inputs), std::move(function)), out);
}

}  // namespace ptxx::algorithms
