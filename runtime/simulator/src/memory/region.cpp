#include "memory/region.hpp"

#include <ptxx/emit/error.hpp>

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

/// Fresh memory holds junk, so that code which counts on zeros goes wrong even with the checks off. Only the start of a
/// large region is filled, which leaves the rest unmapped until it is used.
constexpr int junk_byte = 0xcd;
constexpr u64 max_junk_bytes = u64{16} << 20;

}  // namespace

Region::Region(Space its_space, u64 its_address, u64 bytes, bool checked, std::string its_name)
    : space(its_space),
      address(its_address),
      size(bytes),
      data(static_cast<std::byte*>(std::calloc(std::max<u64>(bytes, 1), checked ? 2 : 1))),  // NOLINT(*-no-malloc)
      name(std::move(its_name)),
      storage_(data) {
  if (data == nullptr) {
    throw Error(ErrorKind::out_of_memory, "the simulator cannot get " + std::to_string(bytes) + " bytes from the host");
  }
  if (checked) { states = reinterpret_cast<ByteState*>(data + size); }
  std::memset(data, junk_byte, std::min(size, max_junk_bytes));
}

Region::Region(std::span<std::byte> host)
    : space(Space::global), address(reinterpret_cast<u64>(host.data())), size(host.size()), data(host.data()) {}

void Region::forget() {
  std::memset(data, junk_byte, size);
  mark(0, size, ByteState::untouched);
}

void Region::mark(u64 offset, u64 bytes, ByteState state) const {
  if (states != nullptr) { std::memset(states + offset, static_cast<int>(state), bytes); }
}

void Region::write(u64 offset, std::span<const std::byte> from) const {
  if (!from.empty()) { std::memmove(data + offset, from.data(), from.size()); }
  mark(offset, from.size(), ByteState::defined);
}

void Region::fill(u64 offset, u64 bytes, u8 value) const {
  std::memset(data + offset, value, bytes);
  mark(offset, bytes, ByteState::defined);
}

void Region::copy_from(const Region& source, u64 from, u64 to, u64 bytes) {
  std::memmove(data + to, source.data + from, bytes);
  if (source.states == nullptr) {
    mark(to, bytes, ByteState::defined);
  } else if (states != nullptr) {
    std::memmove(states + to, source.states + from, bytes);
    if (poisoner.empty()) { poisoner = source.poisoner; }
  }
}

}  // namespace ptxx::simulator
