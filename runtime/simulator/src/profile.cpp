#include "profile.hpp"

#include <fmt/core.h>

#include <map>

namespace ptxx {
namespace {

std::string ratio(u64 part, u64 whole) {
  return whole == 0 ? "-" : fmt::format("{:.1f}", static_cast<double>(part) / static_cast<double>(whole));
}

std::string table_row(const Counts& counts, std::string_view place) {
  return fmt::format("{:>12} {:>6} {:>10} {:>16} {:>15}  {}\n", counts.warp_instructions,
                     ratio(counts.thread_instructions, counts.warp_instructions), counts.divergent_branches,
                     ratio(counts.global_sectors, counts.global_requests), counts.bank_conflicts, place);
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  for (u64 Counts::* member :
       {&Counts::warp_instructions, &Counts::thread_instructions, &Counts::branches, &Counts::divergent_branches,
        &Counts::global_requests, &Counts::global_sectors, &Counts::shared_requests, &Counts::bank_conflicts}) {
    this->*member += other.*member;
  }
  return *this;
}

std::string Profile::table() const {
  std::string text = "instructions  lanes  divergent  sectors/request  bank conflicts  line\n";
  for (const auto& [file, line, counts] : lines) {
    text += table_row(counts, fmt::format("{}:{}", file.empty() ? "PTX" : file, line));
  }
  return text + table_row(total, "all of " + kernel);
}

Profile simulator::make_profile(const Kernel& kernel, std::span<const Counts> counts) {
  std::map<std::pair<std::string_view, u32>, Counts> by_line;
  const std::vector<std::string>& files = kernel.module->files;
  for (std::size_t site = 0; site < counts.size(); ++site) {
    if (counts[site].warp_instructions == 0) { continue; }
    const emit::Instruction& instruction = *kernel.sites[site].instruction;
    const auto [file, line] = instruction.location;
    if (file == 0 || file > files.size()) {
      by_line[{{}, instruction.line}] += counts[site];
    } else {
      by_line[{files[file - 1], line}] += counts[site];
    }
  }
  Profile profile{.kernel = kernel.function->name};
  for (const auto& [place, own] : by_line) {
    profile.lines.push_back({std::string{place.first}, place.second, own});
    profile.total += own;
  }
  return profile;
}

}  // namespace ptxx
