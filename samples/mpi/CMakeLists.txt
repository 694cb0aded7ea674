# A sort and a histogram over MPI ranks, with one device each.
cmake_minimum_required(VERSION 3.25)
project(across_ranks LANGUAGES CXX)

if(NOT TARGET ptxx::ptxx)
  find_package(ptxx 0.1 REQUIRED)
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(sample_mpi main.cpp across_ranks.cpp)
target_link_libraries(sample_mpi PRIVATE ptxx::ptxx MPI::MPI_CXX)
set_target_properties(sample_mpi PROPERTIES OUTPUT_NAME across_ranks)
