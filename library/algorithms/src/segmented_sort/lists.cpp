#include "segmented_sort/lists.hpp"

namespace ptxx::algorithms {
namespace {

// Added to the home of a listed piece.
constexpr u32 sorted_flag = 4;

Value<u64> two_halves(const Value<u32>& low, const Value<u32>& high) { return convert<u64>(high) << 32 | low; }

}  // namespace

void Binding<WorkLists>::bind(Bound& bound, const ListMemory& memory) {
  const auto bind_array = [&](const auto& array) {
    bound.arguments.emplace_back(array);
    bound.arguments.emplace_back(u64{array.size()});
  };
  bound.arguments.emplace_back(memory.counters);
  for (const Span<u64>& list : memory.pieces) { bind_array(list); }
  bind_array(memory.long_pieces);
  bind_array(memory.chunk_owners);
  bound.arguments.emplace_back(memory.chunk_size);
  for (const u32 limit : memory.limits) { bound.arguments.emplace_back(limit); }
}

WorkLists::WorkLists(const ListMemory& memory)
    : counters_(Binding<Global<u64>>::declare(memory.counters)),
      pieces_(memory.pieces.begin(), memory.pieces.end()),
      long_pieces_(memory.long_pieces),
      chunk_owners_(memory.chunk_owners),
      chunk_size_(parameter(Scalar::u32)) {
  for (std::size_t size_class = 0; size_class < size_classes; ++size_class) {
    limits_.emplace_back(parameter(Scalar::u32));
  }
}

void WorkLists::clear_counters() const {
  for (const Value word : range(thread_index(), counter_words, block_size())) { counters_[word] = 0; }
}

Global<u64> WorkLists::counter(const Value<u32>& level, Counter which) const {
  return counters_ + (size_classes + static_cast<u32>(which)) + level * counters_per_level;
}

void WorkLists::add(const LongPiece& piece, const Value<u32>& level) const {
  if_ (piece.piece.count <= limits_.back()) {
    add_whole(piece.piece, false);
  } else {
    add_long(piece, level);
  }
}

void WorkLists::add_whole(const Piece& piece, bool is_sorted) const {
  const Value count = convert<u32>(piece.count);
  const Value details = two_halves(count, piece.home + (is_sorted ? sorted_flag : 0));
  for (std::size_t size_class = 0; size_class < size_classes; ++size_class) {
    if_ (count > (size_class == 0 ? AnyValue{0U} : limits_.at(size_class - 1)) && count <= limits_.at(size_class)) {
      const Array<u64>& list = pieces_[size_class];
      const Value word = atomic_add(counters_ + size_class, 1) * piece_words;
      if_ (word < list.size) { store(list.data + word, Items{piece.begin, details}); }
    }
  }
}

Value<u64> WorkLists::whole_count(std::size_t size_class) const {
  return min(counters_[size_class], pieces_[size_class].size / piece_words);
}

WorkLists::WholePiece WorkLists::whole_piece(std::size_t size_class, const Value<u64>& index) const {
  const Items words = load(pieces_[size_class].data + index * piece_words, piece_words);
  const Value where = convert<u32>(words[1] >> 32);
  return {{words[0], convert<u64>(convert<u32>(words[1])), where % sorted_flag}, where >= sorted_flag};
}

Value<bool> WorkLists::has_room(const Value<u64>& pieces, const Value<u64>& chunks) const {
  return pieces <= long_pieces_.size / (2 * long_piece_words) && chunks <= chunk_owners_.size / 2;
}

void WorkLists::add_long(const LongPiece& listed, const Value<u32>& level) const {
  const Piece& piece = listed.piece;
  const Value chunks = (piece.count - 1) / chunk_size_ + 1;
  const Value index = atomic_add(counter(level, Counter::pieces), 1);
  const Value first_chunk = atomic_add(counter(level, Counter::chunks), chunks);
  if_ (has_room(index + 1, first_chunk + chunks)) {
    const Value<u64> zero = 0U;
    store(long_pieces_.half(level) + index * long_piece_words,
          Items{~zero, zero, piece.begin, piece.count, listed.base, two_halves(piece.home, listed.shift), first_chunk,
                zero});
    const Global<u32> owners = chunk_owners_.half(level) + first_chunk;
    for (const Value chunk : range(0U, convert<u32>(chunks), 1, {.unroll = false})) {
      owners[chunk] = convert<u32>(index);
    }
  }
}

Value<bool> WorkLists::is_ready(const Value<u32>& level) const {
  const Value pieces = *counter(level, Counter::pieces);
  const Value fit = has_room(pieces, *counter(level, Counter::chunks));
  return pieces != 0 && fit;
}

WorkLists::Entry WorkLists::long_piece(const Value<u32>& level, const Value<u32>& index) const {
  const Global<u64> entry = long_pieces_.half(level) + index * u64{long_piece_words};
  const Items words = load(entry + 2, long_piece_words - 2);
  return {{{words[0], words[1], convert<u32>(words[3])}, words[2], convert<u32>(words[3] >> 32)},
          index,
          convert<u32>(words[4]),
          entry};
}

WorkLists::Entry WorkLists::owner_of(const Value<u32>& level, const Value<u32>& chunk) const {
  return long_piece(level, chunk_owners_.half(level)[chunk]);
}

}  // namespace ptxx::algorithms
