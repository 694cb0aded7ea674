// A warpgroup's asynchronous matrix instructions, which only sm_90 devices have. All its threads must reach each
// together. A kernel that is traced for sm_90 and uses one is written for sm_90a.
#pragma once

#include <ptxx/dsl/tensor/fragment.hpp>
#include <ptxx/emit/target.hpp>

namespace ptxx {

/// The threads in a warpgroup: four warps, of which the first has an index that is a multiple of four.
inline constexpr u32 warpgroup_size = 128;

/// Whether a kernel for this target may use what is in this header. Later targets may not.
constexpr bool has_wgmma(Target target) { return target == sm_90 || target == sm_90a; }

/// The warpgroup's place in its block, in a form that the assembler knows to be the same in all lanes. Every lane of
/// the warp must ask.
Value<u32> warpgroup_index(Location where = Location::current());

namespace detail::plain {

// A first operand is one of `a` and `a_words`.
struct WarpgroupProduct {
  const FragmentWords& sum;
  const Panels* a;
  const FragmentWords* a_words;
  Format a_format;
  const Panels& b;
  Format b_format;
};

void multiply_in_warpgroup(const WarpgroupProduct& product, const Value<bool>& accumulate, Location where);

}  // namespace detail::plain

/// Starts `sum += a * b`, or `sum = a * b` unless `accumulate` holds. Until it has been waited for, nothing but another
/// `wgmma` may use `sum`, and nothing may change `a` or `b`.
template <class Sum, class A, class B>
void wgmma(WarpgroupAccumulator<Sum>& sum, const SharedMatrix<A>& a, const SharedMatrix<B>& b,
           const Value<bool>& accumulate = true, Location where = Location::current()) {
  using detail::format_of;
  static_assert(detail::check_product<format_of<Sum>, format_of<A>, format_of<B>>());
  detail::multiply_in_warpgroup({sum.plain(), &a.plain(), nullptr, format_of<A>, b.plain(), format_of<B>}, accumulate,
                                where);
}

/// The same with `a` in registers.
template <class Sum, class A, class B>
void wgmma(WarpgroupAccumulator<Sum>& sum, const WarpgroupFragmentA<A>& a, const SharedMatrix<B>& b,
           const Value<bool>& accumulate = true, Location where = Location::current()) {
  using detail::format_of;
  static_assert(detail::check_product<format_of<Sum>, format_of<A>, format_of<B>>());
  detail::multiply_in_warpgroup({sum.plain(), nullptr, &a.plain(), format_of<A>, b.plain(), format_of<B>}, accumulate,
                                where);
}

template <class Sum, class A, class B>
void wgmma(const Sum& /*sum*/, const A& /*a*/, const B& /*b*/, const Value<bool>& /*accumulate*/ = true) {
  static_assert(sizeof(Sum) == 0,
                "ptxx: wgmma takes a WarpgroupAccumulator that can change, a SharedMatrix or WarpgroupFragmentA, and "
                "a SharedMatrix");
}

/// Comes before the first `wgmma`, and between writing a fragment and a `wgmma` that uses it.
void wgmma_fence(Location where = Location::current());

/// Makes one group of the products that have been started since the last call.
void wgmma_commit(Location where = Location::current());

/// Waits for all but the `pending` latest groups.
void wgmma_wait(u32 pending = 0, Location where = Location::current());

/// Gives up each thread's registers beyond `count`, a multiple of 8 from 24 to 256, for another warpgroup of the block
/// to take (`setmaxnreg`). The kernel must fix the number that it starts with, by `.max_registers` or `.min_blocks`.
void shrink_registers(u32 count, Location where = Location::current());

/// Waits until each thread can have `count` registers.
void grow_registers(u32 count, Location where = Location::current());

}  // namespace ptxx
