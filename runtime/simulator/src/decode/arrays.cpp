// Where variables lie. Arrays are far apart, so that an access beyond one does not land in the next.
#include "decode/builder.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/scoped_arrays.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ptxx::simulator {
namespace {

/// As on a GPU. It also keeps every array within its stride.
constexpr u64 max_array_bytes = u64{1} << array_stride_bits;

u64 shared_alignment(const emit::Variable& variable) { return std::max<u64>(variable.alignment_in_bytes(), 16); }

/// No more aligned than it asks to be, up to the most that an instruction needs.
u64 barely_aligned_below(u64 end, u64 bytes, u64 alignment) {
  const u64 start = (end - std::min(end, bytes)) / alignment * alignment;
  return alignment < most_shared_alignment && start % (2 * alignment) == 0 && start != 0 ? start - alignment : start;
}

u64 add_shared_array(Kernel& kernel, SharedArray array, u64 packed) {
  array.address = array_address(kernel.shared_arrays.size()) + packed;
  return kernel.shared_arrays.emplace_back(std::move(array)).address;
}

}  // namespace

void lay_out_dynamic_shared(Kernel& kernel) {
  u64 alignment = 16;
  for (const auto* variables : {&kernel.module->variables, &kernel.function->variables}) {
    for (const emit::Variable& variable : *variables) {
      const bool is_dynamic = variable.space == emit::Space::shared && variable.count == 0U;
      if (is_dynamic && std::ranges::count(kernel.function->names, variable.name) != 0) {
        alignment = std::max(alignment, shared_alignment(variable));
      }
    }
  }
  const u64 start = alignment % most_shared_alignment;
  add_shared_array(kernel, {}, start);
  for (const emit::SharedPart& part : kernel.function->needs.shared_parts) {
    add_shared_array(kernel, {fmt::format("dynamic+{}", part.offset), part.bytes}, start + part.offset);
  }
}

void Builder::lay_out_variables() {
  const auto place = [&](const emit::Variable& variable, Space space, u64& end, u64 alignment) {
    const u64 bytes = variable.size_in_bytes();
    if (bytes >= max_array_bytes) {
      throw Error(ErrorKind::compile,
                  fmt::format("'{}' in '{}' has {} bytes, but a variable outside global memory must be under 512 KiB",
                              variable.name, function_.name, bytes));
    }
    const u64 offset = round_up(end, std::max<u64>(alignment, 1));
    end = offset + std::max<u64>(bytes, 1);
    variables_[variable.name] = {space, offset, bytes};
    return Parameter{offset, bytes};
  };
  u64 parameter_bytes = 0;
  for (const emit::Variable& result : function_.results) {
    place(result, Space::local, frame_bytes_, argument_alignment);
  }
  for (const emit::Variable& parameter : function_.parameters) {
    if (function_.is_kernel) {
      kernel_.parameters.push_back(place(parameter, Space::parameter, parameter_bytes, parameter.alignment_in_bytes()));
    } else {
      place(parameter, Space::local, frame_bytes_, argument_alignment);
    }
  }
  frame_bytes_ = round_up(frame_bytes_, argument_alignment);
  for (const emit::Variable& variable : function_.variables) {
    if (variable.space == emit::Space::shared) {
      variables_[variable.name] = place_shared(variable);
    } else if (variable.space == emit::Space::local || variable.space == emit::Space::param) {
      const auto [offset, bytes] = place(variable, Space::local, frame_bytes_, variable.alignment_in_bytes());
      // Only the kernel's frame is at a known place.
      if (variable.space == emit::Space::local && function_.is_kernel &&
          kernel_.local_arrays.size() < max_local_arrays) {
        variables_[variable.name].address += local_array_address(kernel_.local_arrays.size());
        kernel_.local_arrays.push_back({variable.name, offset, bytes});
      }
    }
  }
  frame_bytes_ = round_up(frame_bytes_, argument_alignment);
}

Named Builder::place_shared(const emit::Variable& variable) {
  if (variable.count == 0U) { return {Space::shared, kernel_.shared_arrays.front().address}; }
  const auto [entry, is_new] = linkage_.shared_addresses.try_emplace(&variable);
  if (is_new) {
    const u64 bytes = variable.size_in_bytes();
    linkage_.packed_end = barely_aligned_below(linkage_.packed_end, bytes, shared_alignment(variable));
    entry->second = add_shared_array(kernel_, {variable.name, bytes}, linkage_.packed_end);
    kernel_.static_shared_bytes += bytes;
  }
  return {Space::shared, entry->second};
}

u64 Builder::shared_address(u64 variable, u64 offset) {
  std::vector<SharedArray>& arrays = kernel_.shared_arrays;
  u64 address = variable + offset;
  for (std::size_t array = 1; const emit::SharedPart& part : kernel_.function->needs.shared_parts) {
    if (variable == arrays.front().address && offset - part.offset < part.bytes) {
      address = arrays[array].address + offset - part.offset;
    }
    ++array;
  }
  const u64 bytes = std::exchange(scoped_bytes_, 0);
  const u64 pool = nearest_array(address);
  if (bytes == 0 || pool >= arrays.size() || arrays.size() >= max_arrays_in_cluster) { return address; }
  const u64 start = address - arrays[pool].address;
  if (start > arrays[pool].bytes || bytes > arrays[pool].bytes - start) { return address; }
  const auto same = std::ranges::find_if(arrays, [&](const SharedArray& other) {
    return other.pool == pool && other.start == start && other.bytes == bytes;
  });
  if (same != arrays.end()) { return same->address; }
  return add_shared_array(kernel_, {.bytes = bytes, .pool = pool, .start = start}, address % packed_shared_bytes);
}

void Builder::note_comment(std::string_view text) { scoped_bytes_ = emit::scoped_array_bytes(text); }

}  // namespace ptxx::simulator
