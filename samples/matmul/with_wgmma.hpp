// The product on sm_90. Blocks stay resident and take tile after tile. In each, one thread keeps a ring of stages
// filled with tensor copies, while the other warpgroups multiply. Tensor copies also see to the ragged edges.
#pragma once

#include "matrix.hpp"

namespace samples::matmul {

struct WgmmaTuning {
  /// One block's part of the result.
  MatrixShape tile{128, 256};
  /// The warpgroups that multiply, each for its own rows.
  u32 consumers = 2;
  u32 stages = 4;
  /// The blocks of a cluster lie under each other, and each copies a share of their `b` to all.
  u32 cluster = 2;
  /// In rows of clusters.
  u32 band = 8;
  /// How many squares of results a consumer may have on their way out.
  u32 outgoing = 2;
};

/// The stage that a thread has come to, and the parity of its round.
struct RingPosition {
  u32 stages;
  Var<u32> stage{};
  Var<u32> parity{};

  void advance() {
    if_ (++stage == stages) {
      stage = 0;
      parity ^= 1;
    }
  }
};

/// What the threads of a block share, and what they do.
class WgmmaBlock {
 public:
  static constexpr MatrixShape square{64, 64};
  /// A warp holds this many rows of each square.
  static constexpr u32 warp_rows = 16;

  WgmmaBlock(const WgmmaTuning& tuning, const Value<u32>& m, const Value<u32>& n, const Value<u32>& k)
      : tuning_(tuning),
        rows_(tiles_in(m, tuning.tile.rows * tuning.cluster)),
        columns_(tiles_in(n, tuning.tile.columns)),
        steps_(tiles_in(k, depth)) {
    const u32 panels = tuning.tile.columns / square.columns;
    if (tuning.tile.columns % (square.columns * tuning.cluster) != 0 ||
        tuning.tile.rows % (square.rows * tuning.consumers) != 0 || tuning.stages < 2 ||
        tuning.tile.rows / tuning.consumers / square.rows * panels % tuning.outgoing != 0) {
      throw_trace_error("a tile's squares must divide among its cluster, consumers and outgoing, in 2 stages or more");
    }
    if_ (thread_index() < tuning.stages) {
      filled_[thread_index()].initialise(1);
      emptied_[thread_index()].initialise(tuning.cluster * tuning.consumers * warpgroup_size / warp_size);
    }
  }

  void produce(const AnyTensor& a, const AnyTensor& b) const {
    const u32 own_panels = tuning_.tile.columns / square.columns / tuning_.cluster;
    RingPosition ring{tuning_.stages};
    for_each_tile([&](const Value<u32>& row, const Value<u32>& column) {
      for (const Value step : range(steps_)) {
        emptied_[ring.stage].wait(ring.parity ^ 1);
        const PhaseBarrier filled = filled_[ring.stage];
        filled.arrive_expecting((tuning_.tile.rows + tuning_.tile.columns) * depth * u32{sizeof(bf16)});
        tensor_load(a_in(ring.stage).at(0, 0), a, {step * depth, row}, filled);
        for (u32 own = 0; own < own_panels; ++own) {
          const Value panel = cluster_rank() * own_panels + own;
          const Shared<bf16> to = b_in(ring.stage).tile(square, 0, panel).at(0, 0);
          const Coordinates start{column + panel * square.columns, step * depth};
          if (tuning_.cluster == 1) {
            tensor_load(to, b, start, filled);
          } else {
            tensor_multicast(to, b, start, filled, (1U << tuning_.cluster) - 1);
          }
        }
        ring.advance();
      }
    });
  }

  void consume(const Value<u32>& consumer, const AnyTensor& c) const {
    const u32 own_rows = tuning_.tile.rows / tuning_.consumers;
    WarpgroupAccumulator<f32> sum{{own_rows, tuning_.tile.columns}};
    RingPosition ring{tuning_.stages};
    for_each_tile([&](const Value<u32>& row, const Value<u32>& column) {
      Var previous = ring.stage;
      for (const Value step : range(steps_)) {
        filled_[ring.stage].wait(ring.parity);
        wgmma_fence();
        wgmma(sum, a_in(ring.stage).tile({own_rows, depth}, consumer, 0), b_in(ring.stage), step != 0);
        wgmma_commit();
        // This step's product keeps the tensor cores busy while the last one's stage is handed back.
        wgmma_wait(1);
        if_ (step != 0) { hand_back(previous); }
        previous = ring.stage;
        ring.advance();
      }
      wgmma_wait();
      hand_back(previous);
      write_out(sum, consumer, c, row + consumer * own_rows, column);
    });
    wait_for_bulk_stores(BulkStage::read);
  }

 private:
  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    for (const Value tile : range(cluster_index(), rows_ * columns_, cluster_count())) {
      const TilePlace place = place_of(tile, rows_, columns_, tuning_.band);
      visit((place.down * tuning_.cluster + cluster_rank()) * tuning_.tile.rows, place.across * tuning_.tile.columns);
    }
  }

