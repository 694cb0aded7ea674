// Ascending codes in shared memory, among which each thread searches for several of its own.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/dsl.hpp>

namespace ptxx::algorithms {

class Splitters {
 public:
  // Takes room for `2^bits` codes with `shared`. A search ignores the last.
  Splitters(Scalar code, u32 bits);

  [[nodiscard]] AnyPointer at(const Value<u32>& index) const;
  // For each code, how many splitters are below it.
  [[nodiscard]] Items count_below(const Items& codes) const;

 private:
  u32 room_;
  AnyPointer codes_;
};

}  // namespace ptxx::algorithms
