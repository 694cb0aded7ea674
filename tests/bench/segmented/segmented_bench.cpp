#include "bench/wide.hpp"
#include "comparisons.hpp"

namespace ptxx::bench {
namespace {

constexpr u32 large = 1 << 26;

template <class T>
void add_sum_row(SegmentShape shape, u32 n, Form form = Form::offsets, double target = 0) {
  add_row(row_name<T>("segmented_reduce", shape, n, form), [=](Trial& trial) {
    Comparison comparison = sums<T>(trial, shape, n, form);
    comparison.target = target;
    trial.compare(comparison);
  });
}

void add_scan_row(SegmentShape shape, u32 n, Form form = Form::offsets) {
  add_row(row_name<u32>("segmented_scan", shape, n, form),
          [=](Trial& trial) { trial.compare(scans(trial, shape, n, form)); });
}

using MakeSegmented = std::function<Comparison(Trial&, SegmentShape, u32 n, u64 offset)>;

void add_wide_segments(const std::string& name, Form form, const MakeSegmented& make) {
  using Kind = SegmentShape::Kind;
  std::vector<SegmentShape> shapes;
  for (const u32 length : {3U, 20U, 100U, 777U, 5000U, 40'000U, 1'500'000U}) {
    shapes.push_back({Kind::fixed, length});
    if (form != Form::uniform) { shapes.push_back({Kind::up_to, 2 * length}); }
  }
  if (form != Form::uniform) { shapes.push_back({Kind::pareto, 1 << 22}); }
  WideCase description{.name = name, .largest = 200'000'000};
  for (const SegmentShape shape : shapes) { description.choices.push_back(name_of(shape)); }
  add_wide(description, [=](Trial& trial, const Draw& draw) {
    SegmentShape shape = shapes[draw.choice];
    auto n = static_cast<u32>(draw.size);
    // CUB's uniform segments are all whole.
    if (form == Form::uniform) {
      shape.length = std::min(shape.length, n);
      n -= n % shape.length;
    }
    return make(trial, shape, n, draw.offset);
  });
}

template <class T, class Call = decltype(plain_sums)>
void add_wide_sums(std::string_view variety, Form form, const Call& call = {}) {
  add_wide_segments(fmt::format("segmented_reduce/{}/{}", name_of(scalar_of<T>), variety), form,
                    [=](Trial& trial, SegmentShape shape, u32 n, u64 offset) {
                      return sums<T>(trial, shape, n, form, offset, call);
                    });
}

void add_wide_cases() {
  for (const auto& [name, each] :
       {std::pair{"offsets", Form::offsets}, {"ranges", Form::ranges}, {"uniform", Form::uniform}}) {
    add_wide_sums<u32>(name, each);
    add_wide_sums<f32>(name, each);
    add_wide_segments(fmt::format("segmented_scan/u32/{}", name), each,
                      [form = each](Trial& trial, SegmentShape shape, u32 n, u64 offset) {
                        return scans(trial, shape, n, form, offset);
                      });
  }
  add_wide_sums<u64>("offsets", Form::offsets);
  add_wide_sums<u32>("lambda", Form::offsets,
                     [](Stream& stream, Span<u32> in, const Segments& segments, Span<u32> out) {
                       segmented_reduce(stream, in, segments, out, [](Value<u32> a, Value<u32> b) { return a + b; }, 0);
                     });
  add_wide_sums<f32>("view", Form::offsets, [](Stream& stream, Span<f32> in, const Segments& segments, Span<f32> out) {
    segmented_reduce(stream, mapped(in, [](Value<f32> x) { return x; }), segments, out);
  });
}

const Rows segmented_rows{[] {
  constexpr std::array targets{45.0, 16.0, 4.5, 1.3, 1.0, 1.0, 9.0, 15.0};
  const auto& shapes = peers::segment_shapes;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    add_sum_row<u32>(shapes.at(index), large, Form::offsets, targets.at(index));
    add_scan_row(shapes.at(index), large);
  }
  for (const SegmentShape shape : {shapes[0], shapes[4]}) {
    add_sum_row<u32>(shape, large, Form::ranges);
    add_row(row_name<u32>("segmented_reduce reversed", shape, large, Form::ranges),
            [=](Trial& trial) { trial.compare(reversed_sums(trial, shape, large)); });
    add_sum_row<f32>(shape, 50'000'017);
    add_sum_row<u64>(shape, 30'000'001);
    add_scan_row(shape, large, Form::ranges);
  }
  for (const SegmentShape shape : {shapes[1], shapes[3], shapes[6]}) { add_sum_row<u32>(shape, large, Form::uniform); }
  for (const u32 length : {3U, 15U, 17U}) {
    add_sum_row<f32>({SegmentShape::Kind::fixed, length}, length * 3'000'017, Form::uniform);
  }
  add_scan_row(shapes[1], large, Form::uniform);
  for (const u32 n : {1000U, 100'003U, 3'000'017U}) {
    add_sum_row<u32>(shapes[2], n);
    add_sum_row<u32>(shapes[4], n);
    add_scan_row(shapes[2], n);
  }
  for (const u32 n : {1'200'000U, 10'440'000U, 75'200'000U}) {
    add_sum_row<u32>({SegmentShape::Kind::fixed, 40'000}, n);
    add_sum_row<f32>({SegmentShape::Kind::up_to, 80'000}, n, Form::ranges);
  }
  add_sum_row<u32>({SegmentShape::Kind::up_to, 20'000'000}, 100'000'000);
  add_scan_row({SegmentShape::Kind::fixed, 5000}, 2'525'607, Form::ranges);
  add_wide_cases();
}};

}  // namespace
}  // namespace ptxx::bench
