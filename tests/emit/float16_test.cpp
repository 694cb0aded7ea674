// The host's f16 and bf16, against a list of their values in order.
#include <ptxx/emit/scalars.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace ptxx {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr u32 sign_bit = 0x8000;

// Counts up from zero in steps that double with each binade. The last value stands where infinity does.
std::vector<double> values_in_order(double smallest, u32 binade_length, u32 infinity_bits) {
  std::vector<double> values{0};
  double step = smallest;
  for (u32 bits = 1; bits <= infinity_bits; ++bits) {
    values.push_back(values.back() + step);
    if (bits % binade_length == 0 && bits > binade_length) step *= 2;
  }
  return values;
}

template <class Half>
std::vector<u32> patterns_that_convert_wrongly(const std::vector<double>& values) {
  const auto rounds_to = [](double value, u32 bits) {
    return Half{value}.bits == bits && Half{-value}.bits == (bits | sign_bit);
  };
  const auto widened = [](u32 bits) { return static_cast<double>(Half::from_bits(static_cast<u16>(bits))); };
  std::vector<u32> wrong;
  for (u32 bits = 0; bits + 1 < values.size(); ++bits) {
    const double tie = (values[bits] + values[bits + 1]) / 2;
    const bool widens = widened(bits) == values[bits] && widened(bits | sign_bit) == -values[bits] &&
                        std::signbit(widened(bits | sign_bit));
    const bool narrows = rounds_to(values[bits], bits) && rounds_to(std::nextafter(tie, 0), bits) &&
                         rounds_to(tie, bits + bits % 2) && rounds_to(std::nextafter(tie, infinity), bits + 1);
    if (!widens || !narrows) wrong.push_back(bits);
  }
  return wrong;
}

template <class Half>
void check_extremes(u16 infinity_bits) {
  CHECK(Half{infinity}.bits == infinity_bits);
  CHECK(Half{-1e300}.bits == (infinity_bits | sign_bit));
  CHECK(Half{1e-310}.bits == 0);
  CHECK(static_cast<double>(Half::from_bits(infinity_bits)) == infinity);
  CHECK(Half{std::nan("")}.bits == 0x7FFF);
  CHECK(std::isnan(static_cast<float>(Half::from_bits(static_cast<u16>(infinity_bits + 1)))));
}

TEST_CASE("every f16 widens exactly, and doubles round to the nearest with ties to even") {
  CHECK(patterns_that_convert_wrongly<f16>(values_in_order(0x1p-24, 1024, 0x7C00)).empty());
  CHECK(f16{65504.0}.bits == 0x7BFF);
  check_extremes<f16>(0x7C00);
}

TEST_CASE("every bf16 widens exactly, and doubles round to the nearest with ties to even") {
  CHECK(patterns_that_convert_wrongly<bf16>(values_in_order(0x1p-133, 128, 0x7F80)).empty());
  CHECK(bf16{1.0}.bits == 0x3F80);
  check_extremes<bf16>(0x7F80);
}

}  // namespace
}  // namespace ptxx
