// Draws the wide sweep's inputs. Nearly every row needs new kernels, so rows are made in batches that compile together.
#include "bench/wide.hpp"

#include <cmath>
#include <deque>
#include <random>

#include "bench/harness/program.hpp"

namespace ptxx::bench {
namespace {

constexpr double smallest_size = 10;
constexpr u64 largest_offset = 15;
constexpr u64 draws_for_each_graph = 4;
constexpr std::size_t most_rows_in_batch = 32;
constexpr u64 memory_shares_for_batch = 10;
constexpr double wide_row_microseconds = 8'000;

struct DrawnRow {
  std::function<Comparison(Trial&)> make;
  bool in_graph = false;
  std::optional<Trial> trial;
  std::optional<Comparison> comparison;
};

// The chosen rows that have yet to run, in order.
std::deque<std::shared_ptr<DrawnRow>>& waiting_rows() {
  static std::deque<std::shared_ptr<DrawnRow>> rows;
  return rows;
}

// A row that fails here fails again in its turn, where it is reported.
void unless_it_fails(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception&) { return; }
}

void prepare_batch(const Device& device) {
  std::vector<const Comparison*> batch;
  for (const std::shared_ptr<DrawnRow>& row : waiting_rows()) {
    unless_it_fails([&] { batch.push_back(&row->comparison.emplace(row->make(row->trial.emplace(device)))); });
    if (batch.size() == most_rows_in_batch ||
        device.allocated_bytes() > device.total_memory() / memory_shares_for_batch) {
      break;
    }
  }
  unless_it_fails([&] {
    device.prepare([&](Stream& stream) {
      for (const Comparison* comparison : batch) unless_it_fails([&] { comparison->ptxx(stream); });
    });
  });
}

void run_next_row(Trial& reporting) {
  const Device& device = reporting.stream().device();
  if (!waiting_rows().front()->trial) prepare_batch(device);
  DrawnRow row = std::exchange(*waiting_rows().front(), {});
  waiting_rows().pop_front();
  Trial& trial = row.trial.value();
  trial.compare(row.comparison ? *row.comparison : row.make(trial), {wide_row_microseconds, row.in_graph});
  reporting.report(trial.figures().value());
}

// A case's draws depend on its name and the seed alone, so a filter does not change them.
std::mt19937_64 generator_for(std::string_view name, u64 seed) {
  std::vector<u64> words{name.begin(), name.end()};
  words.push_back(seed);
  std::seed_seq sequence(words.begin(), words.end());
  return std::mt19937_64{sequence};
}

Draw draw_for(const WideCase& description, std::mt19937_64& random) {
  const double share = std::ldexp(static_cast<double>(random()), -64);
  const double size = smallest_size * std::pow(static_cast<double>(description.largest) / smallest_size, share);
  const bool aligned = random() % 2 == 0;
  return {.size = static_cast<u64>(size),
          .offset = aligned ? 0 : 1 + random() % largest_offset,
          .pattern = {.distribution = description.distributions[random() % description.distributions.size()],
                      .seed = random()},
          .choice = random() % std::max<std::size_t>(description.choices.size(), 1)};
}

std::string name_of_draw(const WideCase& description, const Draw& draw, bool in_graph) {
  std::string name = description.name;
  if (!description.choices.empty()) name += "/" + description.choices[draw.choice];
  if (description.distributions.size() > 1) name += "/" + peers::name_of(draw.pattern.distribution);
  name += fmt::format("/{}", draw.size);
  if (draw.offset != 0) name += fmt::format("/offset {}", draw.offset);
  return in_graph ? name + "/graph" : name;
}

}  // namespace

void add_wide(const WideCase& description, const std::function<Comparison(Trial&, const Draw&)>& make) {
  for (const u64 seed : program().wide_seeds) {
    std::mt19937_64 random = generator_for(description.name, seed);
    const Draw draw = draw_for(description, random);
    const auto row = std::make_shared<DrawnRow>();
    row->make = [=](Trial& trial) { return make(trial, draw); };
    row->in_graph = !description.waits && random() % draws_for_each_graph == 0;
    register_row(name_of_draw(description, draw, row->in_graph), run_next_row,
                 [row] { waiting_rows().push_back(row); });
  }
}

}  // namespace ptxx::bench
