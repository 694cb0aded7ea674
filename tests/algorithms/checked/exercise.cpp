#include "algorithms/checked/workloads.hpp"
#include "support/inputs.hpp"

namespace ptxx::checked {

Exercise::Exercise(const Stream& stream, const Workload& workload, std::size_t length, u64 seed)
    : stream_(stream), workload_(&workload), in_(stream.allocate<u32>(length)), out_(stream.allocate<u32>(length)) {
  redraw(seed);
}

void Exercise::redraw(u64 seed) {
  input_ = random_vector<u32>(in_.size(), seed);
  stream_.upload(input_, in_);
  expected_ = workload_->expected(input_);
  expected_.resize(in_.size());
}

void Exercise::enqueue() const {
  stream_.fill_bytes(out_, 0);
  workload_->enqueue(stream_, in_, out_);
}

bool Exercise::is_right() const { return stream_.download(out_) == expected_; }

bool Exercise::input_is_intact() const { return stream_.download(in_) == input_; }

}  // namespace ptxx::checked