  [[nodiscard]] SharedMatrix<bf16> a_in(const Value<u32>& stage) const {
    return a_stages_.tile({tuning_.tile.rows, depth}, stage, 0);
  }
  [[nodiscard]] SharedMatrix<bf16> b_in(const Value<u32>& stage) const {
    return b_stages_.tile({depth, tuning_.tile.columns}, 0, stage);
  }

  /// Every block of the cluster writes to the stage, so each warp tells them all that it has finished with it.
  void hand_back(const Value<u32>& stage) const {
    if_ (lane_index() < tuning_.cluster) { emptied_[stage].in_block(lane_index()).signal(); }
  }

  /// Each warp sends its own rows, so it waits for no other.
  void write_out(const WarpgroupAccumulator<f32>& sum, const Value<u32>& consumer, const AnyTensor& c,
                 const Value<u32>& row, const Value<u32>& column) const {
    const u32 columns = sum.shape().columns / square.columns;
    const Value own_row = warp_index() % (square.rows / warp_rows) * warp_rows;
    for (u32 index = 0; index < sum.shape().rows / square.rows * columns; ++index) {
      const SharedMatrix<bf16> staged =
          results_.tile(square, consumer * tuning_.outgoing + index % tuning_.outgoing, 0);
      if_ (lane_index() == 0) { wait_for_bulk_groups(tuning_.outgoing - 1, BulkStage::read); }
      sync_warp();
      sum.tile(square, index / columns, index % columns).converted<bf16>().store(staged);
      fence_bulk_copies();
      sync_warp();
      if_ (lane_index() == 0) {
        tensor_store(c, {column + index % columns * square.columns, row + index / columns * square.rows + own_row},
                     staged.at(own_row, 0));
        commit_bulk_stores();
      }
    }
  }

  WgmmaTuning tuning_;
  /// The clusters' tiles, and the steps of each.
  Value<u32> rows_;
  Value<u32> columns_;
  Value<u32> steps_;
  SharedMatrix<bf16> a_stages_{{tuning_.stages * tuning_.tile.rows, depth}};
  SharedMatrix<bf16> b_stages_{{depth, tuning_.stages* tuning_.tile.columns}};
  SharedMatrix<bf16> results_{{tuning_.consumers * tuning_.outgoing * square.rows, square.columns}};
  PhaseBarriers filled_{tuning_.stages};
  PhaseBarriers emptied_{tuning_.stages};
};

inline auto wgmma_kernel(const WgmmaTuning& tuning) {
  return kernel("matmul_wgmma",
                {.block = (1 + tuning.consumers) * warpgroup_size, .cluster = tuning.cluster, .min_blocks = 1},
                [tuning](GlobalTensor<const bf16, 2> a, GlobalTensor<const bf16, 2> b, GlobalTensor<bf16, 2> c,
                         Value<u32> m, Value<u32> n, Value<u32> k) {
                  const WgmmaBlock block{tuning, m, n, k};
                  sync_cluster();
                  const Value group = warpgroup_index();
                  // Three warpgroups start with 168 registers each, which is too few for the sums.
                  const bool trades_registers = tuning.consumers == 2;
                  if_ (group == 0) {
                    if (trades_registers) { shrink_registers(40); }
                    if_ (thread_index() == 0) { block.produce(a, b); }
                  } else {
                    if (trades_registers) { grow_registers(232); }
                    block.consume(group - 1, c);
                  }
                  // No block may end while another still signals it.
                  sync_cluster();
                });
}

/// Multiplies aligned matrices that are not empty. `c` is as wide as `b`, rounded up to whole pieces.
class WgmmaProduct {
 public:
  explicit WgmmaProduct(const WgmmaTuning& tuning = {}) : tuning_(tuning), kernel_(wgmma_kernel(tuning)) {}

  /// How many blocks it would take if each had one tile.
  [[nodiscard]] u32 blocks_for(const Output& c) const {
    return tuning_.cluster * tiles_in(c.rows, tuning_.tile.rows * tuning_.cluster) *
           tiles_in(c.columns, tuning_.tile.columns);
  }

  void operator()(const Stream& stream, const Input& a, const Input& b, const Output& c) const {
    const Device& device = stream.device();
    const auto map_of = [&]<class T>(const Matrix<T>& matrix, u32 box_rows) {
      return TensorMap<T, 2>{device,
                             matrix.data,
                             {.size = {matrix.columns, matrix.rows},
                              .strides = {matrix.pitch},
                              .box = {depth, box_rows},
                              .swizzle = Swizzle::bytes_128}};
    };
    const auto loaded = device.load(kernel_);
    const u32 resident = static_cast<u32>(loaded.resident_clusters(device)) * tuning_.cluster;
    stream.launch(loaded, {.grid = std::min(blocks_for(c), resident)}, map_of(a, tuning_.tile.rows), map_of(b, depth),
                  map_of(c, WgmmaBlock::warp_rows), c.rows, c.columns, a.columns);
  }

 private:
  WgmmaTuning tuning_;
  decltype(wgmma_kernel({})) kernel_;
};

}  // namespace samples::matmul
