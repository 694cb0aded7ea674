// For the rare bucket that no block can hold.
#pragma once

#include "sort/columns.hpp"

namespace ptxx::algorithms {

// One block sorts `count` records where they are, digit by digit, through as many spare ones. The records must have
// been written before a barrier.
void sort_in_global_memory(const KeyOrder& order, const Records& records, const Records& spare,
                           const Value<u32>& count);

}  // namespace ptxx::algorithms
