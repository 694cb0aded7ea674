// The words that instructions are made of, as enumerations.
#pragma once

#include <ptxx/emit/scalars.hpp>
#include <ptxx/emit/target.hpp>

#include <optional>
#include <string_view>

namespace ptxx::emit {

/// A PTX type, as in `add.s32` or `.reg .b64`.
enum class Type : u8 {
#define PTXX_TYPE(name, bits, kind, sm, version) name,
#include <ptxx/emit/vocabulary.def>
};

/// The first word of a statement.
enum class Opcode : u8 {
#define PTXX_OPCODE(name, spelling, sm, version) name,
#include <ptxx/emit/vocabulary.def>
  other,    ///< An instruction with a word that is not in the vocabulary. Its text is the whole mnemonic.
  label,    ///< Its text is the label's name.
  comment,  ///< Its text is one line of comment.
  /// Its text is a directive among the instructions, such as `.pragma "nounroll";`. The text of `.branchtargets` and
  /// `.calltargets` is that word alone, and the targets are operands.
  directive,
};

/// A dotted word after the opcode, other than a type.
enum class Modifier : u8 {
#define PTXX_MODIFIER(name, spelling, sm, version) name,
#include <ptxx/emit/vocabulary.def>
};

/// A predefined, read-only register.
enum class Special : u8 {
#define PTXX_SPECIAL(name, spelling, sm, version) name,
#include <ptxx/emit/vocabulary.def>
};

/// How a type's bits are read.
enum class TypeKind : u8 { predicate, bits, unsigned_integer, signed_integer, floating };

[[nodiscard]] TypeKind kind_of(Type type);
/// The width in bits; 1 for a predicate.
[[nodiscard]] u32 bits_of(Type type);

/// The lowest target and PTX version that have something.
struct Requirement {
  Target target{0, 0};
  PtxVersion version;
};

/// A word as PTX spells it, with no leading dot. `Word` is `Type`, `Opcode`, `Modifier` or `Special`.
template <class Word>
[[nodiscard]] std::string_view spelling(Word word);

/// The word that is spelled so, if any.
template <class Word>
[[nodiscard]] std::optional<Word> find_word(std::string_view spelling);

/// What one word needs.
template <class Word>
[[nodiscard]] Requirement requirement_of(Word word);

}  // namespace ptxx::emit
