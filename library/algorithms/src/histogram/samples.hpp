// The samples of a histogram, as keys: the numbers of their bins among those of all channels.
#pragma once

#include <ptxx/algorithms/histogram/histogram.hpp>

#include "base/plan.hpp"

namespace ptxx::algorithms {

// A view, and a layout that fits it.
struct Samples {
  View view;
  ImageLayout image;

  // Fills in the layout's defaults, and throws unless the view holds whole pixels and rows.
  Samples(const Plan& plan, View samples, const ImageLayout& layout);

  [[nodiscard]] bool is_plain() const { return image.channels == 1 && image.row_pitch == 0; }
  // How many samples each counted channel has, at most.
  [[nodiscard]] u64 pixels() const;
  // A tile whose runs never cross from one row of the image to the next.
  [[nodiscard]] Tile tile(u32 rows) const;
};

// How one channel's samples become bins.
struct BinMap {
  AnyValue bins;
  // Gives `bins` for a sample that has none.
  std::function<AnyValue(const AnyValue&)> bin_of;
  bool skips_none = false;
};

class DeviceSamples {
 public:
  explicit DeviceSamples(const Samples& samples);

  [[nodiscard]] const DeviceView& view() const { return view_; }
  // The key of a sample that does not count. All others are below it.
  [[nodiscard]] AnyValue key_count(const BinMap& map) const { return map.bins * counted_channels_; }

  // The keys of a tile, loaded as by `DeviceView::load`. Items past the count do not count.
  [[nodiscard]] Items keys(const BinMap& map, const Value<u64>& first, Tile tile, const Value<u32>& count) const;
  // Visits each sample's key once, as `for_each_item` does.
  void for_each_key(const BinMap& map, Tile tile, const Value<u32>& block, const Value<u32>& blocks,
                    const std::function<void(const AnyValue&)>& visit) const;

 private:
  DeviceView view_;
  u32 channels_;
  u32 counted_channels_;
  bool padded_;
  // Both in samples. Without padding, each pixel is a row.
  Value<u32> row_length_;
  Value<u32> row_pitch_;
};

template <>
struct Binding<DeviceSamples> {
  using Host = Samples;

  static void bind(Bound& bound, const Samples& samples);
  static DeviceSamples declare(const Samples& samples) { return DeviceSamples{samples}; }
};

}  // namespace ptxx::algorithms
