#include <ptxx/dsl/intrinsics/indices.hpp>

#include "values/lowering.hpp"

namespace ptxx {
namespace {

using detail::Builder;
using detail::Computed;
using detail::Derived;
using emit::Special;

constexpr u64 max_block_threads = 1024;

// The vocabulary lists each register's three axes in order.
Special along(Special x, Axis axis) { return static_cast<Special>(static_cast<u8>(x) + static_cast<u8>(axis)); }

u64 max_grid_extent(Axis axis) { return axis == Axis::x ? 0x7fffffff : 0xffff; }

using PerAxis = Computed<u32> (*)(Axis, Location);

// A grid has at most 65535 blocks in y and z, so the row's number fits 32 bits.
template <class T>
Computed<T> linear(PerAxis index, PerAxis size) {
  const detail::Handle row = convert<T>(index(Axis::z, {}) * size(Axis::y, {}) + index(Axis::y, {}));
  return Computed<T>{row * size(Axis::x, {}) + index(Axis::x, {})};
}

template <class T>
Computed<T> volume(PerAxis size) {
  return Computed<T>{convert<T>(size(Axis::x, {})) * (size(Axis::y, {}) * size(Axis::z, {}))};
}

// Computes an index at the kernel's start, the first time that it is asked for.
template <class Compute>
detail::Handle once(Derived which, const Compute& compute) {
  return Builder::current().once(which, compute);
}

}  // namespace

Computed<u32> block_size(Axis axis, Location where) {
  Builder& builder = Builder::current(where);
  const std::optional<BlockShape>& block = builder.options.block;
  if (!block) { return Computed<u32>{builder.special(along(Special::ntid_x, axis), max_block_threads)}; }
  const std::array extents{block->x, block->y, block->z};
  return Computed<u32>{builder.constant(Scalar::u32, static_cast<u64>(extents.at(static_cast<u8>(axis))))};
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
