#include "segmented/reduce/reduction.hpp"

#include "base/prefetch.hpp"

namespace ptxx::algorithms {

u64 SegmentedReduction::early_share(const DeviceProperties& device, u64 blocks) const {
  if (in.size > device.l2_bytes / 3 / element_bytes()) { return 0; }
  return std::min<u64>(in.size / blocks + 1, most_prefetched_bytes / element_bytes());
}

void Binding<DeviceReduction>::bind(Bound& bound, const SegmentedReduction& call) {
  Binding<DeviceView>::bind(bound, call.in);
  Binding<DeviceSegments>::bind(bound, call.segments);
  Binding<DeviceView>::bind(bound, call.out);
  Binding<DeviceOperator>::bind(bound, call.op);
  Binding<std::optional<AnyValue>>::bind(bound, call.initial);
}

DeviceReduction::DeviceReduction(const SegmentedReduction& call)
    : in_(call.in),
      segments_(DeviceSegments{call.segments}.within(in_.size())),
      out_(call.out),
      function_(call.op),
      initial_(call.initial ? Binding<AnyValue>::declare(*call.initial) : op().identity(accumulator())) {}

void DeviceReduction::prefetch_share(const Value<u64>& share) const {
  if_ (thread_index() == 0 && share != 0) { prefetch_elements(in_, block_index(Axis::x) * share, share); }
}

void DeviceReduction::write_once(const Value<u64>& segment, const AnyValue& result) const {
  if_ (thread_index() == 0) { out_.write(segment, result); }
}

}  // namespace ptxx::algorithms
