// Which bin a sample falls into.
#pragma once

#include <ptxx/algorithms/histogram/histogram.hpp>

#include "base/plan.hpp"

namespace ptxx::algorithms {

// Even bins over integers. A sample counts if it is at most `span` above `first`. Its bin is then `distance` times
// `whole.high_low`, a fixed-point number with two words of fraction, where `distance = sample - first + offset`.
struct EvenIntegers {
  u64 first;
  u64 span;
  u64 offset;
  u64 whole;
  u64 high;
  u64 low;
};

// Even bins over reals: `(sample - lower) * prescale * scale`. The first factor is a power of two that keeps the
// difference from overflowing.
struct EvenReals {
  f64 lower;
  f64 upper;
  f64 prescale;
  f64 scale;
};

// With none of the options, the sample is the bin.
struct Binning {
  // For each channel.
  u64 bins = 0;
  // The unsigned type that numbers the bins of all channels.
  Layout key = Scalar::u32;
  // The unsigned type in which `integers` computes.
  Layout word = Scalar::u32;
  std::optional<EvenIntegers> integers;
  std::optional<EvenReals> reals;
  std::optional<View> edges;

  // Throws unless the bounds are finite and in order. False if no sample of this type can lie between them.
  [[nodiscard]] bool make_even(const Plan& plan, Scalar sample, BinBound lower, BinBound upper);
};

class DeviceBinning {
 public:
  explicit DeviceBinning(const Binning& binning);

  [[nodiscard]] const AnyValue& bins() const { return bins_; }
  // The sample's bin, or `bins()` if it has none.
  [[nodiscard]] AnyValue bin_of(const AnyValue& sample) const;
  // Reports edges that are out of order. The whole grid calls it.
  void check() const;

 private:
  [[nodiscard]] AnyValue even_integer_bin(const AnyValue& sample) const;
  [[nodiscard]] AnyValue even_real_bin(const AnyValue& sample) const;
  [[nodiscard]] AnyValue searched_bin(const AnyValue& sample) const;

  Layout word_;
  u32 search_steps_;
  AnyValue bins_;
  std::optional<AnyValue> integers_;
  std::optional<AnyValue> reals_;
  std::optional<DeviceView> edges_;
};

template <>
struct Binding<DeviceBinning> {
  using Host = Binning;

  static void bind(Bound& bound, const Binning& binning);
  static DeviceBinning declare(const Binning& binning) { return DeviceBinning{binning}; }
};

}  // namespace ptxx::algorithms
