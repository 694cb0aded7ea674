find_package(benchmark REQUIRED)

set(PTXX_PREBUILT_PEERS "" CACHE FILEPATH "A libptxx_peers.so to use instead of compiling the peers with nvcc")
if(PTXX_PREBUILT_PEERS)
  add_library(ptxx_peers SHARED IMPORTED)
  set_target_properties(ptxx_peers PROPERTIES IMPORTED_LOCATION ${PTXX_PREBUILT_PEERS})
else()
  add_subdirectory(peers)
endif()

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(ptxx_bench_harness STATIC ${sources})
target_include_directories(ptxx_bench_harness PUBLIC ..)
target_link_libraries(ptxx_bench_harness PUBLIC ptxx_runtime ptxx_peers PRIVATE fmt::fmt benchmark::benchmark)
ptxx_set_warnings(ptxx_bench_harness)
ptxx_group_by_folder(ptxx_bench_harness)

# Only the linter gets here without a toolkit.
find_package(CUDAToolkit QUIET)

# Each folder that holds *_bench.cpp files is one program.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_bench.cpp)
list(TRANSFORM files REPLACE "/.*" "" OUTPUT_VARIABLE families)
list(REMOVE_DUPLICATES families)
if(NOT TARGET CUDA::cublas)
  list(REMOVE_ITEM families matmul)
endif()
foreach(family IN LISTS families)
  ptxx_add_program(bench_${family} ${family} ptxx_bench_harness ptxx_algorithms benchmark::benchmark)
  target_include_directories(bench_${family} PRIVATE ${PROJECT_SOURCE_DIR}/library/include ${PROJECT_SOURCE_DIR}/samples)
  # A copy of the program works on another machine with the peers beside it.
  set_target_properties(bench_${family} PROPERTIES BUILD_RPATH $ORIGIN)
endforeach()

if(TARGET CUDA::nvrtc)
  target_link_libraries(bench_samples PRIVATE CUDA::nvrtc CUDA::cuda_driver)
else()
  set_source_files_properties(samples/first_result_bench.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(TARGET CUDA::cublas)
  target_link_libraries(bench_matmul PRIVATE CUDA::cublas)
endif()
