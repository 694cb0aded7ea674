#include "intrinsics/axes.hpp"

namespace ptxx {
namespace {

using detail::along;
using detail::Builder;
using detail::Computed;
using detail::Derived;
using detail::linear;
using detail::volume;
using emit::Special;

constexpr u64 max_block_threads = 1024;

u64 max_grid_extent(Axis axis) { return axis == Axis::x ? 0x7fffffff : 0xffff; }

// Computes an index at the kernel's start, the first time that it is asked for.
template <class Compute>
detail::Handle once(Derived which, const Compute& compute) {
  return Builder::current().once(which, compute);
}

}  // namespace

Computed<u32> block_size(Axis axis, Location where) {
  Builder& builder = Builder::current(where);
  const std::optional<BlockShape>& block = builder.options.block;
  if (block) { return detail::declared_extent(*block, axis); }
  return Computed<u32>{builder.special(along(Special::ntid_x, axis), max_block_threads)};
}

Computed<u32> thread_index(Axis axis, Location where) {
  Builder& builder = Builder::current(where);
  const u64 extent = builder.leaf(block_size(axis)).bound;
  return Computed<u32>{extent == 1 ? builder.constant(Scalar::u32, 0)
                                   : builder.special(along(Special::tid_x, axis), extent - 1)};
}

Computed<u32> grid_size(Axis axis, Location where) {
  return Computed<u32>{Builder::current(where).special(along(Special::nctaid_x, axis), max_grid_extent(axis))};
}

Computed<u32> block_index(Axis axis, Location where) {
  return Computed<u32>{Builder::current(where).special(along(Special::ctaid_x, axis), max_grid_extent(axis) - 1)};
}

Computed<u32> thread_index(Location where) {
  const AtLine at{where};
  return Computed<u32>{once(Derived::thread_index, [] {
    return detail::bounded(linear<u32>(thread_index, block_size), max_block_threads - 1);
  })};
}

Computed<u32> block_size(Location where) {
  const AtLine at{where};
  return Computed<u32>{
      once(Derived::block_size, [] { return detail::bounded(volume<u32>(block_size), max_block_threads); })};
}

Computed<u32> block_index(Location where) {
  const AtLine at{where};
  return Computed<u32>{once(Derived::block_index, [] { return linear<u32>(block_index, grid_size); })};
}

Computed<u32> grid_size(Location where) {
  const AtLine at{where};
  return Computed<u32>{once(Derived::grid_size, [] { return volume<u32>(grid_size); })};
}

Computed<u64> global_index(Location where) {
  const AtLine at{where};
  return Computed<u64>{
      once(Derived::global_index, [] { return linear<u64>(block_index, grid_size) * block_size() + thread_index(); })};
}

Computed<u64> global_size(Location where) {
  const AtLine at{where};
  return Computed<u64>{volume<u64>(grid_size) * block_size()};
}

Computed<u32> lane_index(Location where) {
  const AtLine at{where};
  return Computed<u32>{once(Derived::lane_index, [] { return thread_index() % warp_size; })};
}

Computed<u32> warp_index(Location where) {
  const AtLine at{where};
  return Computed<u32>{once(Derived::warp_index, [] { return thread_index() / warp_size; })};
}

}  // namespace ptxx
