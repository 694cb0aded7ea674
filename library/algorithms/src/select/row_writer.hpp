// Writing several elements at small distances from one position.
#pragma once

#include "base/device_view.hpp"

namespace ptxx::algorithms {

// For plain memory it works out one address beforehand, which guarded writes would otherwise each do again.
class RowWriter {
 public:
  RowWriter(const DeviceView& out, const Value<u64>& first) : out_(out), first_(first), memory_(out.pointer()) {
    if (memory_) { memory_ = *memory_ + first; }
  }

  void write(const Value<u32>& offset, const AnyValue& value) const {
    if (memory_) {
      (*memory_)[offset] = convert_all({value}, out_.element()).front();
    } else {
      out_.write(first_ + offset, value);
    }
  }

 private:
  const DeviceView& out_;
  Value<u64> first_;
  std::optional<AnyPointer> memory_;
};

}  // namespace ptxx::algorithms
