#include "algorithms/checked/workloads.hpp"

#include <ptxx/algorithms.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

namespace ptxx::checked {
namespace {

using In = Span<const u32>;
using Out = Span<u32>;
using OnDevice = const Stream&;

constexpr u32 bins = 300;
constexpr u32 top = 100;
/// Taking this bit of each word gives runs of two on average.
constexpr u32 run_shift = 31;

constexpr auto is_odd = [](auto x) { return x % 2U != 0U; };

template <class Function>
Words each(Words words, const Function& function) {
  for (u32& word : words) { word = function(word); }
  return words;
}

Words in_order(Words words) {
  std::sort(words.begin(), words.end());
  return words;
}

Words stable_order(const Words& keys) {
  Words order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return keys[a] < keys[b]; });
  return order;
}

auto modulo(In in, std::size_t limit) {
  return mapped(in, [=](Value<u32> x) { return x % argument(static_cast<u32>(limit)); });
}

auto run_keys(In in) {
  return mapped(in, [](Value<u32> x) { return x >> run_shift; });
}

Buffer<u64> counter(OnDevice stream) { return stream.allocate<u64>(1); }

Buffer<u32> sorted_copy(OnDevice stream, In in) {
  Buffer<u32> copy = stream.allocate<u32>(in.size());
  radix_sort(stream, in, copy);
  return copy;
}

Span<u8> bytes_of(AnySpan memory) { return Span<u8>{memory}; }

// Segment `s` starts at the square of `s`, up to half of the data, and the rest is one more.
std::size_t segment_count(std::size_t length) {
  std::size_t count = 1;
  while (count * count < length / 2) { ++count; }
  return count;
}

Segments squares(std::size_t length) {
  const std::size_t count = segment_count(length);
  return mapped(counting<u64>(count + 1),
                [=](Value<u64> s) { return select(s < argument(count), s * s, argument(length)); });
}

template <class Visit>
Words for_each_segment(Words words, const Visit& visit) {
  const std::size_t count = segment_count(words.size());
  for (std::size_t s = 0; s < count; ++s) {
    visit(words.data() + s * s, words.data() + (s + 1 < count ? (s + 1) * (s + 1) : words.size()));
  }
  return words;
}

template <class Visit>
Words for_each_run(Words words, const Visit& visit) {
  for (u32 *begin = words.data(), *const last = begin + words.size(); begin != last;) {
    u32* const end = std::find_if(begin, last, [&](u32 x) { return x >> run_shift != *begin >> run_shift; });
    visit(std::exchange(begin, end), end);
  }
  return words;
}

void sum_up(u32* begin, u32* end) { std::partial_sum(begin, end, begin); }

std::vector<Workload> scans_and_sums() {
  return {
      {"transform",
       [](OnDevice stream, In in, Out out) { transform(stream, in, out, [](Value<u32> x) { return 3 * x + 1; }); },
       [](Words in) { return each(std::move(in), [](u32 x) { return 3 * x + 1; }); }},
      {"adjacent_difference", [](OnDevice stream, In in, Out out) { adjacent_difference(stream, in, out); },
       [](Words in) {
         std::adjacent_difference(in.begin(), in.end(), in.begin());
         return in;
       }},
      {"reduce", [](OnDevice stream, In in, Out out) { reduce(stream, in, out.subspan(0, 1)); },
       [](Words in) { return Words{std::accumulate(in.begin(), in.end(), 0U)}; }},
      {"arg_min", [](OnDevice stream, In in, Out out) { arg_min(stream, in, Span<u64>{AnySpan{out.subspan(0, 2)}}); },
       [](Words in) { return Words{static_cast<u32>(std::min_element(in.begin(), in.end()) - in.begin())}; }},
      {"scan", [](OnDevice stream, In in, Out out) { inclusive_scan(stream, in, out); },
       [](Words in) {
         sum_up(in.data(), in.data() + in.size());
         return in;
       }},
      {"histogram", [](OnDevice stream, In in, Out out) { histogram(stream, modulo(in, bins), out.subspan(0, bins)); },
       [](Words in) {
         Words counts(bins);
         for (const u32 sample : in) { ++counts[sample % bins]; }
         return counts;
       }},
      {"segmented_reduce",
       [](OnDevice stream, In in, Out out) {
         segmented_reduce(stream, in, squares(in.size()), out.subspan(0, segment_count(in.size())));
       },
       [](Words in) {
         Words sums;
         for_each_segment(std::move(in),
                          [&](u32* begin, u32* end) { sums.push_back(std::accumulate(begin, end, 0U)); });
         return sums;
       }},
      {"segmented scan",
       [](OnDevice stream, In in, Out out) { segmented_inclusive_scan(stream, in, squares(in.size()), out); },
       [](Words in) { return for_each_segment(std::move(in), sum_up); }},
  };
}

