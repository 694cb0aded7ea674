#include <ptxx/algorithms/select/select.hpp>

#include <algorithm>

#include "select/candidates.hpp"
#include "select/neighbours.hpp"

namespace ptxx::algorithms {
namespace {

void select_kernel(const MarkedChain& chain, const Candidates& candidates, const DeviceView& out,
                   const DeviceView& count) {
  const auto sift = [&](const TileSpan& span) { return candidates.sift(chain, span); };
  compact(chain, {candidates.size(), candidates.in.element(), sift, {{out}}, count});
}

void unique_kernel(const MarkedChain& chain, const DeviceKeys& keys, const DeviceView& out, const DeviceView& count) {
  const auto sift = [&](const TileSpan& span) {
    const DeviceKeys::Loaded loaded = keys.load(chain, span);
    return Sifted{loaded.keys, {run_heads(loaded, chain.tile, span)}};
  };
  compact(chain, {keys.view.size(), keys.view.element(), sift, {{out}}, count});
}

// The output is a zip of keys and values.
void unique_by_key_kernel(const MarkedChain& chain, const DeviceKeys& keys, const TiledView& values,
                          const DeviceView& out, const DeviceView& count) {
  const Layout pair = Layout::tuple(std::array{keys.view.element(), values.element()});
  const auto sift = [&](const TileSpan& span) {
    const DeviceKeys::Loaded loaded = keys.load(chain, span);
    Items items = chain.load(values, span);
    for (std::size_t item = 0; item < items.size(); ++item) {
      items[item] = aggregate_of(pair, std::array{loaded.keys[item], items[item]});
    }
    return Sifted{items, {run_heads(loaded, chain.tile, span)}};
  };
  compact(chain, {min(keys.view.size(), values.size()), pair, sift, {{out}}, count});
}

// Checks the memory of a selection, and gives its shape.
MarkedShape checked_shape(const Plan& plan, std::initializer_list<std::reference_wrapper<const View>> inputs,
                          u32 item_bytes, const View& out, const View& count, const Operator& predicate = {}) {
  const auto is_input = [&](const View& output) {
    return std::ranges::any_of(inputs, [&](const View& input) { return share_memory(input, output); });
  };
  plan.require_one_element(count, "count");
  plan.require_usable(inputs, {out, count}, {predicate}, Plan::InPlace::allowed);
  if (is_input(count)) {
    plan.fail(ErrorKind::configuration, "the count overlaps an input; give it memory of its own");
  }
  MarkedShape shape = marked_shape(plan, inputs, item_bytes);
  shape.in_place = shape.tiles() > 1 && is_input(out);
  shape.has_room = out.size >= shape.size;
  return shape;
}

void select_candidates(OnStream stream, std::string_view name, const HostCandidates& candidates, const View& out,
                       const View& count) {
  Plan plan{stream, name};
  const View& in = candidates.in;
  const View& flags = candidates.flags_or_in();
  plan.require_same_length(in, "inputs", flags, "flags");
  const MarkedShape shape = checked_shape(plan, {in, flags}, candidates.item_bytes(), out, count, candidates.predicate);
  launch_marked(plan, name, shape, shape.counter, select_kernel, candidates, out, count);
  plan.run();
}

}  // namespace

void select_if(OnStream stream, const View& in, const View& out, const View& count, const Operator& predicate) {
  select_candidates(stream, "select_if", {.in = in, .predicate = predicate}, out, count);
}

void select_flagged(OnStream stream, const View& in, const View& flags, const View& out, const View& count) {
  select_candidates(stream, "select_flagged", {in, flags}, out, count);
}

void unique(OnStream stream, const View& in, const View& out, const View& count) {
  Plan plan{stream, "unique"};
  const MarkedShape shape = checked_shape(plan, {in}, in.element.size(), out, count);
  launch_marked(plan, "unique", shape, shape.counter, unique_kernel, keys_safe_from(plan, shape.tile_size(), in, out),
                out, count);
  plan.run();
}

void unique_by_key(OnStream stream, const View& keys, const View& values, const View& out_keys, const View& out_values,
                   const View& count) {
  Plan plan{stream, "unique_by_key"};
  plan.require_same_length(keys, "keys", values, "values");
  plan.require_same_length(out_keys, "output keys", out_values, "output values");
  const View out = View::zip(Layout::tuple(std::array{out_keys.element, out_values.element}), {out_keys, out_values});
  const u32 pair_bytes = Layout::tuple(std::array{keys.element, values.element}).size();
  const MarkedShape shape = checked_shape(plan, {keys, values}, pair_bytes, out, count);
  launch_marked(plan, "unique_by_key", shape, shape.counter, unique_by_key_kernel,
                keys_safe_from(plan, shape.tile_size(), keys, out), values, out, count);
  plan.run();
}

}  // namespace ptxx::algorithms
