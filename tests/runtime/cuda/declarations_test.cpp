// ptxx's own declarations of the driver API, against the toolkit's.
#include <catch2/catch_test_macros.hpp>

#ifdef PTXX_HAS_TOOLKIT

#include "driver/api.hpp"

#include <cuda.h>

using namespace ptxx;
using namespace runtime::driver;

namespace {

template <class T>
constexpr std::pair<bool, std::size_t> shape_of{std::is_pointer_v<T>, sizeof(std::array<T, 1>)};

template <class... Ours, class... Theirs>
bool same_shape(const Entry<Ours...>& /*ours*/, CUresult (* /*theirs*/)(Theirs...)) {
  using Shapes = std::vector<std::pair<bool, std::size_t>>;
  return Shapes{shape_of<Ours>...} == Shapes{shape_of<Theirs>...};
}

}  // namespace

#define PTXX_CONSTANT(ours, theirs, value) static_assert(code::ours == static_cast<int>(theirs));
#include "driver/constants.def"

static_assert(sizeof(PoolProperties) == sizeof(CUmemPoolProps));
static_assert(offsetof(PoolProperties, device) == offsetof(CUmemPoolProps, location.id));
static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(sizeof(LaunchConfiguration) == sizeof(CUlaunchConfig));
static_assert(offsetof(LaunchConfiguration, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(LaunchConfiguration, attribute_count) == offsetof(CUlaunchConfig, numAttrs));

static_assert(attributes::max_threads_per_block == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
static_assert(attributes::shared_memory_size == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
static_assert(attributes::const_memory_size == CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
static_assert(attributes::local_memory_size == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
static_assert(attributes::num_regs == CU_FUNC_ATTRIBUTE_NUM_REGS);
static_assert(attributes::virtual_arch == CU_FUNC_ATTRIBUTE_PTX_VERSION);
static_assert(attributes::binary_arch == CU_FUNC_ATTRIBUTE_BINARY_VERSION);
static_assert(attributes::cache_mode_ca == CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
static_assert(attributes::requires_cluster_dims == CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);

TEST_CASE("every driver function is declared as cuda.h declares it") {
  if (CUDA_VERSION < 13000) { SKIP("older headers give some of these names to earlier versions"); }
  std::string different;
#define PTXX_ENTRY(ours, theirs, ...) different += same_shape(Api{}.ours, decltype(&theirs){}) ? "" : #theirs " ";
#include "driver/entry_points.def"
  CHECK(different.empty());
}

#else

TEST_CASE("ptxx agrees with, and works beside, the CUDA toolkit") { SKIP("needs the CUDA toolkit"); }

#endif
