#include "histogram/binning.hpp"

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {
namespace {

constexpr u32 bank_bits = 5;

// Enough for the shortened strides below to add up to the number of bins.
u32 search_steps(const Binning& binning) {
  if (!binning.edges) { return 0; }
  return static_cast<u32>(std::bit_width(binning.bins < warp_size ? binning.bins : binning.bins + warp_size - 1));
}

// Strides of exact powers of two would put the edges that a warp compares with into one bank. So the first few fall
// short by 16, 8, 4, 2 and 1, which the later ones can still make up.
u64 search_stride(u32 step, u32 steps) {
  const u32 last_shortened = std::max(steps, 2 * bank_bits) - bank_bits;
  return (u64{1} << step) - (step >= last_shortened ? u64{1} << (step - last_shortened) : 0);
}

template <class T>
std::optional<HostValue> host_value_of(const std::optional<T>& value) {
  return value ? std::optional{HostValue::of(*value)} : std::nullopt;
}

// `a <= b` by their values, whatever their types. Only a 64-bit integer that meets a float is rounded.
Value<bool> is_at_most(const AnyValue& a, const AnyValue& b) {
  const Scalar first = a.layout().scalar();
  const Scalar second = b.layout().scalar();
  if (is_float(first) || is_float(second)) {
    const auto fits_f32 = [](Scalar scalar) { return scalar == Scalar::f32 || size_of(scalar) <= sizeof(u16); };
    const Layout common = fits_f32(first) && fits_f32(second) ? Scalar::f32 : Scalar::f64;
    return convert(a, common) <= convert(b, common);
  }
  if (is_signed(first) == is_signed(second)) { return a <= b; }
  const Value magnitudes_agree = convert<u64>(a) <= convert<u64>(b);
  if (is_signed(first)) { return a < 0 || magnitudes_agree; }
  return b >= 0 && magnitudes_agree;
}

}  // namespace

void Binding<DeviceBinning>::bind(Bound& bound, const Binning& binning) {
  bound.fix(binning.key);
  bound.fix(binning.word);
  bound.text.add(search_steps(binning));
  bound.arguments.emplace_back(binning.bins);
  Binding<std::optional<AnyValue>>::bind(bound, host_value_of(binning.integers));
  Binding<std::optional<AnyValue>>::bind(bound, host_value_of(binning.reals));
  Binding<std::optional<DeviceView>>::bind(bound, binning.edges);
}

DeviceBinning::DeviceBinning(const Binning& binning)
    : word_(binning.word),
      search_steps_(search_steps(binning)),
      bins_(convert(parameter(Scalar::u64), binning.key)),
      integers_(Binding<std::optional<AnyValue>>::declare(host_value_of(binning.integers))),
      reals_(Binding<std::optional<AnyValue>>::declare(host_value_of(binning.reals))),
      edges_(binning.edges) {}

AnyValue DeviceBinning::bin_of(const AnyValue& sample) const {
  if (integers_) { return even_integer_bin(sample); }
  if (reals_) { return even_real_bin(sample); }
  if (edges_) { return searched_bin(sample); }
  // A negative sample becomes a number above every bin: with 32-bit keys there are at most 2^31 of them.
  const Layout wide = sample.layout().size() == sizeof(u64) ? Scalar::u64 : bins_.layout();
  return convert(min(convert(sample, wide), bins_), bins_.layout());
}

AnyValue DeviceBinning::even_integer_bin(const AnyValue& sample) const {
  const Value<EvenIntegers> even = *integers_;
  const auto word = [&](u64 EvenIntegers::* member) -> AnyValue { return convert(even[member], word_); };
  const AnyValue above_first = convert(sample, word_) - word(&EvenIntegers::first);
  const AnyValue distance = above_first + word(&EvenIntegers::offset);
  const AnyValue from_low = mul_hi(distance, word(&EvenIntegers::low));
  const AnyValue carry = convert(distance * word(&EvenIntegers::high) + from_low < from_low, word_);
  const AnyValue bin = convert(
      distance * word(&EvenIntegers::whole) + mul_hi(distance, word(&EvenIntegers::high)) + carry, bins_.layout());
  const Value<bool> inside = above_first <= word(&EvenIntegers::span);
  return select(inside, bin, bins_);
}

AnyValue DeviceBinning::even_real_bin(const AnyValue& sample) const {
  const Value<EvenReals> even = *reals_;
  const Value real = convert<f64>(sample);
  const Value prescale = even[&EvenReals::prescale];
  const Value distance = fma(real, prescale, -even[&EvenReals::lower] * prescale);
  const AnyValue bin = min(convert(distance * even[&EvenReals::scale], bins_.layout()), bins_ - 1);
  const Value inside = real >= even[&EvenReals::lower] && real < even[&EvenReals::upper];
  return select(inside, bin, bins_);
}

// Finds the last edge that is at most the sample. Edges that are out of order give some bin, and nothing worse.
AnyValue DeviceBinning::searched_bin(const AnyValue& sample) const {
  const Layout key = bins_.layout();
  const AnyValue last = convert(max(edges_->size(), 1) - 1, key);
  AnyValue found = zero_of(key);
  for (u32 step = search_steps_; step-- > 0;) {
    const AnyValue later = min(found + convert(search_stride(step, search_steps_), key), last);
    const Value reached = is_at_most(edges_->read(later), sample);
    found = select(reached, later, found);
  }
  const Value above_lowest = is_at_most(edges_->read(0), sample);
  const Value inside = above_lowest && found < last;
  return select(inside, found, bins_);
}

void DeviceBinning::check() const {
  if (!edges_) { return; }
  for (const Value position : grid_stride(edges_->size(), {.unroll = false})) {
    const AnyValue before = edges_->read(max(position, 1) - 1);
    const Value ordered = is_at_most(before, edges_->read(position));
    if_ (!ordered) { data_error("histogram_range: an edge is NaN, or below the one before it", position); }
  }
}

}  // namespace ptxx::algorithms
