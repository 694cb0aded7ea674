// The peer is a copy that moves as many bytes. The host's encoders give the expected results.
#include "bench/peers/instruments.hpp"
#include "bench/tuning_sweep.hpp"
#include "bench/wide.hpp"

#include <ptxx/algorithms/codecs/codecs.hpp>

#include "algorithms/codecs/reference.hpp"

namespace ptxx::bench {
namespace {

constexpr u64 gibibyte = u64{1} << 30;

struct Codec {
  std::string name;
  bool hex = false;
  bool decodes = false;
  std::size_t line = 0;
  std::string_view ending{};
};

// Text is a repeat of what the host makes of one stretch of whole lines.
Span<u8> repeated(Trial& trial, const std::vector<u8>& stretch, u64 repeats, u64 offset) {
  const Span<u8> once = trial.input(stretch);
  const Span<u8> all = trial.allocate<u8>(stretch.size() * repeats + offset).subspan(offset);
  for (u64 index = 0; index < repeats; ++index) {
    trial.stream().copy(once, all.subspan(index * once.size(), once.size()));
  }
  return all;
}

// How far past an aligned address each side begins.
struct Offsets {
  u64 in = 0;
  u64 out = 0;
};

Comparison recoding(Trial& trial, const Codec& codec, u64 n, Offsets offsets = {}) {
  constexpr u64 longest_stretch = u64{57} * 48 * 1021;
  const u64 repeats = (n + longest_stretch - 1) / longest_stretch;
  const std::vector<u8> stretch = trial.stream().download(trial.input<u8>(std::min(n, longest_stretch)));
  std::vector<char> encoded = codec.hex ? host_hex(stretch) : host_base64(stretch);
  if (codec.line != 0) { encoded = in_lines(encoded, codec.line, codec.ending); }
  const Span<u8> bytes = repeated(trial, stretch, repeats, offsets.in);
  const Span<u8> text = repeated(trial, {encoded.begin(), encoded.end()}, repeats, offsets.in);
  const Span<u8> expected = codec.decodes ? bytes : text;
  const Span<u8> out = trial.allocate<u8>(expected.size() + offsets.out).subspan(offsets.out);
  const Span<u64> count = trial.allocate<u64>(1);
  const u64 copied = (bytes.size() + text.size()) / 2;
  return {.bytes = 2 * copied,
          .ptxx =
              [=](Stream& stream) {
                if (codec.hex) {
                  codec.decodes ? hex_decode(stream, text, out) : hex_encode(stream, bytes, out);
                } else {
                  codec.decodes ? base64_decode(stream, text, out, count) : base64_encode(stream, bytes, out);
                }
              },
          .peer = peers::copy(trial.input<u8>(copied), trial.allocate<u8>(copied)),
          .reset = [=](Stream& stream) { stream.fill_bytes(out, 0); },
          .check = [=, stream = trial.stream().get()] { return !peers::first_difference(stream, out, expected); }};
}

Comparison with_target(const Codec& codec, Comparison comparison) {
  comparison.target = codec.line == 0 ? 0.9 : 0.5;
  return comparison;
}

void add_codec_row(const Codec& codec, u64 n, Offsets offsets = {}) {
  const std::string place =
      offsets.in + offsets.out == 0 ? "" : fmt::format("/offsets {} and {}", offsets.in, offsets.out);
  add_row(fmt::format("{}/{}{}", codec.name, size_name(n), place),
          [=](Trial& trial) { trial.compare(with_target(codec, recoding(trial, codec, n, offsets))); });
}

void add_wide_codec(const Codec& codec) {
  add_wide({.name = codec.name, .choices = {"input moved", "output moved", "both moved"}},
           [=](Trial& trial, const Draw& draw) {
             const Offsets offsets{draw.choice == 1 ? 0 : draw.offset, draw.choice == 0 ? 0 : draw.offset};
             return with_target(codec, recoding(trial, codec, draw.size, offsets));
           });
}

void add_codec_sweep(const Codec& codec) {
  const auto make = [=](Trial& trial) { return recoding(trial, codec, gibibyte); };
  if (codec.hex || !codec.decodes) {
    Named<CodecTuning> tunings;
    for (const u32 threads : {128U, 256U, 512U}) {
      for (const u32 rows : {1U, 2U, 4U}) tunings.push_back({fmt::format("{} x {}", threads, rows), {threads, rows}});
    }
    add_tuning_sweep(codec.name + "/2^30", make, tunings);
    return;
  }
  Named<Base64DecodeTuning> tunings;
  for (const auto& [threads, rows] : {std::pair{256U, 4U}, {512U, 3U}, {512U, 4U}, {1024U, 4U}}) {
    tunings.push_back({fmt::format("{} x {}", threads, rows), {threads, rows, 1024 / threads}});
  }
  add_tuning_sweep(codec.name + "/2^30", make, tunings);
}

const Rows codec_rows{[] {
  const std::array<Codec, 6> codecs{{{"hex_encode/u8", true, false},
                                     {"hex_decode/u8", true, true},
                                     {"base64_encode/u8", false, false},
                                     {"base64_decode/u8", false, true},
                                     {"base64_decode/u8/lines of 76 with CRLF", false, true, 76, "\r\n"},
                                     {"base64_decode/u8/lines of 64", false, true, 64, "\n"}}};
  for (const Codec& codec : codecs) {
    add_codec_row(codec, gibibyte);
    add_codec_row(codec, gibibyte, {1, 1});
    add_codec_row(codec, 100'000'000, {7, 2});
    add_codec_row(codec, 1'000'003);
    add_wide_codec(codec);
    add_codec_sweep(codec);
  }
}};

}  // namespace
}  // namespace ptxx::bench
