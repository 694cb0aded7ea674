// Copies of a tensor's boxes, row by row.
#include "transfers/transfer.hpp"

#include <ptxx/emit/tensor_description.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

constexpr u64 box_alignment = 128;
/// What the copy engine repeats to make a NaN of any width.
constexpr u16 nan_pattern = 0x7ff7;

/// The box that one lane names.
class TensorBox {
 public:
  TensorBox(const Context& context, u32 lane) : context_(context), lane_(lane) {
    const Place map =
        locate(context, lane, {Space::generic, context.source(0, lane), tensor_map_bytes, tensor_map_alignment, false});
    std::memcpy(static_cast<void*>(&tensor_), map.data(), sizeof(tensor_));
    if (tensor_.mark != emit::TensorDescription::valid_mark) {
      refuse("names something that is no tensor map of this simulator");
    }
    if (tensor_.rank != context.step->access.count) {
      refuse(fmt::format("gives {} coordinates for {} dimensions", context.step->access.count, tensor_.rank));
    }
    for (u32 axis = 0; axis < tensor_.rank; ++axis) { start_[axis] = static_cast<i32>(word(axis)); }
    if (static_cast<u64>(start_[0]) * tensor_.strides[0] % bulk_unit != 0) {
      report(context, lane, "misaligned access",
             fmt::format("starts a box at element {} of a row, which is no multiple of 16 bytes,", start_[0]));
    }
  }

  [[nodiscard]] u64 word(u32 index) const {
    return static_cast<u32>(context_.source(1 + index / 2, lane_) >> index % 2 * 32);
  }

  void load(u64 to, u64 barrier) const {
    const Transfer transfer{context_, lane_, Transfer::Completion::barrier};
    for_each_piece(to, false, [&](Place tile, Place row, u64 inside) {
      if (inside != 0) { transfer.move(tile, row, inside); }
      transfer.fill({tile.region, tile.offset + inside}, bulk_unit - inside, tensor_.fills_with_nan ? nan_pattern : 0);
    });
    transfer.complete(barrier, tensor_.box_bytes());
  }

  void store(u64 from, std::optional<u32> reduction) const {
    if (std::ranges::min(start_) < 0) { refuse("stores a box that starts at a negative coordinate"); }
    Transfer transfer{context_, lane_, Transfer::Completion::bulk_group};
    if (reduction) {
      const Combine combine = combine_for(*reduction, tensor_.element);
      if (combine == nullptr || tensor_.element == emit::Type::u16) { refuse("reduces elements that it cannot"); }
      transfer.reduce_by(combine, static_cast<u32>(tensor_.strides[0]));
    }
    for_each_piece(from, true, [&](Place tile, Place row, u64 inside) {
      if (inside % bulk_unit != 0) { refuse("stores 16 bytes at a time, and so past the end of the tensor's row,"); }
      if (inside != 0) { transfer.move(row, tile, inside); }
    });
    transfer.leave_in_group();
  }

 private:
  [[noreturn]] void refuse(std::string_view action) const { report(context_, lane_, "invalid copy", action); }

  /// The address of the tensor's row that a row of the box lies in, if any.
  [[nodiscard]] std::optional<u64> row_address(u64 row) const {
    u64 address = tensor_.address;
    for (u32 axis = 1; axis < tensor_.rank; row /= tensor_.copied(axis++)) {
      const u64 at = static_cast<u64>(start_[axis]) + row % tensor_.copied(axis) * tensor_.steps[axis];
      if (at >= tensor_.size[axis]) { return std::nullopt; }
      address += at * tensor_.strides[axis];
    }
    return address;
  }

  /// Calls `visit(in shared memory, in the tensor, bytes inside the tensor)` for each 16-byte piece of the box.
  void for_each_piece(u64 address, bool stores, auto visit) const {
    const u64 row_bytes = tensor_.box[0] * tensor_.strides[0];
    const u64 tensor_row_bytes = tensor_.size[0] * tensor_.strides[0];
    const Place tile = locate(context_, lane_, {Space::shared, address, tensor_.box_bytes(), box_alignment, !stores});
    for (u64 row = 0; row < tensor_.box_bytes() / row_bytes; ++row) {
      const std::optional<u64> base = row_address(row);
      u64 moved = 0;
      for (u64 column = 0; column < row_bytes; column += bulk_unit) {
        const u64 at = static_cast<u64>(start_[0]) * tensor_.strides[0] + column;
        const u64 inside = base && at < tensor_row_bytes ? std::min<u64>(bulk_unit, tensor_row_bytes - at) : 0;
        const u64 offset = swizzled_address(address + row * row_bytes + column, tensor_.swizzle) - address;
        visit(Place{tile.region, tile.offset + offset},
              inside == 0 ? Place{} : locate(context_, lane_, {Space::global, *base + at, inside, bulk_unit, stores}),
              inside);
        moved += inside;
      }
      if (moved != 0) { count_bulk_traffic(context_, moved); }
    }
  }

  const Context& context_;
  u32 lane_;
  emit::TensorDescription tensor_;
  std::array<i64, max_tensor_rank> start_{};
};

}  // namespace

void copy_tensor(Context& context) {
  require_defined_sources(context);
  const auto form = static_cast<BulkForm>(context.step->variant);
  for (const u32 lane : EachLane{context.lanes}) {
    const TensorBox box{context, lane};
    const u64 tile = box.word(TensorWords::tile);
    const u64 extra = box.word(TensorWords::extra);
    if (form == BulkForm::store || form == BulkForm::reduce) {
      box.store(tile, form == BulkForm::reduce ? std::optional{static_cast<u32>(extra)} : std::nullopt);
    } else if (form != BulkForm::prefetch) {
      for_each_receiver(context, lane, form == BulkForm::multicast ? std::optional{extra} : std::nullopt, tile,
                        box.word(TensorWords::barrier), [&](u64 to, u64 barrier) { box.load(to, barrier); });
    }
  }
}

}  // namespace ptxx::simulator
