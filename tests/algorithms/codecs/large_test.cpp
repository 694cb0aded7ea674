#include <ptxx/algorithms/codecs/codecs.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>

#include "reference.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

TEST_CASE("the codecs pass 2^32 bytes", "[.alone]") {
  if (test_device().is_simulator() || test_device().free_memory() < u64{16} << 30) SKIP("needs a GPU with 16 GiB free");
  const Stream stream{test_device()};
  // The last stretch starts with a whole group of base64, and its own last group is padded.
  constexpr u64 stretch = 100'001;
  constexpr u64 size = (u64{1} << 32) - 1 + stretch;
  const auto source =
      mapped(counting<u64>(size), [](Value<u64> index) { return convert<u8>(index * 0x9e3779b97f4a7c15 >> 56); });
  const Buffer<u8> bytes = stream.allocate<u8>(size);
  const Buffer<char> room = stream.allocate<char>(2 * size);
  const auto differences = [&] {
    return reduce(stream, mapped(zip(source, bytes), [](Value<std::tuple<u8, u8>> row) {
                    return convert<u32>(get<0>(row) != get<1>(row));
                  }));
  };
  const auto end_of = [&](auto span, u64 count) { return stream.download(span.subspan(span.size() - count)); };
  const auto spoil = [&](Span<char> text) { stream.upload(characters("!"), text.subspan(text.size() - 9, 1)); };

  hex_encode(stream, source, room);
  hex_decode(stream, room, bytes);
  CHECK(differences() == 0);
  const std::vector<u8> last = end_of(bytes.span(), stretch);
  CHECK(first_difference(end_of(room.span(), 2 * stretch), host_hex(last)) == -1);

  const Span<char> text = room.subspan(0, base64_encoded_size(size));
  base64_encode(stream, bytes, text);
  CHECK(first_difference(end_of(text, base64_encoded_size(stretch)), host_base64(last)) == -1);
  stream.fill_bytes(bytes, 0);
  CHECK(base64_decode(stream, text, bytes) == size);
  CHECK(differences() == 0);

  spoil(text);
  CHECK_THROWS_MATCHES(base64_decode(stream, text, bytes), Error, is_error(ErrorKind::data).at(text.size() - 9));
  hex_encode(stream, bytes, room);
  spoil(room);
  hex_decode(stream, room, bytes);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(room.size() - 9));
}

}  // namespace
}  // namespace ptxx
