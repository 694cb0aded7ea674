#include <ptxx/emit/vocabulary.hpp>

#include <span>
#include <unordered_map>

namespace ptxx::emit {
namespace {

struct WordFacts {
  std::string_view spelling;
  int sm;
  int version;
};

struct TypeFacts {
  u32 bits;
  TypeKind kind;
};

// NOLINTBEGIN(*-avoid-c-arrays): the table sets their lengths
constexpr TypeFacts type_facts[] = {
#define PTXX_TYPE(name, bits, kind, sm, version) {bits, TypeKind::kind},
#include <ptxx/emit/vocabulary.def>
};
constexpr WordFacts type_words[] = {
#define PTXX_TYPE(name, bits, kind, sm, version) {#name, sm, version},
#include <ptxx/emit/vocabulary.def>
};
constexpr WordFacts opcode_words[] = {
#define PTXX_OPCODE(name, spelling, sm, version) {spelling, sm, version},
#include <ptxx/emit/vocabulary.def>
};
constexpr WordFacts modifier_words[] = {
#define PTXX_MODIFIER(name, spelling, sm, version) {spelling, sm, version},
#include <ptxx/emit/vocabulary.def>
};
constexpr WordFacts special_words[] = {
#define PTXX_SPECIAL(name, spelling, sm, version) {spelling, sm, version},
#include <ptxx/emit/vocabulary.def>
};
// NOLINTEND(*-avoid-c-arrays)

constexpr std::span<const WordFacts> table_of(Type /*tag*/) { return type_words; }
constexpr std::span<const WordFacts> table_of(Opcode /*tag*/) { return opcode_words; }
constexpr std::span<const WordFacts> table_of(Modifier /*tag*/) { return modifier_words; }
constexpr std::span<const WordFacts> table_of(Special /*tag*/) { return special_words; }

// The opcodes that stand for a text come after the table's end.
template <class Word>
WordFacts facts_of(Word word) {
  const auto index = static_cast<std::size_t>(word);
  return index < table_of(word).size() ? table_of(word)[index] : WordFacts{};
}

}  // namespace

TypeKind kind_of(Type type) { return type_facts[static_cast<std::size_t>(type)].kind; }

u32 bits_of(Type type) { return type_facts[static_cast<std::size_t>(type)].bits; }

template <class Word>
std::string_view spelling(Word word) {
  return facts_of(word).spelling;
}

template <class Word>
std::optional<Word> find_word(std::string_view spelling) {
  static const auto by_spelling = [] {
    std::unordered_map<std::string_view, Word> words;
    for (const WordFacts& facts : table_of(Word{})) { words.emplace(facts.spelling, static_cast<Word>(words.size())); }
    return words;
  }();
  const auto found = by_spelling.find(spelling);
  return found == by_spelling.end() ? std::nullopt : std::optional{found->second};
}

template <class Word>
Requirement requirement_of(Word word) {
  const WordFacts facts = facts_of(word);
  return {Target{facts.sm / 10, facts.sm % 10}, PtxVersion{facts.version / 10, facts.version % 10}};
}

#define PTXX_INSTANTIATE_WORD(Word)                         \
  template std::string_view spelling(Word);                 \
  template std::optional<Word> find_word(std::string_view); \
  template Requirement requirement_of(Word)
PTXX_INSTANTIATE_WORD(Type);
PTXX_INSTANTIATE_WORD(Opcode);
PTXX_INSTANTIATE_WORD(Modifier);
PTXX_INSTANTIATE_WORD(Special);

}  // namespace ptxx::emit
