# The only code that nvcc compiles. This folder also builds on its own, to make a library for PTXX_PREBUILT_PEERS.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 90-real CACHE STRING "The GPUs that the peers are compiled for")
project(ptxx_peers LANGUAGES CXX CUDA)

find_package(CCCL 3.2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(ptxx_peers SHARED ${sources})
# CMake before 3.25.2 does not know that nvcc has C++20.
target_compile_options(ptxx_peers PRIVATE -std=c++20 -Xfatbin=-compress-all)
# Profiler ranges would be counted in the peers' times.
target_compile_definitions(ptxx_peers PRIVATE CCCL_DISABLE_NVTX)
target_include_directories(ptxx_peers PRIVATE ../../../samples)
set_target_properties(ptxx_peers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(ptxx_peers PRIVATE CCCL::CCCL)
