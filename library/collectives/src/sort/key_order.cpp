#include <ptxx/collectives/sort/key_order.hpp>
#include <ptxx/dsl.hpp>

#include <fmt/core.h>

namespace ptxx {

BitRange selected_bits(std::string_view call, Scalar key, const SortOptions& options) {
  const i64 width = i64{8} * size_of(key);
  const i64 begin = options.begin_bit.value;
  const i64 end = options.end_bit.value_or(width);
  if (begin < 0 || begin > end || end > width) {
    throw Error{ErrorKind::configuration,
                fmt::format("{}: begin_bit is {} and end_bit is {}; {} keys need 0 <= begin_bit <= end_bit <= {}", call,
                            begin, end, name_of(key), width)};
  }
  return {static_cast<u32>(begin), static_cast<u32>(end)};
}

KeyOrder::KeyOrder(Scalar key, bool descending, const Value<u32>& begin, const Value<u32>& end)
    : key_(key), descending_(descending), shift_(begin), mask_(~(code_of(~u64{0}) << (end - begin))) {}

AnyValue KeyOrder::encode(const AnyValue& key) const {
  const AnyValue bits = widened(key);
  const AnyValue sign = code_of(sign_bit());
  AnyValue code = is_signed(key_) ? AnyValue{bits ^ sign} : bits;
  if (is_float(key_) && is_faithful_) {
    const AnyValue extended =
        convert(bit_cast(key, integer_of_size(size_of(key_), true)), integer_of_size(size_of(code_type()), true));
    code = bits ^ ((convert(extended >> (8 * size_of(code_type()) - 1), code_type()) & code_of(all_ones())) | sign);
  } else if (is_float(key_)) {
    // The strict comparison sends -0.0 the way of +0.0.
    const AnyValue ordered = select(bits > sign, bits ^ code_of(all_ones()), bits | sign);
    code = select(is_nan(bits), code_of(all_ones()), ordered);
  }
  return mask_ ? AnyValue{directed(code) >> shift_ & *mask_} : directed(code);
}

AnyValue KeyOrder::decode(const AnyValue& code) const {
  if (mask_) { throw_trace_error("a code of some of a key's bits cannot be decoded; keep the key"); }
  const AnyValue ascending = directed(code);
  const AnyValue sign = code_of(sign_bit());
  if (is_float(key_)) { return convert(ascending ^ select(ascending >= sign, sign, code_of(all_ones())), bits_type()); }
  return convert(is_signed(key_) ? AnyValue{ascending ^ sign} : ascending, bits_type());
}

Value<bool> KeyOrder::any_shared(const AnyValue& lowest, const AnyValue& highest) const {
  if (mask_ || !is_float(key_)) { return mask_.has_value(); }
  const AnyValue zero = directed(code_of(sign_bit()));
  const AnyValue nan = directed(code_of(all_ones()));
  return (lowest <= zero && zero <= highest) || (descending_ ? lowest : highest) == nan;
}

Value<bool> KeyOrder::loses_bits(const Items& keys) const {
  if (mask_ || !is_float(key_)) { return mask_.has_value(); }
  if (key_ != Scalar::f32) {
    AnyValue loses = false;
    for (const AnyValue& key : keys) { loses = loses || widened(key) == code_of(sign_bit()) || is_nan(widened(key)); }
    return loses;
  }
  // As integers, -0.0 is the lowest of all and NaNs are the highest, and extremes take half an instruction a key.
  AnyValue lowest = 0;
  AnyValue highest = 0;
  AnyValue highest_bits = 0U;
  for (const AnyValue& key : keys) {
    lowest = min(lowest, bit_cast<i32>(key));
    highest = max(highest, bit_cast<i32>(key));
    highest_bits = max(highest_bits, widened(key));
  }
  return bit_cast<u32>(lowest) == code_of(sign_bit()) || is_nan(bit_cast<u32>(highest)) || is_nan(highest_bits);
}

KeyOrder KeyOrder::for_faithful_keys() const {
  KeyOrder faithful = *this;
  faithful.is_faithful_ = true;
  return faithful;
}

AnyValue KeyOrder::code_of(u64 bits) const { return convert(bits, code_type()); }

AnyValue KeyOrder::widened(const AnyValue& key) const { return convert(bit_cast(key, bits_type()), code_type()); }

AnyValue KeyOrder::directed(const AnyValue& code) const {
  return descending_ ? AnyValue{code ^ code_of(all_ones())} : code;
}

Value<bool> KeyOrder::is_nan(const AnyValue& bits) const {
  if (key_ == Scalar::f32) { return bit_cast<f32>(bits) != bit_cast<f32>(bits); }
  // Halves would need converting, and most GPUs compare f64 slowly.
  const u64 infinity = key_ == Scalar::f64 ? u64{0x7ff} << 52 : key_ == Scalar::f16 ? 0x7c00 : 0x7f80;
  return (bits & code_of(sign_bit() - 1)) > code_of(infinity);
}

}  // namespace ptxx
