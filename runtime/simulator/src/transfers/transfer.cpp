#include "transfers/transfer.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

Record asynchronous_record(const Context& context, Channel channel, bool writes) {
  Record record = record_of(context, writes);
  record.channel = channel;
  record.async_proxy = channel != Channel::copy;
  return record;
}

/// Checks a range in the widest aligned pieces that it has.
void check_range(const Context& context, u32 lane, const Record& record, Place place, u64 bytes) {
  while (context.checked() && bytes > 0) {
    const u64 room = u64{1} << std::countr_zero(place.generic_address() | max_cell_bytes);
    const auto piece = static_cast<u32>(std::bit_floor(std::min(bytes, room)));
    check_races(context, lane, record, place, piece);
    place.offset += piece;
    bytes -= piece;
  }
}

/// A bulk store is how values leave the block, so what it finds uninitialised counts as stored.
void poison_undefined_units(const Context& context, u32 lane, Place place, u64 bytes) {
  for (u64 end = place.offset + bytes; place.region->states != nullptr && place.offset < end;
       place.offset += bulk_unit) {
    const std::span states{place.region->states + place.offset, std::min<u64>(bulk_unit, end - place.offset)};
    if (std::ranges::count(states, ByteState::untouched) == std::ssize(states)) {
      poison(context, lane, place, states.size());
    }
    if (const auto found = std::ranges::find(states, ByteState::poisoned); found != states.end()) {
      poison(context, lane, {place.region, place.offset + static_cast<u64>(found - states.begin())}, 1);
    }
  }
}

bool is_defined(Place place, u32 bytes) {
  return place.region->states == nullptr ||
         std::count(place.region->states + place.offset, place.region->states + place.offset + bytes,
                    ByteState::defined) == bytes;
}

}  // namespace

Transfer::Transfer(const Context& context, u32 lane, Completion completion)
    : context_(context),
      lane_(lane),
      reading_(
          asynchronous_record(context, completion == Completion::group ? Channel::copy : Channel::bulk_read, false)),
      writing_(
          asynchronous_record(context, completion == Completion::group ? Channel::copy : Channel::bulk_write, true)) {
  if (completion == Completion::barrier) {
    reading_.channel = writing_.channel = Channel::ticket;
    reading_.time = writing_.time = ++context.launch.order.tickets;
  }
}

void Transfer::reduce_by(Combine combine, u32 element_bytes) {
  combine_ = combine;
  element_bytes_ = element_bytes;
  writing_.strong = true;
}

void Transfer::move(Place to, Place from, u64 bytes) const {
  check_range(context_, lane_, reading_, from, bytes);
  check_range(context_, lane_, writing_, to, bytes);
  if (combine_ != nullptr) { return reduce(to, from, bytes); }
  to.region->copy_from(*from.region, from.offset, to.offset, bytes);
  if (to.region->space == Space::global) { poison_undefined_units(context_, lane_, to, bytes); }
}

void Transfer::reduce(Place to, Place from, u64 bytes) const {
  for (const u64 end = to.offset + bytes; to.offset < end; to.offset += element_bytes_, from.offset += element_bytes_) {
    u64 old = 0;
    u64 operand = 0;
    std::memcpy(&old, to.data(), element_bytes_);
    std::memcpy(&operand, from.data(), element_bytes_);
    const u64 result = combine_(old, operand, to.region->space);
    std::memcpy(to.data(), &result, element_bytes_);
    if (!is_defined(to, element_bytes_) || !is_defined(from, element_bytes_)) {
      poison(context_, lane_, to, element_bytes_);
    }
  }
}

void Transfer::fill(Place to, u64 bytes, u16 pattern) const {
  check_range(context_, lane_, writing_, to, bytes);
  to.region->fill(to.offset, bytes, 0);
  for (u64 at = 0; pattern != 0 && at < bytes; at += sizeof(pattern)) {
    std::memcpy(to.data() + at, &pattern, sizeof(pattern));
  }
}

void Transfer::complete(u64 barrier, u64 bytes) const { complete_bytes(context_, lane_, barrier, bytes, reading_); }

void Transfer::leave_in_group() const {
  Record read = reading_;
  read.thread += lane_;
  context_.warp.groups[lane_].bulk_read = read;
  context_.warp.has_groups = context_.checked();
}

void check_matrix_read(const Context& context, Place place, u64 bytes) {
  check_range(context, first_lane(context.lanes), asynchronous_record(context, Channel::matrix, false), place, bytes);
}

void require_defined_sources(const Context& context) {
  for (const Slot slot : context.step->sources) { require_defined(context, slot, "as an address or size"); }
}

void count_bulk_traffic(const Context& context, u64 bytes) {
  Counts& counts = context.launch.counts[context.step->site];
  ++counts.global_requests;
  counts.global_sectors += (bytes + 31) / 32;
}

}  // namespace ptxx::simulator
