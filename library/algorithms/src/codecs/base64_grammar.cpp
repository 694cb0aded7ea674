#include "codecs/base64_grammar.hpp"

#include "codecs/characters.hpp"

namespace ptxx::algorithms::base64 {

Value<u8> code_of(const Value<u32>& character, Base64Options options) {
  const Value value = base64_value(character, options);
  const Value<u8> unless_break = select(character == '=', padding, value);
  const Value breaks_line = character == '\n' || character == '\r';
  return select(breaks_line, line_break, unless_break);
}

Progress Progress::unpack(const Value<u64>& word) {
  return {word >> 8, convert<u32>(word) >> 6 & 3U, convert<u32>(word) & 63U};
}

Value<u64> Progress::pack() const { return digits << 8 | (min(strays, too_many_strays) << 6 | last_digit); }

Progress Progress::then(const Progress& later) const {
  return {digits + later.digits, strays + later.strays, select(later.digits != 0, later.last_digit, last_digit)};
}

Value<bool> Progress::allows(const Value<u32>& code) const {
  const Value in_group = convert<u32>(digits) % 4;
  const Value<u32> unused_bits = last_digit & select(in_group == 2, 15U, 3U);
  const Value may_pad = in_group >= 2 && in_group + strays < 4 && unused_bits == 0;
  return code == line_break || (code == padding && may_pad) || (code < skipped_bit && strays == 0);
}

void report_character(const Value<u32>& character, const Value<u64>& position, Base64Options options) {
  const auto report = [&](const std::string& cause) { data_error("base64_decode: " + cause, position); };
  if_ (character == '=') {
    report("encoding puts no padding here: it ends a last group of two or three digits whose unused bits are zero");
  } else if_ (base64_value(character, options) != not_a_digit) {
    report("the text goes on after its padding; decode joined texts one at a time");
  } else if_ (base64_value(character, {.url = !options.url}) != not_a_digit) {
    report(options.url ? "'+' and '/' are not in the URL alphabet; leave out {.url = true}"
                       : "'-' and '_' are only in the URL alphabet; pass {.url = true}, or leave out a PEM header");
  } else if_ (hints_at_other_encoding(character)) {
    data_error(other_encoding_message("base64_decode"), position);
  } else if_ (character <= ' ') {
    report("the text cannot have spaces, tabs or control characters; only line breaks are skipped");
  } else {
    report("this character is not a base64 digit");
  }
}

}  // namespace ptxx::algorithms::base64
