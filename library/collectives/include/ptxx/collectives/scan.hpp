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

using ScanRows = RowScan (*)(const Items&, const Combine&, Location);

// How a scan starts when it is given no initial value.
enum class Start : u8 { from_nothing, from_identity };

Scanned<Items, Dynamic> scan_items(ScanRows scan_rows, const Items& items, const Combine& op, const Partial& initial);

template <class X, class Op, class Initial>
auto scan(ScanRows scan_rows, X&& items, const Op& op, Initial&& initial, Location where) {
  using T = ItemType<X>;
  const AtLine at{where};
  const Combine combine = Combine::over<T>(op);
  const Items own = Shape<X>::split(std::forward<X>(items));
  const Layout layout = item_layout(own);
  Partial first = combine.nothing(layout);
  if constexpr (!std::same_as<Initial, Start>) {
    first = {coerce(Value<T>{std::forward<Initial>(initial)}, layout)};
  } else if (initial == Start::from_identity) {
    first = {combine.identity(layout)};
  }
  const Scanned<Items, Dynamic> found = scan_items(scan_rows, own, combine, first);
  return Scanned<typename Shape<X>::Result, T>{Shape<X>::join(found.inclusive), Shape<X>::join(found.exclusive),
                                               found.total};
}

}  // namespace collectives

#define PTXX_SCANS                                                                                          \
  /** Both scans and the total. Only an operator from `ops` can do without `initial`. */                    \
  template <ThreadItems X, class Op, Operand Initial = collectives::Start>                                  \
  auto scan(X&& items, const Op& op, Initial&& initial = collectives::Start::from_identity,                 \
            Location where = Location::current()) {                                                         \
    return collectives::scan(scan_rows, std::forward<X>(items), op, std::forward<Initial>(initial), where); \
  }                                                                                                         \
  /** For each item, its combination with all before it. */                                                 \
  template <ThreadItems X, class Op>                                                                        \
  auto inclusive_scan(X&& items, const Op& op, Location where = Location::current()) {                      \
    return scan(std::forward<X>(items), op, collectives::Start::from_nothing, where).inclusive;             \
  }                                                                                                         \
  /** For each item, the combination of `initial`, or the identity, and all items before it. */             \
  template <ThreadItems X, class Op, Operand Initial = collectives::Start>                                  \
  auto exclusive_scan(X&& items, const Op& op, Initial&& initial = collectives::Start::from_identity,       \
                      Location where = Location::current()) {                                               \
    return scan(std::forward<X>(items), op, std::forward<Initial>(initial), where).exclusive;               \
  }

namespace warp {
PTXX_SCANS
}  // namespace warp

namespace block {
PTXX_SCANS
}  // namespace block

#undef PTXX_SCANS

}  // namespace ptxx
