// A warp's matrix instructions. All 32 lanes must reach each together.
#pragma once

#include <ptxx/dsl/tensor/fragment.hpp>

namespace ptxx {

/// Whether `ldmatrix` and `stmatrix` exchange the rows and columns of each block.
enum class Transpose : bool { no, yes };

namespace detail {

template <std::size_t Count>
constexpr bool check_block_count() {
  static_assert(Count == 1 || Count == 2 || Count == 4, "ptxx: ldmatrix and stmatrix move 1, 2 or 4 blocks");
  return true;
}

namespace plain {

Handle load_blocks(const AnyPointer& row, u32 count, Transpose transpose, Location where);
void store_blocks(const AnyPointer& row, Handle words, Transpose transpose, Location where);
void multiply_in_warp(const FragmentWords& sum, const FragmentWords& a, const FragmentWords& b, Location where);

}  // namespace plain
}  // namespace detail

/// Loads blocks of 8 x 8 16-bit elements from shared memory. Lane `8 * i + r` points to row `r` of block `i`, aligned
/// to 16 bytes. Word `i` gets row `lane / 4` of that block, from column `2 * (lane % 4)` on.
template <std::size_t Count>
Value<std::array<u32, Count>> ldmatrix(const AnyPointer& row, Transpose transpose = Transpose::no,
                                       Location where = Location::current()) {
  static_assert(detail::check_block_count<Count>());
  return {detail::Adopt{}, detail::load_blocks(row, Count, transpose, where)};
}

/// The reverse, from sm_90.
template <std::size_t Count>
void stmatrix(const AnyPointer& row, const Value<std::array<u32, Count>>& words, Transpose transpose = Transpose::no,
              Location where = Location::current()) {
  static_assert(detail::check_block_count<Count>());
  detail::store_blocks(row, words, transpose, where);
}

/// `sum += a * b`, in as many instructions as the shapes take.
template <class Sum, class A, class B>
void mma(WarpAccumulator<Sum>& sum, const FragmentA<A>& a, const FragmentB<B>& b,
         Location where = Location::current()) {
  static_assert(detail::check_product<detail::format_of<Sum>, detail::format_of<A>, detail::format_of<B>>());
  detail::multiply_in_warp(sum.plain(), a.plain(), b.plain(), where);
}

template <class Sum, class A, class B>
void mma(const Sum& /*sum*/, const A& /*a*/, const B& /*b*/) {
  static_assert(sizeof(Sum) == 0, "ptxx: mma takes a WarpAccumulator that can change, a FragmentA and a FragmentB");
}

}  // namespace ptxx
