#include "sort/loops.hpp"

namespace ptxx::algorithms {

void move_each(const Value<u32>& count, const std::function<AnyValue(const Value<u32>&)>& read,
               const std::function<void(const Value<u32>&, const AnyValue&)>& write) {
  constexpr u32 in_flight = 4;
  const u32 threads = declared_block_size("a sort");
  Var next = thread_index();
  while_ (next + (in_flight - 1) * threads < count) {
    const Value first = next;
    Items items;
    for (u32 row = 0; row < in_flight; ++row) { items.push_back(read(first + row * threads)); }
    for (u32 row = 0; row < in_flight; ++row) { write(first + row * threads, items[row]); }
    next += in_flight * threads;
  }
  for (const Value index : range(next, count, threads, {.unroll = false})) { write(index, read(index)); }
}

Items partition_points(const Items& queries, const Value<u32>& count,
                       const std::function<Value<bool>(const AnyValue&, const Value<u32>&)>& holds) {
  std::vector<Var<u32>> points(queries.size(), Var<u32>{0});
  Var step = 0x80000000U >> countl_zero(count);
  while_ (step != 0) {
    // Every probe is made before any is used, so that their reads overlap.
    Items probes;
    Items passed;
    for (std::size_t query = 0; query < queries.size(); ++query) {
      probes.emplace_back(min(points[query] + step, count));
      passed.emplace_back(holds(queries[query], probes.back() - 1U));
    }
    for (std::size_t query = 0; query < queries.size(); ++query) {
      points[query] = select(passed[query], probes[query], points[query]);
    }
    step >>= 1;
  }
  return {points.begin(), points.end()};
}

void if_any_lane(const Value<bool>& condition, const std::function<void()>& then,
                 const std::function<void()>& otherwise) {
  if (const std::optional<u64> known = condition.constant_bits()) {
    (*known != 0 ? then : otherwise)();
    return;
  }
  if_ (vote_any(condition)) {
    then();
  } else {
    otherwise();
  }
}

}  // namespace ptxx::algorithms
