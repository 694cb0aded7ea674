// What the codecs share inside their kernels.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx::algorithms {

// The characters that a thread moves in one access.
inline constexpr u32 text_run = max_access_bytes;
inline constexpr u32 words_in_run = text_run / 4;
inline constexpr u32 byte_values = 256;
// The number that an element of any one-byte type holds.
inline Value<u32> byte_number(const AnyValue& element) { return convert<u32>(bit_cast(element, Scalar::u8)); }

// A byte function's first results, in shared memory. Looking one up is cheaper than computing it, and text has so few
// different characters that a warp's lookups never meet in a bank. The whole block calls it.
template <class Function>
Shared<u8> tabulate(u32 entries, const Function& function) {
  const Shared<u8> table = shared<u8>(entries);
  for (const Value entry : range(thread_index(), entries, block_size(), {.unroll = false})) {
    table[entry] = function(entry);
  }
  sync_block();
  return table;
}

// Whether a character that is no digit suggests UTF-16 or a byte-order mark.
inline Value<bool> hints_at_other_encoding(const Value<u32>& character) { return character == 0 || character > 127; }

inline std::string other_encoding_message(const std::string& call) {
  return call + ": this byte is not ASCII text; if the file has a byte-order mark or is UTF-16, save it as plain ASCII";
}

}  // namespace ptxx::algorithms
