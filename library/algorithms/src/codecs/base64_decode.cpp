// Cutting a text of base64 into tiles, and launching their kernel.
#include <ptxx/algorithms/codecs/codecs.hpp>

#include <fmt/core.h>

#include "codecs/base64_tiles.hpp"
#include "codecs/characters.hpp"

namespace ptxx::algorithms {
namespace {

// Short texts get short code in one wave of blocks. Long ones get large tiles, since one block sees every tile.
Base64DecodeTuning usual_decode_tuning(const DeviceProperties& device, u64 characters) {
  for (const Base64DecodeTuning wave : {Base64DecodeTuning{256, 1, 1, 2}, Base64DecodeTuning{256, 4, 1, 2}}) {
    const u64 tiles = u64{wave.wave_tiles_per_multiprocessor} * device.multiprocessors;
    if (characters <= tiles * wave.threads * wave.rows * text_run) { return wave; }
  }
  // Shared memory holds a tile both as digits and as bytes.
  constexpr Base64DecodeTuning large;
  constexpr u32 shared_bytes = 2 * large.threads * large.rows * text_run;
  const bool fits = device.shared_bytes_per_multiprocessor >= large.blocks_per_multiprocessor * shared_bytes;
  return fits ? large : Base64DecodeTuning{.threads = large.threads / 2};
}

Base64DecodeTuning decode_tuning(const Plan& plan, u64 characters) {
  const Base64DecodeTuning usual = usual_decode_tuning(plan.device(), characters);
  const Base64DecodeTuning tuning = WithTuning<Base64DecodeTuning>::or_else(usual);
  if (u64{tuning.threads} * tuning.rows * text_run > base64::largest_tile) {
    plan.fail(ErrorKind::configuration,
              fmt::format("the tuning's tile has more than {} characters", base64::largest_tile));
  }
  return tuning;
}

// Unaligned memory gets a first tile that ends at an aligned address, unless one tile would hold all of it.
std::optional<u32> first_tile_shortening(const View& text, u32 tile_size) {
  if (text.kind != View::Kind::memory || text.is_aligned() || text.size <= tile_size) { return std::nullopt; }
  return tile_size - text_run + static_cast<u32>(text.memory.address() % text_run);
}

}  // namespace

void base64_decode(OnStream stream, const View& text, const View& bytes, const View& count, Base64Options options) {
  Plan plan{stream, "base64_decode"};
  plan.require_one_element(count, "count");
  plan.require_usable({text}, {bytes, count});
  const Base64DecodeTuning tuning = decode_tuning(plan, text.size);
  const Tile tile{text_run, tuning.rows};
  const u32 tile_size = tuning.threads * tile.items();
  const std::optional<u32> shortening = first_tile_shortening(text, tile_size);
  const ChainShape shape{.tiles = tiles_covering(text.size + shortening.value_or(0), tile_size),
                         .total = Scalar::u64,
                         .wave_tiles_per_multiprocessor = tuning.wave_tiles_per_multiprocessor};
  launch_chain(plan, shape, [&](ChainStrategy strategy, const Workspace& workspace) -> Step& {
    return plan.launch("base64_decode", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
                       base64::decode_tiles, text, bytes, count, shortening, workspace, tile, options, strategy);
  });
  plan.run();
}

}  // namespace ptxx::algorithms
