#include <ptxx/algorithms/codecs/codecs.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>

#include "reference.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

// Tiles of 512 and 2048 characters.
constexpr Base64DecodeTuning base64_wave{.threads = 32, .rows = 1};
constexpr Base64DecodeTuning base64_pipeline{.threads = 64, .rows = 2, .wave_tiles_per_multiprocessor = 0};

// The output has room to spare, which must stay as it was.
void check_decodes(const Stream& stream, const std::vector<char>& text, std::vector<u8> expected,
                   std::size_t offset = 0, Base64Options options = {}) {
  const Margined in{stream, text, offset * 3 % 16};
  const Margined<u8> out{stream, base64_decoded_capacity(text.size()), offset};
  CHECK(base64_decode(stream, in.span(), out.span(), options) == expected.size());
  expected.resize(out.span().size(), Margined<u8>::untouched(1).front());
  CHECK(first_difference(out.download(), expected) == -1);
}

void check_base64(const Stream& stream, const std::vector<u8>& values, const std::vector<char>& expected,
                  std::size_t offset = 0, Base64Options options = {}) {
  CAPTURE(values.size(), offset);
  const Margined bytes{stream, values, offset};
  const Margined<char> text{stream, base64_encoded_size(values.size()), offset * 5 % 16};
  base64_encode(stream, bytes.span(), text.span(), options);
  CHECK(first_difference(text.download(), expected) == -1);
  check_decodes(stream, expected, values, offset, options);
}

std::vector<u8> as_bytes(std::string_view text) { return {text.begin(), text.end()}; }

void decode_text(const Stream& stream, std::string_view text, Base64Options options = {}, std::size_t offset = 0) {
  const Margined in{stream, characters(text), offset};
  const Margined<u8> out{stream, base64_decoded_capacity(text.size())};
  base64_decode(stream, in.span(), out.span(), options);
}

