// One typical call of each primitive, through the dynamically typed functions that the templates forward to.
#include "primitives.hpp"

#include <ptxx/algorithms.hpp>

#include <algorithm>

namespace ptxx::cli {
namespace {

using namespace algorithms;

constexpr u64 bins = 256;
constexpr u64 top_keys = 16;

std::vector<SortColumn> keys(Operands& with) { return {SortColumn::in_place(with.elements())}; }

std::vector<SortColumn> pairs(Operands& with) {
  return {SortColumn::in_place(with.elements()), SortColumn::in_place(with.memory(Scalar::u32, with.size()))};
}

View flags(Operands& with) { return with.memory(Scalar::u8, with.size()); }

View base64_text(Operands& with) { return with.elements(base64_encoded_size(with.size())); }

void call_for_each_index(Operands& with) {
  const View out = with.elements();
  ptxx::for_each_index(with.stream(), with.size(), [&](Value<u64> index) {
    memory_argument(out.memory, out.element, Location::current())[index] = convert(index, out.element);
  });
}

void call_copy_batched(Operands& with) {
  const auto of_each_range = [&] { return with.indices(with.segment_count()); };
  copy_batched(with.stream(), with.elements(), of_each_range(), of_each_range(), of_each_range(), with.elements());
}

void call_merge_pairs(Operands& with) {
  const auto records = [&](u64 count) { return std::vector{with.elements(count), with.memory(Scalar::u32, count)}; };
  merge(with.stream(), "merge_pairs", records(with.size()), records(with.size()), records(2 * with.size()), ops::less);
}

void call_top_k(Operands& with) {
  const u64 places = std::min(top_keys, with.size());
  top_k(with.stream(), with.elements(), with.elements(places), with.indices(places), {});
}

void call_segmented_top_k(Operands& with) {
  const u64 places = std::min(top_keys, with.size()) * with.segment_count();
  segmented_top_k(with.stream(), with.elements(), with.segments(), with.elements(places), with.indices(places), {});
}

void call_run_length_decode(Operands& with) {
  const u64 runs = with.segment_count();
  run_length_decode(with.stream(), with.elements(runs), with.indices(runs), with.elements(), with.count());
}

struct Catalogue {
  Primitive& add(std::string_view name, std::string_view summary, void (*call)(Operands&)) {
    return rows.emplace_back(Primitive{name, summary, call});
  }

