// transform, reduce and the scans in the wide sweep.
#include "bench/wide.hpp"

#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/algorithms/transform/transform.hpp>

namespace ptxx::bench {
namespace {

enum class Form : u8 { out_of_place, in_place, lambda, view };

constexpr std::array<std::string_view, 4> form_names{"out of place", "in place", "lambda", "view"};

template <class T>
constexpr double sum_tolerance = std::is_floating_point_v<T> ? 1e-3 : 0;

// The same elements, through a lambda.
template <class T>
auto lazily(Span<T> elements) {
  return mapped(elements, [](Value<T> x) { return x; });
}

template <class T>
constexpr auto add_two = [](Value<T> a, Value<T> b) { return a + b; };

// A comparison of calls from one sequence to another. `call(stream, in, out)` is ours.
template <class T, class Call>
Comparison sequence_to_sequence(Trial& trial, const Draw& draw, Form form, const Call& call,
                                peers::Peer (*peer)(peers::Array, peers::Array)) {
  const Span<T> in = trial.input<T>(draw.size, draw.pattern, draw.offset);
  const Outputs<T> out = trial.outputs<T>(draw.size, sum_tolerance<T>, draw.choice == 0 ? draw.offset : 0);
  const bool in_place = form == Form::in_place;
  Comparison comparison{.bytes = 2 * in.size_bytes(),
                        .ptxx = [=](Stream& stream) { call(stream, in_place ? out.ours : in, out.ours); },
                        .peer = peer(in_place ? out.theirs : in, out.theirs)};
  if (in_place) {
    comparison.reset = [=](Stream& stream) { stream.copy(in, out.ours); };
    comparison.reset_peer = [=](Stream& stream) { stream.copy(in, out.theirs); };
  }
  return comparison;
}

template <class T>
Comparison wide_transform(Trial& trial, const Draw& draw, Form form) {
  const auto call = [=](Stream& stream, Span<T> in, Span<T> out) {
    const auto function = [](Value<T> x) { return 3 * x + 1; };
    form == Form::view ? transform(stream, lazily(in), out, function) : transform(stream, in, out, function);
  };
  return sequence_to_sequence<T>(trial, draw, form, call, peers::transform);
}

template <class T>
Comparison wide_scan(Trial& trial, const Draw& draw, Form form) {
  const auto call = [=](Stream& stream, Span<T> in, Span<T> out) {
    if (form == Form::lambda) return exclusive_scan(stream, in, out, add_two<T>, 0);
    form == Form::view ? inclusive_scan(stream, lazily(in), out) : inclusive_scan(stream, in, out);
  };
  return sequence_to_sequence<T>(trial, draw, form, call,
                                 form == Form::lambda ? peers::exclusive_sum : peers::inclusive_sum);
}

template <class T>
Comparison wide_sum(Trial& trial, const Draw& draw, Form form) {
  const Span<T> in = trial.input<T>(draw.size, draw.pattern, draw.offset);
  const Outputs<T> out = trial.outputs<T>(1, sum_tolerance<T>);
  const auto call = [=](Stream& stream) {
    if (form == Form::lambda) return reduce(stream, in, out.ours, add_two<T>, 0);
    form == Form::view ? reduce(stream, lazily(in), out.ours) : reduce(stream, in, out.ours);
  };
  return {.bytes = in.size_bytes(), .ptxx = call, .peer = peers::sum(in, out.theirs)};
}

// CUB's sum is followed by a copy to the host, as in `thrust::reduce`.
Comparison wide_returned_sum(Trial& trial, const Draw& draw) {
  const Span<u32> in = trial.input<u32>(draw.size, draw.pattern, draw.offset);
  const Span<u64> total = trial.allocate<u64>(1);
  const auto sums = std::make_shared<std::pair<u64, u64>>(0, 1);
  peers::Peer peer = peers::sum(in, total);
  peer.front().run = [=, &trial, sum = peer.front().run](void* scratch, peers::StreamHandle stream) {
    sum(scratch, stream);
    sums->second = trial.stream().download_value(total);
  };
  return {.bytes = in.size_bytes(),
          .ptxx = [=](Stream& stream) { sums->first = reduce(stream, in); },
          .peer = peer,
          .check = [=] { return sums->first == sums->second; }};
}

template <class T>
void add_wide_forms() {
  const auto add = [](std::string_view family, Comparison (*make)(Trial&, const Draw&, Form), Form form) {
    WideCase description{fmt::format("{}/{}/{}", family, name_of(scalar_of<T>), form_names.at(static_cast<u8>(form)))};
    // Given a 32-bit count, CUB's transform is wrong past 4 GiB of unaligned input.
    if (family == "transform") description.largest = std::min(description.largest, (u64{1} << 32) / sizeof(T));
    if (family != "reduce" && form != Form::in_place) description.choices = {"same offset", "aligned output"};
    add_wide(description, [=](Trial& trial, const Draw& draw) { return make(trial, draw, form); });
  };
  for (const Form form : {Form::out_of_place, Form::in_place, Form::view}) add("transform", wide_transform<T>, form);
  for (const Form form : {Form::out_of_place, Form::lambda, Form::view}) add("reduce", wide_sum<T>, form);
  for (const Form form : {Form::out_of_place, Form::in_place, Form::lambda, Form::view})
    add("scan", wide_scan<T>, form);
}

const Rows core_wide_rows{[] {
  add_wide_forms<u8>();
  add_wide_forms<u32>();
  add_wide_forms<u64>();
  add_wide_forms<f32>();
  add_wide({.name = "reduce/u32/returned", .waits = true}, wide_returned_sum);
}};

}  // namespace
}  // namespace ptxx::bench
