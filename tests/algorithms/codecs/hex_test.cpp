#include <ptxx/algorithms/codecs/codecs.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <cctype>

#include "reference.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

void check_hex(const Stream& stream, std::size_t n, std::size_t offset) {
  CAPTURE(n, offset);
  const std::vector<u8> values = random_vector<u8>(n, n);
  const Margined bytes{stream, values, offset};
  const Margined<char> text{stream, 2 * n, offset * 3 % 16};
  const Margined<u8> decoded{stream, n, offset * 5 % 16};
  hex_encode(stream, bytes.span(), text.span());
  hex_decode(stream, text.span(), decoded.span());
  CHECK(first_difference(text.download(), host_hex(values)) == -1);
  CHECK(first_difference(decoded.download(), values) == -1);
}

TEST_CASE("hex writes lower case and reads either") {
  const Stream stream{test_device()};
  const Buffer<char> text = stream.allocate<char>(12);
  hex_encode(stream, stream.upload(characters("foobar")), text);
  CHECK(stream.download(text) == characters("666f6f626172"));
  const Buffer<std::byte> bytes = stream.allocate<std::byte>(2);
  hex_decode(stream, stream.upload(characters("4a4B")), bytes);
  CHECK(stream.download(bytes) == std::vector{std::byte{0x4a}, std::byte{0x4b}});
}

TEST_CASE("hex is right at every short length and offset") {
  const Stream stream{test_device()};
  const WithTuning tuning{CodecTuning{.threads = 32, .rows = 1}};
  for (std::size_t n = 0; n <= 100; ++n) {
    for (std::size_t offset = 0; offset < 16; ++offset) { check_hex(stream, n, offset); }
  }
}

TEST_CASE("hex is right across tiles") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(CodecTuning{.threads = 32, .rows = 1}, CodecTuning{})};
  for (const std::size_t n : awkward_sizes()) { check_hex(stream, n, n % 3); }
}

TEST_CASE("the first character that is no hex digit is a data error") {
  const Stream stream{test_device()};
  const Buffer<u8> bytes = stream.allocate<u8>(5000);
  const auto decode_with = [&](char bad, std::size_t position) {
    std::vector<char> text(10'000, 'a');
    text.back() = 'x';
    text[position] = bad;
    hex_decode(stream, stream.upload(text), bytes);
    stream.check();
  };
  CHECK_THROWS_MATCHES(decode_with('g', 0), Error, is_error(ErrorKind::data, "hex_decode", "not a hex digit").at(0));
  CHECK_THROWS_MATCHES(decode_with(':', 4095), Error, is_error(ErrorKind::data, "not a hex digit").at(4095));
  CHECK_THROWS_MATCHES(decode_with('@', 4096), Error, is_error(ErrorKind::data, "not a hex digit").at(4096));
  CHECK_THROWS_MATCHES(decode_with(' ', 9998), Error, is_error(ErrorKind::data, "spaces").at(9998));
  CHECK_THROWS_MATCHES(decode_with('\xe1', 77), Error, is_error(ErrorKind::data, "not ASCII").at(77));
  CHECK_THROWS_MATCHES(decode_with('G', 9999), Error, is_error(ErrorKind::data).at(9999));
}

TEST_CASE("hex takes lazy views") {
  const Stream stream{test_device()};
  const Buffer<char> text = stream.upload(characters("........"));
  const Buffer<u64> three = stream.upload(std::vector<u64>{3});
  hex_encode(stream, first(mapped(counting<i32>(4), [](Value<i32> x) { return convert<i8>(-x); }), three), text);
  CHECK(stream.download(text) == characters("00fffe.."));
  hex_encode(stream,
             mapped(stream.upload(characters("aG\xe1"
                                             "7")),
                    [](Value<char> c) { return hex_value(c) != not_a_digit; }),
             text);
  CHECK(stream.download(text) == characters("01000001"));
  hex_decode(stream, first(text, three), stream.allocate<u8>(4));
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "odd length").at(2));
}

TEST_CASE("hex refuses wrong lengths and overlaps at once") {
  const Stream stream{test_device()};
  const Buffer<u8> data = stream.zeros<u8>(12);
  CHECK_THROWS_MATCHES(hex_decode(stream, data.subspan(0, 5), data.subspan(10)), Error,
                       is_error(ErrorKind::length, "hex_decode", "5 characters", "odd"));
  CHECK_THROWS_MATCHES(hex_encode(stream, data.subspan(0, 4), data.subspan(5)), Error,
                       is_error(ErrorKind::length, "hex_encode", "an output of 8, not 7"));
  CHECK_THROWS_MATCHES(hex_decode(stream, data, data.subspan(0, 6)), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
}

TEST_CASE("the byte functions work in a user's kernel, for every byte") {
  const auto all = kernel("all_digits", [](Global<std::array<u8, 6>> out) {
    const Value x = thread_index();
    out[x] = {hex_digit(x),    hex_value(x),
              base64_digit(x), base64_digit(x, {.url = true}),
              base64_value(x), base64_value(x, {.url = true})};
  });
  const Stream stream{test_device()};
  const auto out = stream.allocate<std::array<u8, 6>>(256);
  stream.launch(all, {.grid = 1, .block = 256}, out);
  constexpr std::string_view hex = "0123456789abcdef";
  std::vector<std::array<u8, 6>> expected;
  for (u8 x = 0; expected.size() < 256; ++x) {
    const auto byte = [](auto value) { return static_cast<u8>(value); };
    const auto character = static_cast<char>(x);
    expected.push_back({byte(hex[x % 16]), byte(hex.find(static_cast<char>(std::tolower(x)))),
                        byte(base64_digits[x % 64]), byte(base64_url_digits[x % 64]),
                        byte(base64_digits.find(character)), byte(base64_url_digits.find(character))});
  }
  CHECK(first_difference(stream.download(out), expected) == -1);
}

}  // namespace
}  // namespace ptxx
