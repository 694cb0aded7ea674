// Reductions over a warp or a block. Items combine in the order of their threads, so operators need not commute.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/operators.hpp>

namespace ptxx {
namespace warp {

/// Combines the values of the first `lanes` lanes, and gives the result to every lane. The count is at least one, and
/// may exceed the warp's.
AnyValue reduce_first(const Value<u32>& lanes, const AnyValue& value, const Combine& op,
                      Location where = Location::current());

}  // namespace warp

namespace block {

/// The same for the first `threads` threads of the block.
AnyValue reduce_first(const Value<u32>& threads, const AnyValue& value, const Combine& op,
                      Location where = Location::current());

}  // namespace block

namespace collectives {

AnyValue reduce_items(Group group, const Items& items, const Combine& op);

struct Reduce {
  Group group;

  /// Combines every thread's items, and gives the result to every thread.
  template <ThreadItems X, class Op>
  Value<ItemType<X>> operator()(X&& items, const Op& op, Location where = Location::current()) const {
    const AtLine at{where};
    return reduce_items(group, items_of(std::forward<X>(items)), Combine::over<ItemType<X>>(op));
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::Reduce reduce{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::Reduce reduce{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
