#include "runtime/conformance/forms.hpp"
#include "support/inputs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ptxx::conformance {
namespace {

bool is_float(const std::string& type) { return type.starts_with('f') || type.starts_with("bf"); }
bool is_pair(const std::string& type) { return type.ends_with("x2"); }
std::string element_of(const std::string& type) { return is_pair(type) ? type.substr(0, type.size() - 2) : type; }

u64 encode(const std::string& type, double value) {
  if (type == "f64") { return std::bit_cast<u64>(value); }
  if (type == "f32") { return std::bit_cast<u32>(static_cast<f32>(value)); }
  return type == "f16" ? f16{value}.bits : bf16{value}.bits;
}

double decode(const std::string& type, u64 bits) {
  if (type == "f64") { return std::bit_cast<f64>(bits); }
  if (type == "f32") { return std::bit_cast<f32>(static_cast<u32>(bits)); }
  return type == "f16" ? f32{f16::from_bits(static_cast<u16>(bits))} : f32{bf16::from_bits(static_cast<u16>(bits))};
}

std::vector<u64> boundaries_of(const std::string& type) {
  if (type == "count") {
    return {0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 0x80000000, 0xffffffff};
  }
  const u64 sign = u64{1} << (width_of(type) - 1);
  std::vector<u64> values{0, 1, 2, sign, sign - 1, sign + 1, sign / 2, 2 * sign - 1, 2 * sign - 2};
  if (!is_float(type)) {
    values.insert(values.end(), {3, 127, 128, 255, 256, 32767, 32768, 65535, 0x800000, 0x1000001, 0x7fffffff,
                                 0x80000000, 0xffffffff, 0x20000000000001, 0x8000008000000001});
    return values;
  }
  const u64 infinity = encode(type, HUGE_VAL);
  const u64 smallest_normal = infinity & (0 - infinity);
  std::vector<u64> magnitudes{
      infinity, infinity - 1, smallest_normal, smallest_normal - 1, encode(type, 1) - 1, encode(type, 1) + 1};
  for (const double value : {0.5, 1.0, 1.5, 2.5, 255.5, 65520.0, 0x1p31, 0x1p32, 0x1p63, 0x1p64}) {
    magnitudes.push_back(encode(type, value));
  }
  for (const u64 magnitude : magnitudes) { values.insert(values.end(), {magnitude, magnitude | sign}); }
  return values;
}

/// Half are any bits. The others are of moderate size, where results neither vanish nor overflow.
u64 random_operand(const std::string& type, Random& random) {
  if (type == "count") { return random.below(70); }
  if (random.below(2) == 0) { return random.bits(); }
  return is_float(type) ? encode(type, std::ldexp(random.between(-1.0, 1.0), random.between(-8, 16)))
                        : random.bits() >> random.below(64);
}

bool elements_agree(const Form& form, const std::string& type, u64 one, u64 other) {
  const double a = decode(type, one);
  const double b = decode(type, other);
  if (std::isnan(a) || std::isnan(b)) { return std::isnan(a) && std::isnan(b); }
  if (form.tolerance == 0 || std::isinf(a) || std::isinf(b)) { return a == b && std::signbit(a) == std::signbit(b); }
  return std::abs(a - b) <= form.tolerance * std::max(std::abs(a), form.scale);
}

}  // namespace

u32 width_of(const std::string& type) {
  const auto digits = type.find_first_of("1368");
  if (type == "pred") { return 1; }
  return digits == std::string::npos || is_pair(type) ? 32 : static_cast<u32>(std::stoul(type.substr(digits)));
}

std::vector<u64> operands_of(const std::string& type, std::size_t position) {
  const std::string element = element_of(type);
  const std::vector<u64> boundaries = boundaries_of(element);
  const std::size_t count = boundaries.size();
  Random random{position};
  std::vector<u64> values(cases);
  for (std::size_t index = 0; index < cases; ++index) {
    const std::size_t choice = position < 2 ? index / (position == 0 ? 1 : count) : random.bits();
    u64& value = values[index] = index < count * count ? boundaries[choice % count] : random_operand(element, random);
    if (is_pair(type)) { value = (value & 0xffff) | (random_operand(element, random) & 0xffff) << 16; }
    if (type == "lane") { value %= 32; }
    if (type == "angle") { value = encode("f32", random.between(-3.14, 3.14)); }
    // Whole warps must agree now and then, for the votes.
    if (type == "pred") { value = index % 128 < 64 ? random.below(2) : index / 32 % 2; }
  }
  return values;
}

bool agree(const Form& form, u64 one, u64 other) {
  if (one == other || !is_float(form.result)) { return one == other; }
  const std::string element = element_of(form.result);
  return elements_agree(form, element, one, other) &&
         (!is_pair(form.result) || elements_agree(form, element, one >> 16, other >> 16));
}

}  // namespace ptxx::conformance
