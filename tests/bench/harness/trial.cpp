// Checks and times one row.
#include "bench/harness.hpp"
#include "bench/peers/instruments.hpp"

#include <unistd.h>

#include <algorithm>

namespace ptxx::bench {
namespace {

constexpr u8 junk = 0xa5;
constexpr u64 free_scratch_bytes = 32 << 20;

// Short calls are noisy and cheap, long ones steady and dear.
constexpr std::size_t fewest_samples = 5;
constexpr std::size_t most_samples = 101;
constexpr double cache_flush_microseconds = 100;

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

// The median time of each timer. They take turns, so that a drift of the clocks falls on all alike.
std::vector<double> alternate(const std::vector<std::function<double()>>& timers, double budget_microseconds) {
  std::vector<std::vector<double>> samples(timers.size());
  double spent = 0;
  for (std::size_t round = 0; round < fewest_samples || (round < most_samples && spent < budget_microseconds);
       ++round) {
    for (std::size_t i = 0; i < timers.size(); ++i) {
      spent += samples[i].emplace_back(timers[i]()) + cache_flush_microseconds;
    }
  }
  std::vector<double> medians(timers.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median);
  return medians;
}

double measure_copy_bandwidth(const Stream& stream) {
  constexpr u64 words = u64{1} << 28;
  const Buffer<u32> from = stream.allocate<u32>(words);
  const Buffer<u32> to = stream.allocate<u32>(words);
  peers::generate(stream.get(), from, {});
  const peers::Call copy = peers::copy(from, to).front();
  const auto timer = [&] {
    return peers::time_with_cold_cache(stream.get(), [&] { copy.run(nullptr, stream.get()); });
  };
  return static_cast<double>(2 * from.size_bytes()) / alternate({timer}, Timing{}.microseconds).front();
}

double copy_microseconds(const Stream& stream, u64 bytes) {
  static const double bytes_per_microsecond = measure_copy_bandwidth(stream);
  return static_cast<double>(bytes) / bytes_per_microsecond;
}

u64 most_scratch(const peers::Peer& peer) {
  u64 bytes = 0;
  for (const peers::Call& call : peer) bytes = std::max<u64>(bytes, call.scratch_bytes);
  return bytes;
}

peers::Array array_of(const AnySpan& memory, peers::Type type) {
  peers::Array array{Span<u8>{memory}};
  array.type = type;
  array.size /= type.bytes;
  return array;
}

}  // namespace

// The fastest of a peer's entry points, with its scratch. It does nothing for a row that has no peer.
class Trial::Rival {
 public:
  Rival(const Comparison& comparison, Stream& stream)
      : reset_(comparison.reset_peer), stream_(stream), scratch_(most_scratch(comparison.peer)) {
    double best = 0;
    for (const peers::Call& call : comparison.peer) {
      // The first run loads the kernels.
      time(call);
      const double microseconds = comparison.peer.size() > 1 ? time(call) : 0;
      if (fastest_.run && microseconds >= best) continue;
      best = microseconds;
      fastest_ = call;
    }
  }

  double time() { return fastest_.run ? time(fastest_) : 0; }
  [[nodiscard]] const peers::Call& call() const { return fastest_; }

  void replace_by_graph() {
    if (!fastest_.run) return;
    const Graph graph = stream_.capture([&] { fastest_.run(scratch_.get(), stream_.get()); });
    fastest_.run = [this, graph](void*, peers::StreamHandle) { stream_.launch(graph); };
  }

 private:
  double time(const peers::Call& call) {
    if (reset_) reset_(stream_);
    return peers::time_with_cold_cache(stream_.get(), [&] { call.run(scratch_.get(), stream_.get()); });
  }

