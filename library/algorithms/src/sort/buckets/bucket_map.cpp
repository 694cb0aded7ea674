#include "sort/buckets/bucket_map.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>

namespace ptxx::algorithms {
namespace {

// The leading 32 bits of an offset, once its spare bits have been shifted out.
Value<u32> leading_word(const AnyValue& offset, const Value<u32>& spare_bits) {
  return convert<u32>(offset << spare_bits >> (8 * offset.layout().size() - 32));
}

// The square of how many standard deviations a count is above its mean.
Value<f32> squared_excess(const Value<u32>& count, const Value<f32>& mean) {
  const Value excess = max(convert<f32>(count) - mean, 0.0F);
  return fast::divide(excess * excess, mean);
}

}  // namespace

BucketMap::BucketMap(Scalar code, u32 bucket_bits)
    : code_(code), bits_(bucket_bits), line_(shared(code, line_size)), splitters_(code, bucket_bits) {}

Value<u32> BucketMap::Line::operator()(const AnyValue& code) const {
  const AnyValue clamped = min(max(code, lowest), highest);
  if (code.layout() == Scalar::u64) { return mul_hi(leading_word(clamped - lowest, spare_bits), slope); }
  // In this form the subtraction is shared by all of a thread's keys.
  const Value scale = 1U << spare_bits;
  return mul_hi(clamped * scale + (0U - lowest) * scale, slope);
}

BucketMap::Line BucketMap::line() const {
  const Items parts = ptxx::load(line_, line_size);
  return {parts[0], parts[1], convert<u32>(parts[2]), convert<u32>(parts[3])};
}

void BucketMap::set_line(const Line& line) const {
  if_ (thread_index() == 0) { ptxx::store(line_, {line.lowest, line.highest, line.spare_bits, line.slope}); }
}

void BucketMap::store(const AnyPointer& to) const {
  if_ (thread_index() < line_size) { to[thread_index()] = line_[thread_index()]; }
  if_ (thread_index() < numbers()) { to[line_size + thread_index()] = *splitters_.at(thread_index()); }
}

void BucketMap::load(const AnyPointer& from) const {
  if_ (thread_index() < numbers()) {
    const AnyValue part = from[thread_index() % line_size];
    *splitters_.at(thread_index()) = from[line_size + thread_index()];
    if_ (thread_index() < line_size) { line_[thread_index()] = part; }
  }
}

void BucketMap::choose_one() const {
  set_line({zero_of(code_), zero_of(code_), 0U, 1U});
  if_ (thread_index() < numbers()) { *splitters_.at(thread_index()) = ~zero_of(code_); }
}

Value<u32> BucketMap::choose(const Sample& sample, const Wanted& wanted) const {
  RunningExtremes seen{code_};
  for (const Value index : range(thread_index(), sample.size(), block_size())) { seen.include(sample.codes()[index]); }
  const block::Extremes extremes = seen.of_block();
  const AnyValue span = (extremes.highest - extremes.lowest) | 1U;
  const Value spare_bits = convert<u32>(countl_zero(span));
  const Value top = convert<f32>(leading_word(span, spare_bits)) * 0x1p-32F;
  const Value even_buckets = min(max(wanted.even, 2U), numbers() - 1);
  // The slope is rounded down, so the highest code stays in the last bucket.
  const Value slope = convert<u32>(fast::divide(convert<f32>(even_buckets) - 0.01F, top));
  const Line straight{extremes.lowest, extremes.highest, spare_bits, slope};

  if_ (thread_index() < numbers()) { *splitters_.at(thread_index()) = ~zero_of(code_); }
  const Verdict verdict = judge(sample, straight, convert<f32>(slope) * top);
  const Value uses_line = verdict.is_even && !verdict.is_coarse;
  set_line({straight.lowest, straight.highest, spare_bits, select(uses_line, slope, 0U)});
  Var buckets = straight(extremes.highest) + 1;
  if_ (!uses_line) {
    // Codes that each fill much of a bucket would overflow any bucket that got two.
    const Value quantiles = select(verdict.is_coarse, 2U, 1U) * max(wanted.uneven, 2U);
    buckets = choose_splitters(sample, min(quantiles, numbers() - 2));
  }
  sync_block();
  return buckets;
}

// No bucket, and no few neighbours, may have far too many samples; nor may many have somewhat too many.
BucketMap::Verdict BucketMap::judge(const Sample& sample, const Line& line, const Value<f32>& buckets) const {
  constexpr u32 neighbours = 8;
  const SharedScope scope;
  const Shared<u32> counts = shared<u32>(numbers() + neighbours);
  // The last sample of each bucket, so that blocks with one sample come to one verdict.
  const Shared<u32> examples = shared<u32>(numbers() + neighbours);
  for (const Value index : range(thread_index(), numbers() + neighbours, block_size())) {
    counts[index] = 0;
    examples[index] = 0;
  }
  sync_block();
  for (const Value index : range(thread_index(), sample.size(), block_size())) {
    const Value bucket = line(sample.codes()[index]);
    atomic_add(counts + bucket, 1U);
    atomic_max(examples + bucket, index);
  }
  sync_block();
  Var repeats = 0U;
  for (const Value index : range(thread_index(), sample.size(), block_size())) {
    const AnyValue code = sample.codes()[index];
    repeats += convert<u32>(sample.codes()[examples[line(code)]] == code);
  }

  const Value mean = fast::divide(convert<f32>(sample.size()), buckets);
  Var score = 0U;
  if_ (thread_index() < numbers()) {
    AnyValue nearby = 0U;
    for (u32 offset = 0; offset < neighbours; ++offset) { nearby = nearby + counts[thread_index() + offset]; }
    const Value own = squared_excess(counts[thread_index()], mean);
    const Value is_outlier = max(own - 8.0F, squared_excess(nearby, mean * f32{neighbours})) > 18.0F;
    score = select(is_outlier, 511U, convert<u32>(2.0F * own + 0.5F));
  }
  constexpr u32 score_bits = 17;
  const Value sums = block::reduce(repeats << score_bits | score, ops::plus);
  // By chance alone the squares add up to about half the buckets, with a variance a little above their number.
  const Value surplus = 0.5F * convert<f32>(sums % (1U << score_bits)) - 0.55F * buckets;
  constexpr u32 fewest_codes = 6;
  const Value is_even = surplus < 0.0F || surplus * surplus < 20.0F * buckets;
  return {is_even, (sums >> score_bits) > convert<u32>(buckets) + sample.size() / fewest_codes};
}

// Thread `t` looks after quantile `t`. It cuts on the nearer side of its code's stretch of the sample, or on both if
// the code is frequent, by the most generous standard for which there are enough buckets.
Value<u32> BucketMap::choose_splitters(const Sample& sample, const Value<u32>& quantiles) const {
  sample.sort();
  const Value own = thread_index();
  const auto place_of = [&](const Value<u32>& quantile) -> Value<u32> { return quantile * sample.size() / quantiles; };
  const Value place = place_of(min(own, quantiles - 1));
  const AnyValue code = sample.at(place);
  constexpr u32 standards = 3;
  constexpr u32 count_bits = 10;
  Var cuts = 0U;
  Var is_nearer_before = false;
  if_ (own != 0 && own < quantiles) {
    const Sample::Stretch stretch = sample.equal_range(code);
    if_ (own == 1 || stretch.begin > place_of(own - 1)) {
      const Value length = stretch.end - stretch.begin;
      const Value share = sample.size() / quantiles;
      // A code that covers the next quantile too takes that one's cut, so the last standard always fits.
      const std::array<Value<bool>, standards> is_frequent{length >= share / 4 + 2, length >= share * 3 / 4 + 2,
                                                           stretch.end > place_of(own + 1)};
      for (u32 standard = 0; standard < standards; ++standard) {
        cuts += select(is_frequent.at(standard), 2U, 1U) << standard * count_bits;
      }
      is_nearer_before = place - stretch.begin < stretch.end - place;
    }
  }
  const auto all_cuts = block::scan(cuts, ops::plus);
  const auto field = [&](const Value<u32>& counts, const Value<u32>& standard) -> Value<u32> {
    return (counts >> standard * count_bits) % (1U << count_bits);
  };
  const Value most = min(numbers() - 2, quantiles + quantiles / 2 + 1);
  const Value fits_first = field(all_cuts.total, 0U) <= most;
  const Value fits_second = field(all_cuts.total, 1U) <= most;
  const Value<u32> standard = select(fits_first, 0U, select(fits_second, 1U, 2U));
  const Value own_cuts = field(cuts, standard);
  const Value first = field(all_cuts.exclusive, standard);
  const AnyValue before = max(code, 1U) - 1U;
  if_ (own_cuts != 0) { *splitters_.at(first) = select(own_cuts == 2 || is_nearer_before, before, code); }
  if_ (own_cuts == 2) { *splitters_.at(first + 1) = code; }
  return field(all_cuts.total, standard) + 1;
}

BucketMap::OnlyCode BucketMap::only_code(const Value<u32>& bucket) const {
  const AnyValue highest = *splitters_.at(bucket);
  const AnyValue previous = *splitters_.at(max(bucket, 1U) - 1);
  return {select(bucket == 0, highest == 0U, highest - previous == 1U), highest};
}

block::Extremes BucketMap::bounds_of(const Value<u32>& bucket, u32 most_codes) const {
  const Line straight = line();
  const AnyValue span = straight.highest - straight.lowest;
  const Value is_searched = straight.slope != 0 && span < most_codes * numbers();
  const Value<u32> codes = select(is_searched, convert<u32>(span) + 1, 0U);
  const Items starts = partition_points(
      {bucket, bucket + 1}, codes,
      [&](const AnyValue& wanted, const Value<u32>& offset) { return straight(straight.lowest + offset) < wanted; });
  // A map with a line has only the highest code for splitters.
  const AnyValue after_previous = *splitters_.at(max(bucket, 1U) - 1) + 1U;
  const AnyValue own_splitter = *splitters_.at(bucket);
  const AnyValue lowest = select(straight.slope != 0, straight.lowest + starts[0], after_previous);
  return {select(bucket == 0, zero_of(code_), lowest),
          select(starts[1] < codes, straight.lowest + starts[1] - 1U, own_splitter)};
}

PackedBytes BucketMap::buckets_of(const KeyOrder& order, const Items& keys, const Rows& rows) const {
  constexpr u32 per_word = PackedBytes::per_word;
  std::vector<Var<u32>> words((rows.count + per_word - 1) / per_word, Var<u32>{0});
  const auto pack = [&](const auto& find) {
    for (u32 first = 0; first < rows.count; first += per_word) {
      Items codes;
      for (u32 row = first; row < std::min(first + per_word, rows.count); ++row) {
        codes.push_back(order.encode(keys[row]));
      }
      words[first / per_word] = PackedBytes::pack(find(codes), rows, first, numbers() - 1);
    }
  };
  const Line straight = line();
  if_ (straight.slope != 0) {
    pack([&](Items codes) {
      std::ranges::transform(codes, codes.begin(), [&](const AnyValue& code) -> AnyValue { return straight(code); });
      return codes;
    });
  } else {
    pack([&](const Items& codes) { return splitters_.count_below(codes); });
  }
  return PackedBytes{Items(words.begin(), words.end())};
}

}  // namespace ptxx::algorithms
