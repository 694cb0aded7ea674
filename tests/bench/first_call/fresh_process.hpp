// Times work as the first that a process does, with a driver cache of its own.
#pragma once

#include "bench/harness.hpp"

namespace ptxx::bench {

// The milliseconds that a first call may take, with an empty driver cache and with a filled one.
struct Allowance {
  double cold = 300;
  double warm = 15;
};

// Adds a cold row and a warm row. Each starts this program again, where `prepare` makes the data and gives the work.
void add_first_call(const std::string& name, Allowance allowance, const std::function<Work(Trial&)>& prepare);

}  // namespace ptxx::bench
