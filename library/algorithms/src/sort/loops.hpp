// The loops and branches that several steps of a sort share.
#pragma once

#include <ptxx/collectives/sort/extremes.hpp>
#include <ptxx/dsl.hpp>

#include <functional>

namespace ptxx::algorithms {

// `write(i, read(i))` for each `i` up to `count`, shared among the block's threads with several reads in flight.
void move_each(const Value<u32>& count, const std::function<AnyValue(const Value<u32>&)>& read,
               const std::function<void(const Value<u32>&, const AnyValue&)>& write);

// For each query, how many of the indices up to `count` satisfy `holds(query, index)`, given that those come first.
Items partition_points(const Items& queries, const Value<u32>& count,
                       const std::function<Value<bool>(const AnyValue& query, const Value<u32>& index)>& holds);

// The whole warp takes one branch. One that the condition rules out while tracing is not traced.
void if_any_lane(const Value<bool>& condition, const std::function<void()>& then,
                 const std::function<void()>& otherwise);

// The extremes of the codes that each thread has met.
class RunningExtremes {
 public:
  explicit RunningExtremes(Scalar code) : lowest_(~zero_of(code)), highest_(zero_of(code)) {}

  void include(const AnyValue& code) {
    lowest_ = min(lowest_, code);
    highest_ = max(highest_, code);
  }
  // It has a barrier.
  [[nodiscard]] block::Extremes of_block() const { return block::reduce_extremes({lowest_, highest_}); }

 private:
  AnyVar lowest_;
  AnyVar highest_;
};

}  // namespace ptxx::algorithms
