// Scans over a warp or a block. A thread's items are consecutive, and operators need not commute.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/operators.hpp>

namespace ptxx {

/// All that a scan finds. What goes unused costs nothing.
template <class Shape, class T>
struct Scanned {
  /// For each item, the combination of the initial value and the items up to and including it.
  Shape inclusive;
  /// The same without the item itself.
  Shape exclusive;
  /// The initial value and every item: the initial value of the next scan, if this one continues.
  Value<T> total;
};

/// A scan of values that lie as the runs of a `Tile` do: by warp, then by row, then by lane.
struct RowScan {
  /// For each of this thread's rows, all that comes before its value there.
  std::vector<Partial> before;
  AnyValue total;
};

namespace warp {

/// Scans one value a lane in each row.
RowScan scan_rows(const Items& rows, const Combine& op, Location where = Location::current());

}  // namespace warp

namespace block {

/// Scans one value a thread in each row.
RowScan scan_rows(const Items& rows, const Combine& op, Location where = Location::current());

}  // namespace block

/// Scans one thread's items, given what comes before them.
Scanned<Items, Dynamic> scan_in_thread(const Partial& before, std::span<const AnyValue> items, const Combine& op);

namespace collectives {

// How a scan starts when it is given no initial value.
enum class Start : u8 { from_nothing, from_identity };

Scanned<Items, Dynamic> scan_items(Group group, const Items& items, const Combine& op, const Partial& initial);

struct Scan {
  Group group;

  /// Both scans and the total. Only an operator from `ops` can do without `initial`.
  template <ThreadItems X, class Op, Operand Initial = Start>
  auto operator()(X&& items, const Op& op, Initial&& initial = Start::from_identity,
                  Location where = Location::current()) const {
    using T = ItemType<X>;
    const AtLine at{where};
    const Combine combine = Combine::over<T>(op);
    const Items own = items_of(std::forward<X>(items));
    const Layout layout = item_layout(own);
    Partial first = combine.nothing(layout);
    if constexpr (!std::same_as<Initial, Start>) {
      first = {coerce(Value<T>{std::forward<Initial>(initial)}, layout)};
    } else if (initial == Start::from_identity) {
      first = {combine.identity(layout)};
    }
    const Scanned<Items, Dynamic> found = scan_items(group, own, combine, first);
    return Scanned<typename Shape<X>::Result, T>{Shape<X>::join(found.inclusive), Shape<X>::join(found.exclusive),
                                                 found.total};
  }
};

struct InclusiveScan {
  Group group;

  /// For each item, its combination with all before it.
  template <ThreadItems X, class Op>
  auto operator()(X&& items, const Op& op, Location where = Location::current()) const {
    return Scan{group}(std::forward<X>(items), op, Start::from_nothing, where).inclusive;
  }
};

struct ExclusiveScan {
  Group group;

  /// For each item, the combination of `initial`, or the identity, and all items before it.
  template <ThreadItems X, class Op, Operand Initial = Start>
  auto operator()(X&& items, const Op& op, Initial&& initial = Start::from_identity,
                  Location where = Location::current()) const {
    return Scan{group}(std::forward<X>(items), op, std::forward<Initial>(initial), where).exclusive;
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::Scan scan{collectives::Group::warp};
inline constexpr collectives::InclusiveScan inclusive_scan{collectives::Group::warp};
inline constexpr collectives::ExclusiveScan exclusive_scan{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::Scan scan{collectives::Group::block};
inline constexpr collectives::InclusiveScan inclusive_scan{collectives::Group::block};
inline constexpr collectives::ExclusiveScan exclusive_scan{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
