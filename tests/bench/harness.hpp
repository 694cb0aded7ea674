// Times ptxx beside a peer. docs/building.md shows how to write a row.
#pragma once

#include "bench/peers/inputs.hpp"
#include "bench/peers/peers.hpp"

#include <ptxx/runtime.hpp>

#include <fmt/core.h>

#include <functional>

namespace ptxx::bench {

using peers::Distribution;
/// Work for a stream.
using Work = std::function<void(Stream&)>;

/// A pair of outputs of the same length, which must come out equal.
template <class T>
struct Outputs {
  Span<T> ours;
  Span<T> theirs;
};

/// What a row times.
struct Comparison {
  /// Every input read once, and every output written once.
  u64 bytes = 0;
  /// The ratio to reach. A row that states one is a headline row; any other must reach 1.
  double target = 0;
  /// One whole call.
  Work ptxx;
  /// With none, the ratio is the share of copy bandwidth.
  peers::Peer peer;
  /// Runs untimed before each call of ptxx, for a call that changes its own input.
  Work reset;
  /// The same, for the peer.
  Work reset_peer;
  /// Says whether the results are right, where equal `Outputs` do not settle that.
  std::function<bool()> check;
  /// The scratch allowed beyond the peer's and 32 MiB, as a share of the inputs' bytes.
  double scratch_share = 0.05;
};

/// How a row is timed.
struct Timing {
  /// Samples are taken until about this much is spent.
  double microseconds = 50'000;
  /// Whether each side is captured once, and its graph is timed.
  bool in_graph = false;
};

/// One tuning of a call.
struct Variant {
  std::string name;
  Work call;

  friend const std::string& to_string(const Variant& variant) { return variant.name; }
};

/// What a row found.
struct Figures {
  double microseconds = 0;
  double peer_microseconds = 0;
  /// Empty where the row is measured against copy bandwidth.
  std::string peer;
  double target = 0;
  double copy_share = 0;
  u64 scratch_bytes = 0;
  u64 scratch_limit = 0;
};

/// One row's memory and measurements.
class Trial {
 public:
  explicit Trial(const Device& device) : stream_(device) {}

  [[nodiscard]] Stream& stream() { return stream_; }

  /// Uninitialised memory that lives as long as the row.
  template <class T>
  Span<T> allocate(u64 count) {
    return Span<T>{AnySpan{buffers_.emplace_back(stream_.allocate<u8>(count * sizeof(T)))}};
  }

  /// A generated input, which begins `offset` elements past an aligned address. Each input of a row has its own seed.
  template <class T>
  Span<T> input(u64 count, peers::Pattern pattern = {}, u64 offset = 0) {
    const Span<T> values = allocate<T>(count + offset).subspan(offset);
    pattern.seed += inputs_;
    peers::generate(stream_.get(), values, pattern);
    note_input(values);
    return values;
  }

  /// An input from the host, such as `peers::segment_offsets` gives.
  template <class T>
  Span<T> input(const std::vector<T>& host) {
    const Span<T> values = allocate<T>(host.size());
    stream_.upload(host, values);
    note_input(values);
    return values;
  }

  /// Two outputs that are filled with the same junk before a check, and compared after it. Floats may differ by the
  /// relative `tolerance`.
  template <class T>
  Outputs<T> outputs(u64 count, double tolerance = 0, u64 offset = 0) {
    const Outputs<T> both{allocate<T>(count + offset).subspan(offset), allocate<T>(count + offset).subspan(offset)};
    outputs_.push_back({both.ours, both.theirs, peers::Type::of<T>(), tolerance});
    return both;
  }

  /// Checks the result, times both sides alternately, and checks again.
  void compare(const Comparison& comparison, Timing timing = {});

  /// Has `autotune` check and time each variant in place of `comparison.ptxx`, and prints them ranked.
  void sweep(const std::vector<Variant>& variants, Comparison comparison);

  /// Runs a peer once, to prepare an input or an expected result.
  void run(const peers::Peer& peer);

  /// Makes a peer of other ptxx work.
  [[nodiscard]] peers::Peer as_peer(std::string name, const Work& work);

  /// Whether two arrays are equal, for a `check`.
  [[nodiscard]] bool equal(peers::Array a, peers::Array b, double tolerance = 0);

  /// For a row that times the host, and so takes its own measurements.
  void report(const Figures& figures) { figures_ = figures; }

  /// What `compare` found, or `sweep` for its best variant.
  [[nodiscard]] const std::optional<Figures>& figures() const { return figures_; }

 private:
  struct ComparedPair {
    AnySpan ours;
    AnySpan theirs;
    peers::Type type;
    double tolerance;
  };
  class Rival;

  void note_input(const AnySpan& values);
  void run_expected(const Comparison& comparison, Rival& rival);
  void start_afresh(const Comparison& comparison);
  void verify(const Comparison& comparison);
  void check_results(const Comparison& comparison);
  double time_ptxx(const Comparison& comparison);
  u64 scratch_of(const Comparison& comparison);
  Figures measure(const Comparison& direct, Rival& rival, Timing timing = {});

  Stream stream_;
  std::vector<Buffer<u8>> buffers_;
  std::vector<ComparedPair> outputs_;
  u64 inputs_ = 0;
  u64 input_bytes_ = 0;
  std::optional<Figures> figures_;
};

/// Adds a row. Its body makes the data and calls `Trial::compare`.
void add_row(const std::string& name, const std::function<void(Trial&)>& body);

/// Adds a sweep, which runs only under `--sweep`. Its body calls `Trial::sweep`.
void add_sweep(const std::string& name, const std::function<void(Trial&)>& body);

/// At namespace scope, has the program call `add` when it starts, to add rows and sweeps.
struct Rows {
  explicit Rows(void (*add)());
};

/// "2^20" for a power of two, else the digits.
std::string size_name(u64 size);

}  // namespace ptxx::bench
