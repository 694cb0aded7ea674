// Time, and which multiprocessor runs a thread.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx {

/// This multiprocessor's count of clock cycles.
Value<u64> clock_cycles(Location where = Location::current());

/// A time that all multiprocessors share. It may advance in steps of a microsecond.
Value<u64> clock_nanoseconds(Location where = Location::current());

/// Suspends the thread for up to twice this time, and at most a millisecond.
void nanosleep(const Value<u32>& nanoseconds, Location where = Location::current());

/// The multiprocessor that runs the thread now. The numbers may have gaps.
Value<u32> multiprocessor_index(Location where = Location::current());

}  // namespace ptxx