  Work reset_;
  Stream& stream_;
  peers::Allocation scratch_;
  peers::Call fastest_;
};

void Trial::note_input(const AnySpan& values) {
  ++inputs_;
  input_bytes_ += values.size_bytes();
}

void Trial::run(const peers::Peer& peer) {
  const peers::Allocation scratch{peer.front().scratch_bytes};
  peer.front().run(scratch.get(), stream_.get());
  stream_.synchronize();
}

peers::Peer Trial::as_peer(std::string name, const Work& work) {
  return {{std::move(name), 0, [this, work](void*, peers::StreamHandle) { work(stream_); }}};
}

bool Trial::equal(peers::Array a, peers::Array b, double tolerance) {
  return !peers::first_difference(stream_.get(), a, b, tolerance);
}

// With no peer, the row's body has filled in `theirs`.
void Trial::run_expected(const Comparison& comparison, Rival& rival) {
  if (comparison.peer.empty()) return;
  for (const ComparedPair& pair : outputs_) stream_.fill_bytes(pair.theirs, junk);
  rival.time();
}

void Trial::start_afresh(const Comparison& comparison) {
  if (outputs_.empty() && !comparison.check) throw std::logic_error("the row has neither outputs nor a check");
  for (const ComparedPair& pair : outputs_) stream_.fill_bytes(pair.ours, junk);
  if (comparison.reset) comparison.reset(stream_);
}

void Trial::verify(const Comparison& comparison) {
  start_afresh(comparison);
  comparison.ptxx(stream_);
  stream_.synchronize();
  check_results(comparison);
}

void Trial::check_results(const Comparison& comparison) {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const auto& [ours, theirs, type, tolerance] = outputs_[i];
    if (const auto at =
            peers::first_difference(stream_.get(), array_of(ours, type), array_of(theirs, type), tolerance)) {
      throw std::runtime_error(fmt::format("output {} differs from the peer's, first at element {}", i, *at));
    }
  }
  if (comparison.check && !comparison.check()) throw std::runtime_error("the row's check failed");
}

double Trial::time_ptxx(const Comparison& comparison) {
  if (comparison.reset) comparison.reset(stream_);
  return peers::time_with_cold_cache(stream_.get(), [&] { comparison.ptxx(stream_); });
}

// On a new stream, so that memory which a stream keeps between calls counts too.
u64 Trial::scratch_of(const Comparison& comparison) {
  if (comparison.reset) comparison.reset(stream_);
  stream_.synchronize();
  Stream fresh{stream_.device()};
  comparison.ptxx(fresh);
  fresh.synchronize();
  return fresh.peak_bytes();
}

Figures Trial::measure(const Comparison& direct, Rival& rival, Timing timing) {
  const double copying = copy_microseconds(stream_, direct.bytes);
  Comparison comparison = direct;
  if (timing.in_graph) {
    comparison.ptxx = [graph = stream_.capture([&] { direct.ptxx(stream_); })](Stream& stream) {
      stream.launch(graph);
    };
    rival.replace_by_graph();
  }
  run_expected(comparison, rival);
  verify(comparison);
  const std::vector<double> times =
      alternate({[&] { return time_ptxx(comparison); }, [&] { return rival.time(); }}, timing.microseconds);
  // State that a call leaves behind for the next could be wrong only now.
  run_expected(comparison, rival);
  verify(comparison);
  const auto allowance = static_cast<u64>(comparison.scratch_share * static_cast<double>(input_bytes_));
  return {.microseconds = times[0],
          .peer_microseconds = comparison.peer.empty() ? copying : times[1],
          .peer = rival.call().name,
          .target = comparison.target,
          .copy_share = copying / times[0],
          .scratch_bytes = scratch_of(direct),
          .scratch_limit = rival.call().scratch_bytes + allowance + free_scratch_bytes};
}

void Trial::compare(const Comparison& comparison, Timing timing) {
  Rival rival{comparison, stream_};
  figures_ = measure(comparison, rival, timing);
}

void Trial::sweep(const std::vector<Variant>& variants, Comparison comparison) {
  Rival rival{comparison, stream_};
  run_expected(comparison, rival);
  // Every trial starts from this state, junk included.
  start_afresh(comparison);
  const auto is_right = [&] {
    check_results(comparison);
    return true;
  };
  const Ranking ranking =
      autotune(stream_, variants, [](Stream& stream, const Variant& variant) { variant.call(stream); },
               {.check = is_right, .progress = isatty(STDERR_FILENO) != 0});
  for (const auto& [variant, stage, message] : ranking.failed) {
    fmt::print("  {:>12}  {}: {:.200}\n", "failed", variant.name, message);
  }
  for (const auto& [variant, microseconds] : ranking.timed)
    fmt::print("  {:9.1f} us  {}\n", microseconds, variant.name);
  comparison.ptxx = ranking.best().call;
  figures_ = measure(comparison, rival);
}

}  // namespace ptxx::bench
