// The order of every sort: keys compare as unsigned codes.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx {

/// The number of a bit, from an integer of any type.
struct BitIndex {
  i64 value = 0;

  template <std::integral Integer>
  constexpr BitIndex(Integer index) : value(static_cast<i64>(index)) {}
};

/// Which bits of the keys' order-preserving encoding a sort compares, and in which direction.
struct SortOptions {
  BitIndex begin_bit = 0;
  /// One past the last bit. The default is the key's width.
  std::optional<i64> end_bit{};
  bool descending = false;
};

/// The bits `[begin, end)`.
struct BitRange {
  u32 begin = 0;
  u32 end = 0;

  [[nodiscard]] constexpr u32 size() const { return end - begin; }
};

/// The bits that the options select. Throws a `configuration` error, naming `call`, unless the key has them.
BitRange selected_bits(std::string_view call, Scalar key, const SortOptions& options);

/// Turns keys into unsigned codes whose ascending order is the sort's. Signed integers have their sign bit flipped,
/// `-0.0` has the code of `+0.0`, and every NaN has all ones. Keys may be passed as any scalar of their size.
class KeyOrder {
 public:
  /// By whole keys.
  explicit KeyOrder(Scalar key, bool descending = false) : key_(key), descending_(descending) {}
  /// By the bits `[begin, end)` of the encoding, which become the code's lowest.
  KeyOrder(Scalar key, bool descending, const Value<u32>& begin, const Value<u32>& end);

  /// The unsigned integer that has the keys' size.
  [[nodiscard]] Scalar bits_type() const { return integer_of_size(size_of(key_)); }
  /// `u32`, or `u64` for keys of eight bytes.
  [[nodiscard]] Scalar code_type() const { return size_of(key_) == sizeof(u64) ? Scalar::u64 : Scalar::u32; }

  [[nodiscard]] AnyValue encode(const AnyValue& key) const;
  /// The bits of the key that has this code, for an order by whole keys. Zeros give `+0.0`, and NaNs one NaN.
  [[nodiscard]] AnyValue decode(const AnyValue& code) const;

  /// False for an order by a range of bits.
  [[nodiscard]] bool is_by_whole_keys() const { return !mask_; }
  /// Whether keys of different bits can have one code.
  [[nodiscard]] bool has_shared_codes() const { return is_float(key_) || mask_.has_value(); }
  /// Whether that is so of any code from `lowest` to `highest`.
  [[nodiscard]] Value<bool> any_shared(const AnyValue& lowest, const AnyValue& highest) const;
  /// Whether `decode(encode(key))` may differ from any of these keys, as it does for `-0.0` and NaNs.
  [[nodiscard]] Value<bool> loses_bits(const Items& keys) const;
  /// The same order for keys that lose no bits, which encodes floats in fewer instructions.
  [[nodiscard]] KeyOrder for_faithful_keys() const;

 private:
  [[nodiscard]] AnyValue code_of(u64 bits) const;
  [[nodiscard]] AnyValue widened(const AnyValue& key) const;
  [[nodiscard]] AnyValue directed(const AnyValue& code) const;
  [[nodiscard]] Value<bool> is_nan(const AnyValue& bits) const;

  [[nodiscard]] u64 all_ones() const { return ~u64{0} >> (64 - 8 * size_of(key_)); }
  [[nodiscard]] u64 sign_bit() const { return all_ones() / 2 + 1; }

  Scalar key_;
  bool descending_;
  bool is_faithful_ = false;
  AnyValue shift_;
  std::optional<AnyValue> mask_;
};

}  // namespace ptxx
