// A table, and some filters on it.
#pragma once

#include "bench/harness.hpp"

#include "row_filter/row_filter.hpp"

namespace ptxx::bench {

using samples::Action;

struct NamedFilter {
  const char* name;
  std::string text;
};

inline const std::array<NamedFilter, 4> filters{
    {{"one comparison", "quantity < 24"},
     {"ranges", "id >= 1000 and id < 3e9 and discount >= 0.05 and discount <= 0.7 and quantity < 24"},
     {"arithmetic", "price * quantity * (1 - discount) > 1000 and not (region = 3 or id < 100)"},
     {"three cases",
      "region = 1 and quantity >= 1 and quantity <= 11 and price * (1 - discount) < 20 or "
      "region = 2 and quantity >= 10 and quantity <= 20 and price * (1 - discount) < 50 or "
      "region = 5 and quantity >= 20 and quantity <= 30 and price * (1 - discount) / quantity > 2"}}};

class Orders {
 public:
  Orders(Trial& trial, u64 rows) {
    add("id", "unsigned", trial.input<u32>(rows));
    add("region", "unsigned char", trial.input<u8>(rows, {.range = 7}));
    add("quantity", "int", trial.input<i32>(rows, {.range = 50}));
    add("price", "double", trial.input<f64>(rows, {.range = 100}));
    add("discount", "float", trial.input<f32>(rows));
  }

  samples::Table table;
  std::vector<peers::Array> arrays;
  std::vector<std::string> cuda_types;

 private:
  template <class T>
  void add(const char* name, const char* cuda_type, Span<T> values) {
    table.emplace_back(name, values);
    arrays.emplace_back(values);
    cuda_types.emplace_back(cuda_type);
  }
};

}  // namespace ptxx::bench
