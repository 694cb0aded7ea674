#include "support/inputs.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::inline testing {

std::vector<std::size_t> awkward_sizes(std::size_t largest) {
  std::vector<std::size_t> sizes{0,    1,      2,      3,       17,        31,        32,        33,
                                 255,  256,    257,    1000,    1024,      1025,      4095,      4097,
                                 8192, 16'411, 65'537, 262'143, 1'000'003, 4'194'305, 16'777'213};
  std::erase_if(sizes, [=](std::size_t size) { return size > largest; });
  return sizes;
}

// SplitMix64.
u64 Random::bits() {
  u64 mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

double Random::fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

void Random::fill(void* bytes, std::size_t count) {
  for (std::size_t done = 0; done < count; done += sizeof(u64)) {
    const u64 word = bits();
    std::memcpy(static_cast<char*>(bytes) + done, &word, std::min(sizeof word, count - done));
  }
}

}  // namespace ptxx::inline testing
