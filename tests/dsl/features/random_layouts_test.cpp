// Structs of any layout travel as words. Whichever way they go, each scalar must keep its bytes.
#include "dsl/results.hpp"
#include "support/inputs.hpp"

#include <algorithm>

namespace ptxx {
namespace {

// It may be nested, and more aligned than its members need.
Layout random_layout(Random& random, u32 depth) {
  if (depth == 0 || random.below(3) == 0) { return static_cast<Scalar>(random.below(13)); }
  if (random.below(3) == 0) {
    const Layout element = random_layout(random, depth - 1);
    return Layout::array(element, random.between(1U, 4U));
  }
  std::vector<Layout> members;
  for (u64 count = 1 + random.below(4); count > 0; --count) { members.push_back(random_layout(random, depth - 1)); }
  const Layout natural = Layout::tuple(members);
  const u32 alignment = natural.alignment() << random.below(3);
  return Layout::structure((natural.size() + alignment - 1) / alignment * alignment, alignment, natural.members());
}

AnyValue loaded_by_members(const AnyPointer& from) {
  if (from.element().is_scalar()) { return *from; }
  Items members;
  while (members.size() < from.element().members().size()) {
    members.push_back(loaded_by_members(from.member(members.size())));
  }
  return aggregate_of(from.element(), members);
}

void store_by_members(const AnyPointer& to, const AnyValue& value) {
  if (value.layout().is_scalar()) { *to = value; }
  for (std::size_t index = 0; const AnyValue& member : members_of(value)) {
    store_by_members(to.member(index++), member);
  }
}

constexpr u32 copied_elements = 8;

// Copies the first element to all the others, each in another way.
void copy_in_every_way(const AnyPointer& p) {
  const Layout layout = p.element();
  const AnyValue whole = *p;
  const AnyValue assembled = loaded_by_members(p);
  store_by_members(p + 1, whole);
  p[2] = assembled;
  p[3] = shuffle(assembled, 0);
  store_by_members(p + 4, bit_cast(AnyVar{bit_cast(whole, Layout::array(Scalar::u8, layout.size()))}, layout));
  store_by_members(p + 5, load(p, 4).back());
  store(p + 6, {whole, assembled});
}

std::vector<u8> scalars_bytes(Layout layout, const u8* element) {
  std::vector<u8> bytes;
  for (const Layout::Leaf leaf : layout.leaves()) {
    std::copy_n(element + leaf.offset, size_of(leaf.scalar), std::back_inserter(bytes));
  }
  return bytes;
}

TEST_CASE("random structs keep their bytes through loads, stores, shuffles and casts") {
  for (u64 seed = 0; seed < 60; ++seed) {
    Random random{seed};
    const Layout layout = random_layout(random, 2);
    std::vector<u8> bytes = random_vector<u8>(std::size_t{copied_elements} * layout.size(), seed);
    for (const Layout::Leaf leaf : layout.leaves()) {
      if (leaf.scalar == Scalar::boolean) { bytes[leaf.offset] %= 2; }
    }
    const std::vector<u8> found = after(bytes, [&](Global<u8> p) { copy_in_every_way(p.as(layout)); });
    std::vector<std::vector<u8>> copies;
    while (copies.size() < copied_elements) {
      copies.push_back(scalars_bytes(layout, &found[copies.size() * layout.size()]));
    }
    CAPTURE(seed, layout.name());
    CHECK(copies == std::vector(copied_elements, scalars_bytes(layout, bytes.data())));
  }
}

}  // namespace
}  // namespace ptxx
