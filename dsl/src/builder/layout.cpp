#include <ptxx/dsl/types/layout.hpp>
#include <ptxx/emit/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <vector>

#include "builder/scalar_types.hpp"

namespace ptxx {
namespace {

constexpr auto scalar_names = std::to_array<std::string_view>(
    {"bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64"});

constexpr auto scalar_leaves = [] {
  std::array<Layout::Leaf, scalar_names.size()> all{};
  for (std::size_t index = 0; index < all.size(); ++index) {
    all.at(index) = {0, static_cast<Scalar>(index)};
  }
  return all;
}();

void check_leaf_count(u64 leaves) {
  if (leaves == 0 || leaves > Layout::max_leaves) {
    throw Error(ErrorKind::type, fmt::format("an aggregate has {} scalars, and must have 1 to {}; keep larger data in "
                                             "memory and pass a pointer",
                                             leaves, Layout::max_leaves));
  }
}

bool is_sound(u32 size, u32 alignment, std::span<const Layout::Member> members) {
  std::vector<Layout::Member> in_order{members.begin(), members.end()};
  std::ranges::sort(in_order, {}, &Layout::Member::offset);
  u64 end = 0;
  for (const Layout::Member& member : in_order) {
    if (member.offset < end || (member.offset | alignment) % member.layout.alignment() != 0) { return false; }
    end = u64{member.offset} + member.layout.size();
  }
  return std::has_single_bit(alignment) && size % alignment == 0 && end <= size;
}

Layout padded(std::span<const Layout> members) {
  std::vector<Layout::Member> placed;
  u32 size = 0;
  u32 alignment = 1;
  for (const Layout member : members) {
    placed.push_back({detail::aligned_up(size, member.alignment()), member});
    size = placed.back().offset + member.size();
    alignment = std::max(alignment, member.alignment());
  }
  return Layout::structure(detail::aligned_up(size, alignment), alignment, placed);
}

}  // namespace

std::string_view name_of(Scalar scalar) { return scalar_names.at(static_cast<std::size_t>(scalar)); }

// Scalars need no allocation and no lock.
constinit const std::array<Layout::Data, scalar_names.size()> Layout::scalars_ = [] {
  std::array<Data, scalar_names.size()> all{};
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Scalar scalar = scalar_leaves.at(index).scalar;
    all.at(index) = {size_of(scalar), size_of(scalar), {}, {&scalar_leaves.at(index), 1}, scalar_names.at(index), {},
                     scalar};
  }
  return all;
}();

Layout Layout::structure(u32 size, u32 alignment, std::span<const Member> members) {
  struct Interned {
    std::vector<Member> members;
    std::vector<Leaf> leaves;
    std::string name;
    Data data;
  };
  // Never destroyed, so that layouts stay valid in static destructors.
  static auto& interned = *new std::map<std::vector<u64>, Interned>;
  static std::mutex mutex;

  std::vector<u64> key{size, alignment};
  u64 leaves = 0;
  for (const Member& member : members) {
    leaves += member.layout.leaves().size();
    key.insert(key.end(), {member.offset, std::bit_cast<u64>(member.layout)});
  }
  check_leaf_count(leaves);
  if (!is_sound(size, alignment, members)) {
    throw Error(ErrorKind::type,
                "a struct's members must be aligned, apart and inside it; Layout::opaque can move any bytes");
  }

  const std::scoped_lock lock{mutex};
  const auto [entry, added] = interned.try_emplace(std::move(key));
  Interned& own = entry->second;
  if (added) {
    own.members.assign(members.begin(), members.end());
    for (const Member& member : members) {
      for (const Leaf& leaf : member.layout.leaves()) {
        own.leaves.push_back({member.offset + leaf.offset, leaf.scalar});
      }
      own.name += own.name.empty() ? "{" : ", ";
      own.name += member.layout.name();
    }
    own.name += '}';
    own.data = {size, alignment, own.members, own.leaves, own.name};
  }
  return Layout{&own.data};
}

Layout Layout::structure_or_opaque(u32 size, u32 alignment, std::span<const Member> members) {
  return is_sound(size, alignment, members) ? structure(size, alignment, members) : opaque(size, alignment);
}

Layout Layout::pair_of(Scalar half) {
  if (!is_half(half)) { throw Error(ErrorKind::type, fmt::format("a pair holds f16 or bf16, not {}", name_of(half))); }
  static const std::array word{Member{0, Scalar::u32}};
  static const std::array pairs{Data{4, 4, word, word[0].layout.leaves(), "f16x2", Scalar::f16},
                                Data{4, 4, word, word[0].layout.leaves(), "bf16x2", Scalar::bf16}};
  return Layout{&pairs.at(half == Scalar::f16 ? 0 : 1)};
}

// A primitive asks for the same few on every call, and finding one among all allocates and locks.
Layout Layout::tuple(std::span<const Layout> members) {
  constexpr u32 index_bits = 6;
  static constinit thread_local std::array<std::optional<Layout>, 1 << index_bits> recent{};
  u64 hash = 0;
  for (const Layout member : members) { hash = (hash + std::bit_cast<u64>(member)) * 0x9e3779b97f4a7c15; }
  std::optional<Layout>& known = recent.at(hash >> (64 - index_bits));
  if (!known || !std::ranges::equal(known->members(), members, {}, &Member::layout)) { known = padded(members); }
  return *known;
}

Layout Layout::array(Layout element, u32 count) {
  check_leaf_count(u64{count} * element.leaves().size());
  return tuple(std::vector<Layout>(count, element));
}

Layout Layout::opaque(u32 size, u32 alignment) {
  const Layout word = integer_of_size(std::clamp<u32>(std::bit_floor(alignment), 1, sizeof(u64)));
  if (size == word.size()) { return word; }
  return structure(size, alignment, array(word, size / word.size()).members());
}

void Layout::refuse_aggregate() const {
  throw Error(ErrorKind::type, fmt::format("{} is an aggregate, and a scalar is needed", name()));
}

}  // namespace ptxx