  std::vector<Primitive> rows;
};

void add_elementwise(Catalogue& all) {
  all.add("fill", "Sets every element", [](Operands& with) { fill(with.stream(), with.elements(), with.zero()); });
  all.add("transform", "Applies a function, here x * x, to each element",
          [](Operands& with) { transform(with.stream(), {with.elements()}, with.elements(), with.square()); });
  all.add("for_each_index", "Calls a function, here one that stores it, for each index", call_for_each_index);
  all.add("adjacent_difference", "Subtracts its predecessor from each element",
          [](Operands& with) { adjacent_difference(with.stream(), with.elements(), with.elements(), ops::minus, {}); });
}

void add_reductions_and_scans(Catalogue& all) {
  all.add("reduce", "Combines the elements, here by adding",
          [](Operands& with) { reduce(with.stream(), with.elements(), with.elements(1), ops::plus, {}); });
  all.add("inclusive_scan", "Running totals",
          [](Operands& with) { inclusive_scan(with.stream(), with.elements(), with.elements(), ops::plus); });
  all.add("exclusive_scan", "Running totals, each without its own element",
          [](Operands& with) { exclusive_scan(with.stream(), with.elements(), with.elements(), ops::plus, {}); });
  all.add("count_if", "Counts the elements that pass a test, here x > 0",
          [](Operands& with) { count_if(with.stream(), with.elements(), with.count(), with.is_positive()); });
  all.add("find_if", "Finds the first element that passes a test",
          [](Operands& with) { find_if(with.stream(), with.elements(), with.count(), with.is_positive()); });
  all.add("arg_min", "Finds the least element",
          [](Operands& with) { find_extreme(with.stream(), with.elements(), with.count(), Builtin::minimum); });
  all.add("arg_max", "Finds the greatest element",
          [](Operands& with) { find_extreme(with.stream(), with.elements(), with.count(), Builtin::maximum); });
}

void add_movers(Catalogue& all) {
  all.add("gather", "Reads elements by index",
          [](Operands& with) { gather(with.stream(), with.elements(), with.indices(), with.elements(), {}); });
  all.add("scatter", "Writes elements by index",
          [](Operands& with) { scatter(with.stream(), with.elements(), with.indices(), with.elements(), {}); });
  all.add("scatter_reduce", "Combines elements by index", [](Operands& with) {
    scatter_reduce(with.stream(), with.elements(), with.indices(), with.elements(), ops::plus, {});
  });
  all.add("copy_batched", "Copies many ranges", call_copy_batched);
}

void add_histograms(Catalogue& all) {
  all.add("histogram", "Counts each value, here into 256 bins",
          [](Operands& with) { histogram(with.stream(), with.elements(), with.indices(bins), {}); })
      .takes = Takes::integers;
  all.add("histogram_even", "Counts into bins of one width", [](Operands& with) {
    histogram_even(with.stream(), with.elements(), BinBound::of(0), BinBound::of(100), with.indices(bins), {});
  });
  all.add("histogram_range", "Counts into bins between edges", [](Operands& with) {
    histogram_range(with.stream(), with.elements(), with.elements(bins + 1), with.indices(bins), {});
  });
}

void add_segmented(Catalogue& all) {
  all.add("segmented_reduce", "Combines each segment", [](Operands& with) {
    segmented_reduce(with.stream(), with.elements(), with.segments(), with.elements(with.segment_count()), ops::plus,
                     {});
  });
  all.add("segmented_inclusive_scan", "Running totals within each segment", [](Operands& with) {
    segmented_inclusive_scan(with.stream(), with.elements(), with.segments(), with.elements(), ops::plus);
  });
  all.add("segmented_exclusive_scan", "The same, each without its own element", [](Operands& with) {
    segmented_exclusive_scan(with.stream(), with.elements(), with.segments(), with.elements(), ops::plus, {});
  });
}

void add_sorts(Catalogue& all) {
  all.add("radix_sort", "Sorts keys", [](Operands& with) { radix_sort(with.stream(), "radix_sort", keys(with), {}); });
  all.add("radix_sort_pairs", "Sorts keys with values, here u32",
          [](Operands& with) { radix_sort(with.stream(), "radix_sort_pairs", pairs(with), {}); });
  all.add("argsort", "Finds the permutation that sorts",
          [](Operands& with) { argsort(with.stream(), with.elements(), with.indices(), {}); });
  all.add("segmented_sort", "Sorts each segment",
          [](Operands& with) { segmented_sort(with.stream(), "segmented_sort", keys(with), with.segments(), {}); });
  all.add("segmented_sort_pairs", "Sorts each segment with values", [](Operands& with) {
    segmented_sort(with.stream(), "segmented_sort_pairs", pairs(with), with.segments(), {});
  });
  all.add("merge_sort", "Sorts by a comparator, here a < b",
          [](Operands& with) { merge_sort(with.stream(), "merge_sort", keys(with), with.less()); });
  all.add("merge_sort_pairs", "Sorts by a comparator, with values",
          [](Operands& with) { merge_sort(with.stream(), "merge_sort_pairs", pairs(with), with.less()); });
}

void add_merges_and_searches(Catalogue& all) {
  all.add("merge", "Merges two sorted sequences", [](Operands& with) {
    merge(with.stream(), "merge", {with.elements()}, {with.elements()}, {with.elements(2 * with.size())}, ops::less);
  });
  all.add("merge_pairs", "Merges two sorted sequences with values", call_merge_pairs);
  all.add("lower_bound", "Finds the first place for each query", [](Operands& with) {
    find_bounds(with.stream(), Side::lower, with.elements(), with.elements(), with.indices(), ops::less);
  });
  all.add("upper_bound", "Finds the last place for each query", [](Operands& with) {
    find_bounds(with.stream(), Side::upper, with.elements(), with.elements(), with.indices(), ops::less);
  });
  all.add("top_k", "Finds the largest keys, here 16", call_top_k);
  all.add("segmented_top_k", "Finds the largest keys of each segment", call_segmented_top_k);
}

void add_selections(Catalogue& all) {
  all.add("select_if", "Keeps the elements that pass a test", [](Operands& with) {
    select_if(with.stream(), with.elements(), with.elements(), with.count(), with.is_positive());
  });
  all.add("select_flagged", "Keeps the flagged elements", [](Operands& with) {
    select_flagged(with.stream(), with.elements(), flags(with), with.elements(), with.count());
  });
  all.add("partition", "Puts the elements that pass a test first", [](Operands& with) {
    partition(with.stream(), with.elements(), with.elements(), with.count(), with.is_positive(), {});
  });
  all.add("partition_flagged", "Puts the flagged elements first", [](Operands& with) {
    partition_flagged(with.stream(), with.elements(), flags(with), with.elements(), with.count(), {});
  });
  all.add("partition_copy", "Splits the elements in two by a test", [](Operands& with) {
    partition_copy(with.stream(), with.elements(), with.elements(), with.elements(), with.count(), with.is_positive());
  });
}

void add_runs(Catalogue& all) {
  all.add("unique", "Keeps the first element of each run",
          [](Operands& with) { unique(with.stream(), with.elements(), with.elements(), with.count()); });
  all.add("unique_by_key", "Keeps the first key and value of each run", [](Operands& with) {
    unique_by_key(with.stream(), with.elements(), with.indices(), with.elements(), with.indices(), with.count());
  });
  all.add("reduce_by_key", "Combines the values of each run of keys", [](Operands& with) {
    reduce_by_key(with.stream(), with.indices(), with.elements(), with.indices(), with.elements(), with.count(),
                  ops::plus);
  });
  all.add("scan_by_key", "Running totals within each run of keys", [](Operands& with) {
    scan_by_key(with.stream(), with.indices(), with.elements(), with.elements(), ops::plus);
  });
  all.add("exclusive_scan_by_key", "The same, each without its own value", [](Operands& with) {
    exclusive_scan_by_key(with.stream(), with.indices(), with.elements(), with.elements(), ops::plus, {});
  });
  all.add("run_length_encode", "Turns runs into values and lengths", [](Operands& with) {
    run_length_encode(with.stream(), with.elements(), with.elements(), with.indices(), with.count());
  });
  all.add("run_length_decode", "Turns values and lengths into runs", call_run_length_decode);
  all.add("repeated_runs", "Finds the runs of more than one element", [](Operands& with) {
    repeated_runs(with.stream(), with.elements(), with.indices(), with.indices(), with.count());
  });
}

void add_codecs(Catalogue& all) {
  all.add("hex_encode", "Writes bytes as hex digits",
          [](Operands& with) { hex_encode(with.stream(), with.elements(), with.elements(2 * with.size())); })
      .takes = Takes::bytes;
  all.add("hex_decode", "Reads hex digits",
          [](Operands& with) { hex_decode(with.stream(), with.elements(2 * with.size()), with.elements()); })
      .takes = Takes::bytes;
  all.add("base64_encode", "Writes bytes as base64",
          [](Operands& with) { base64_encode(with.stream(), with.elements(), base64_text(with), {}); })
      .takes = Takes::bytes;
  all.add("base64_decode", "Reads base64",
          [](Operands& with) { base64_decode(with.stream(), base64_text(with), with.elements(), with.count(), {}); })
      .takes = Takes::bytes;
}

}  // namespace

std::vector<Primitive> primitives() {
  Catalogue all;
  for (const auto add : {add_elementwise, add_reductions_and_scans, add_movers, add_histograms, add_segmented,
                         add_sorts, add_merges_and_searches, add_selections, add_runs, add_codecs}) {
    add(all);
  }
  return all.rows;
}

}  // namespace ptxx::cli