std::vector<Workload> selections() {
  return {
      {"select_if", [](OnDevice stream, In in, Out out) { select_if(stream, in, out, counter(stream), is_odd); },
       [](Words in) {
         std::erase_if(in, std::not_fn(is_odd));
         return in;
       }},
      {"partition", [](OnDevice stream, In in, Out out) { partition(stream, in, out, counter(stream), is_odd); },
       [](Words in) {
         std::stable_partition(in.begin(), in.end(), is_odd);
         return in;
       }},
      {"reduce_by_key",
       [](OnDevice stream, In in, Out out) {
         reduce_by_key(stream, run_keys(in), in, stream.allocate<u32>(in.size()), out, counter(stream));
       },
       [](Words in) {
         Words sums;
         for_each_run(std::move(in), [&](u32* begin, u32* end) { sums.push_back(std::accumulate(begin, end, 0U)); });
         return sums;
       }},
      {"scan_by_key", [](OnDevice stream, In in, Out out) { scan_by_key(stream, run_keys(in), in, out); },
       [](Words in) { return for_each_run(std::move(in), sum_up); }},
      {"run lengths",
       [](OnDevice stream, In in, Out out) {
         const Buffer<u32> values = stream.allocate<u32>(in.size());
         const Buffer<u32> lengths = stream.allocate<u32>(in.size());
         const Buffer<u64> runs = counter(stream);
         run_length_encode(stream, run_keys(in), values, lengths, runs);
         run_length_decode(stream, first(values, runs), lengths, out, counter(stream));
       },
       [](Words in) { return each(std::move(in), [](u32 x) { return x >> run_shift; }); }},
  };
}

std::vector<Workload> moves() {
  const auto unchanged = [](Words in) { return in; };
  return {
      {"gather", [](OnDevice stream, In in, Out out) { gather(stream, in, modulo(in, in.size()), out); },
       [](Words in) { return each(in, [&](u32 x) { return in[x % in.size()]; }); }},
      {"scatter_reduce",
       [](OnDevice stream, In in, Out out) { scatter_reduce(stream, in, modulo(in, in.size()), out, ops::plus); },
       [](Words in) {
         Words sums(in.size());
         for (const u32 x : in) { sums[x % in.size()] += x; }
         return sums;
       }},
      {"hex",
       [](OnDevice stream, In in, Out out) {
         const Buffer<u8> text = stream.allocate<u8>(2 * in.size_bytes());
         hex_encode(stream, bytes_of(in), text);
         hex_decode(stream, text, bytes_of(out));
       },
       unchanged},
      {"base64",
       [](OnDevice stream, In in, Out out) {
         const Buffer<u8> text = stream.allocate<u8>(base64_encoded_size(in.size_bytes()));
         base64_encode(stream, bytes_of(in), text);
         base64_decode(stream, text, bytes_of(out), counter(stream));
       },
       unchanged},
  };
}

std::vector<Workload> sorts() {
  return {
      {"radix_sort", [](OnDevice stream, In in, Out out) { radix_sort(stream, in, out); }, in_order},
      {"argsort by digits", [](OnDevice stream, In in, Out out) { argsort(stream, in, out, {.end_bit = 16}); },
       [](Words in) { return stable_order(each(std::move(in), [](u32 x) { return x & 0xffff; })); }},
      {"segmented_sort", [](OnDevice stream, In in, Out out) { segmented_sort(stream, in, squares(in.size()), out); },
       [](Words in) { return for_each_segment(std::move(in), [](u32* begin, u32* end) { std::sort(begin, end); }); }},
      {"merge_sort",
       [](OnDevice stream, In in, Out out) { merge_sort(stream, in, out, [](auto a, auto b) { return a < b; }); },
       in_order},
      {"merge",
       [](OnDevice stream, In in, Out out) {
         const Buffer<u32> few = sorted_copy(stream, in.subspan(0, in.size() / 3));
         merge(stream, few, sorted_copy(stream, in.subspan(few.size())), out);
       },
       in_order},
      {"lower_bound", [](OnDevice stream, In in, Out out) { lower_bound(stream, sorted_copy(stream, in), in, out); },
       [](Words in) {
         const Words keys = in_order(in);
         return each(std::move(in), [&](u32 x) {
           return static_cast<u32>(std::lower_bound(keys.begin(), keys.end(), x) - keys.begin());
         });
       }},
      {"top_k",
       [](OnDevice stream, In in, Out out) {
         top_k(stream, in, stream.allocate<u32>(top), out.subspan(0, top), {.smallest = true});
       },
       [](Words in) {
         in = stable_order(in);
         in.resize(top);
         return in;
       }},
  };
}

}  // namespace

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = [] {
    std::vector<Workload> joined;
    for (const auto family : {scans_and_sums, selections, moves, sorts}) {
      for (const Workload& workload : family()) { joined.push_back(workload); }
    }
    return joined;
  }();
  return all;
}

}  // namespace ptxx::checked