TEST_CASE("base64 gives the vectors of RFC 4648") {
  const Stream stream{test_device()};
  constexpr std::array texts{"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
  for (std::size_t n = 0; n < texts.size(); ++n) {
    check_base64(stream, as_bytes(std::string_view{"foobar"}.substr(0, n)), characters(texts.at(n)));
  }
  check_base64(stream, {0xfb, 0xff}, characters("+/8="));
  check_base64(stream, {0xfb, 0xff}, characters("-_8="), 0, {.url = true});
}

TEST_CASE("base64 is right at every short length and offset") {
  const Stream stream{test_device()};
  const WithTuning encoding{CodecTuning{.threads = 32, .rows = 1}};
  const WithTuning decoding{base64_wave};
  for (std::size_t n = 0; n <= 100; ++n) {
    const std::vector<u8> values = random_vector<u8>(n, n);
    for (std::size_t offset = 0; offset < 16; ++offset) { check_base64(stream, values, host_base64(values), offset); }
  }
}

TEST_CASE("base64 is right across tiles, in both alphabets") {
  const Stream stream{test_device()};
  const bool url = GENERATE(false, true);
  const WithTuning encoding{url ? CodecTuning{.threads = 32, .rows = 1} : CodecTuning{}};
  const WithTuning decoding{url ? base64_pipeline : Base64DecodeTuning{}};
  for (const std::size_t n : awkward_sizes(40'000)) {
    const std::vector<u8> values = random_vector<u8>(n, n);
    check_base64(stream, values, host_base64(values, url ? base64_url_digits : base64_digits), n % 3, {.url = url});
  }
}

TEST_CASE("decoding skips line breaks wherever they are") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(base64_wave, base64_pipeline, Base64DecodeTuning{})};
  const std::string long_break(4100, '\n');
  const std::vector<std::pair<std::size_t, std::string_view>> layouts{
      {76, "\n"}, {76, "\r\n"}, {64, "\n"}, {64, "\r"}, {1, "\r\n"}, {5001, "\n"}, {100'000, "\n"}, {3333, long_break}};
  for (const auto& [width, ending] : layouts) {
    for (const std::size_t n : {1U, 57U, 383U, 10'000U, 15'002U}) {
      CAPTURE(width, ending.size(), n);
      const std::vector<u8> values = random_vector<u8>(n, n);
      check_decodes(stream, in_lines(host_base64(values), width, ending), values, n % 16);
    }
  }
  check_decodes(stream, characters(long_break), {});
  check_decodes(stream, in_lines(characters("\nZm9vYg=="), 1, long_break), as_bytes("foob"));
}

TEST_CASE("tiles of digits alone decode wherever they begin in a group and in memory") {
  const Stream stream{test_device()};
  const WithTuning tuning{base64_pipeline};
  const std::vector<u8> values = random_vector<u8>(5000, 1);
  for (const std::size_t offset : {0U, 1U, 2U, 3U, 13U, 16U, 70U, 127U}) {
    std::vector<char> text = host_base64(values);
    for (int breaks = 0; breaks < 4; ++breaks) {
      CAPTURE(offset, breaks);
      check_decodes(stream, text, values, offset);
      text.insert(text.begin(), '\n');
    }
  }
}

TEST_CASE("a text of megabytes decodes in the usual tiles") {
  const Stream stream{test_device()};
  const u64 size = u64{stream.device().properties().multiprocessors} * 60'000 + 1;
  const std::vector<u8> values = random_vector<u8>(size, 1);
  const std::vector<char> text = host_base64(values);
  check_decodes(stream, text, values);
  check_decodes(stream, in_lines(text, 76, "\r\n"), values);
  CHECK_THROWS_MATCHES(decode_text(stream, std::string(size, '=')), Error, is_error(ErrorKind::data).at(0));
}

TEST_CASE("text that encoding cannot produce is a data error that names its cause") {
  const Stream stream{test_device()};
  struct Case {
    std::string_view text;
    u64 position;
    std::string_view cause;
  };
  for (const Case& bad : {Case{"Zh==", 2, "unused bits"},
                          {"Zm=g", 2, "no padding here"},
                          {"Zg=g", 3, "after its padding"},
                          {"Zg==Zg==", 4, "after its padding"},
                          {"Zg===", 4, "no padding here"},
                          {"Zm9v=", 4, "no padding here"},
                          {"Zg=", 3, "cut short"},
                          {"Zm8\n", 4, "lacks its '=' padding"},
                          {"Zm9v \nZg==", 4, "spaces"},
                          {"Zm9v_w==", 4, "{.url = true}"},
                          {"-----BEGIN KEY-----\nZg==", 0, "PEM header"},
                          {"\xef\xbb\xbfZg==", 0, "byte-order mark"},
                          {{"Z\0g\0=\0=\0", 8}, 1, "UTF-16"},
                          {"\"Zg==\"", 0, "not a base64 digit"}}) {
    CAPTURE(bad.text);
    CHECK_THROWS_MATCHES(decode_text(stream, bad.text), Error, is_error(ErrorKind::data, bad.cause).at(bad.position));
  }
  CHECK_THROWS_MATCHES(decode_text(stream, "Zm9/", {.url = true}), Error,
                       is_error(ErrorKind::data, "not in the URL alphabet").at(3));
}

// Whether the text, without its line breaks, is what its own bytes encode to.
bool is_canonical(std::string text) {
  std::erase(text, '\n');
  std::vector<u8> bytes;
  u32 bits = 0;
  for (std::size_t index = 0; index < text.size() && text[index] != '='; ++index) {
    bits = bits << 6 | static_cast<u32>(base64_digits.find(text[index]) % 64);
    if (index % 4 != 0) { bytes.push_back(static_cast<u8>(bits >> (6 - index % 4 * 2))); }
  }
  return host_base64(bytes) == characters(text);
}

// The first character after which no ending makes the text valid, or else the text's length.
std::size_t first_hopeless(const std::string& text) {
  for (std::size_t position = 0; position < text.size(); ++position) {
    const auto completes = [&](const char* ending) { return is_canonical(text.substr(0, position + 1) + ending); };
    if (std::ranges::none_of(std::array{"", "=", "A", "AA", "AAA"}, completes)) { return position; }
  }
  return text.size();
}

TEST_CASE("random endings are judged as on the host, across the boundary of two tiles") {
  const Stream stream{test_device()};
  const WithTuning tuning{base64_wave};
  Random random{1};
  for (int round = 0; round < 400; ++round) {
    std::string ending(random.below(8), ' ');
    for (char& character : ending) { character = std::string_view{"AQEh====\n\n*"}[random.below(11)]; }
    const std::string start = std::string(504, 'x') + std::string(random.below(9), '\n');
    CAPTURE(ending, start.size());
    if (is_canonical(ending)) {
      CHECK_NOTHROW(decode_text(stream, start + ending));
    } else {
      CHECK_THROWS_MATCHES(decode_text(stream, start + ending), Error,
                           is_error(ErrorKind::data).at(start.size() + first_hopeless(ending)));
    }
  }
}

TEST_CASE("errors are found in any tile") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(base64_wave, base64_pipeline)};
  for (const std::size_t position : {0U, 10U, 11U, 2047U, 2048U, 9000U}) {
    std::string text(10'240, 'A');
    text[position] = text.back() = '*';
    for (const std::size_t offset : {0U, 5U}) {
      CHECK_THROWS_MATCHES(decode_text(stream, text, {}, offset), Error, is_error(ErrorKind::data).at(position));
    }
  }
  const std::string joined = std::string(2047, 'A') + "=" + std::string(2048, '\n') + std::string(4096, 'A');
  CHECK_THROWS_MATCHES(decode_text(stream, joined), Error, is_error(ErrorKind::data, "after its padding").at(4096));
}

TEST_CASE("the output needs only room for the bytes, and is never overrun") {
  const Stream stream{test_device()};
  const WithTuning tuning{base64_wave};
  const std::vector<u8> values = random_vector<u8>(2000, 1);
  const Buffer<char> text = stream.upload(host_base64(values));
  for (const std::size_t room : {0U, 770U, 1999U}) {
    const Margined<u8> out{stream, room};
    CHECK_THROWS_MATCHES(base64_decode(stream, text, out.span()), Error, is_error(ErrorKind::data, "do not fit"));
    CHECK(first_difference(out.download(), {values.data(), values.data() + room}) == -1);
  }
  CHECK(base64_decode(stream, text, stream.allocate<u8>(2000)) == 2000);
  CHECK_THROWS_MATCHES(base64_encode(stream, text.subspan(0, 4), stream.allocate<u8>(6)), Error,
                       is_error(ErrorKind::length, "base64_encode", "an output of 8, not 6"));
}

TEST_CASE("decoding and encoding chain through a count on the device, in a graph") {
  const Stream stream{test_device()};
  const Buffer<char> text = stream.allocate<char>(8);
  const Buffer<u8> bytes = stream.allocate<u8>(6);
  const Buffer<u64> count = stream.allocate<u64>(1);
  const Buffer<char> again = stream.allocate<char>(8);
  const auto without_spaces = mapped(text, [](Value<char> x) { return select(x == ' ', '\n', x); });
  const Graph graph = stream.capture([&] {
    base64_decode(stream, without_spaces, bytes, count);
    base64_encode(stream, first(bytes, count), again);
  });
  for (const auto& [given, expected] :
       {std::pair{"Zm9vYmE=", "Zm9vYmE="}, {" Z g= = ", "Zg==YmE="}, {"        ", "Zg==YmE="}}) {
    stream.upload(characters(given), text);
    stream.launch(graph);
    CHECK(stream.download(again) == characters(expected));
  }
}

}  // namespace
}  // namespace ptxx
