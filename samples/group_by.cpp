// Filters, sorts and groups a table in one graph, with no wait between the steps:
//   SELECT shop, SUM(cents) FROM sales WHERE day >= 200 GROUP BY shop ORDER BY shop
#include <ptxx/ptxx.hpp>

#include <iostream>
#include <map>

using namespace ptxx;

namespace {

struct Sale {
  u32 shop;
  u32 day;
  u32 cents;
};

constexpr u32 rows = 20'000;
constexpr u32 shops = 6;
constexpr u32 first_day = 200;

using Totals = std::map<u32, u64>;

std::vector<Sale> sales_of(u32 year) {
  std::vector<Sale> sales;
  sales.reserve(rows);
  for (u32 row = 0; row < rows; ++row) { sales.push_back({row * year / 7 % shops, row % 365, row * year % 5000}); }
  return sales;
}

Totals totals_on_host(const std::vector<Sale>& sales) {
  Totals totals;
  for (const Sale& sale : sales) {
    if (sale.day >= first_day) { totals[sale.shop] += sale.cents; }
  }
  return totals;
}

}  // namespace

int main() try {
  const Stream stream{Device::open()};
  const Buffer<Sale> table = stream.allocate<Sale>(rows);
  const Buffer<u32> group_shops = stream.allocate<u32>(shops);
  const Buffer<u64> group_cents = stream.allocate<u64>(shops);
  const Buffer<u64> groups = stream.allocate<u64>(1);

  const Graph query = stream.capture([&] {
    const Buffer<u32> shop = stream.allocate<u32>(rows);
    const Buffer<u32> cents = stream.allocate<u32>(rows);
    const Buffer<u64> kept = stream.allocate<u64>(1);
    const auto columns =
        mapped(table, [](Value<Sale> sale) { return tuple_of(sale[&Sale::shop], sale[&Sale::cents]); });
    const auto is_recent = mapped(table, [](Value<Sale> sale) { return sale[&Sale::day] >= first_day; });
    select_flagged(stream, columns, is_recent, zip(shop, cents), kept);

    // How many rows were kept is known only on the device, which is where `first` reads it.
    const Buffer<u32> sorted_shop = stream.allocate<u32>(rows);
    const Buffer<u32> sorted_cents = stream.allocate<u32>(rows);
    radix_sort_pairs(stream, first(shop, kept), first(cents, kept), sorted_shop, sorted_cents);
    reduce_by_key(stream, first(sorted_shop, kept), sorted_cents, group_shops, group_cents, groups);
  });

  bool right = true;
  for (const u32 year : {2025U, 2026U}) {
    const std::vector<Sale> sales = sales_of(year);
    stream.upload(sales, table);
    stream.launch(query);

    const u64 count = stream.download_value(groups);
    const std::vector<u32> shop = stream.download(group_shops);
    const std::vector<u64> cents = stream.download(group_cents);
    Totals totals;
    for (u64 group = 0; group < count; ++group) {
      std::cout << year << ", shop " << shop[group] << ": " << cents[group] << '\n';
      totals[shop[group]] = cents[group];
    }
    right = right && totals == totals_on_host(sales);
  }
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
