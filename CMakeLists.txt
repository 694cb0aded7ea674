cmake_minimum_required(VERSION 3.25)

# -O3 takes much longer to compile, and the time that matters is spent on the GPU.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Compiler flags of a Release build")
endif()

project(ptxx VERSION 0.1.0 DESCRIPTION "GPU kernels as C++ expression templates that emit PTX" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
include(cmake/parts.cmake)

ptxx_add_part(emit emit)
ptxx_add_part(dsl dsl USES emit)
ptxx_add_part(simulator runtime/simulator INTERNAL USES emit)
ptxx_add_part(runtime runtime USES emit PRIVATELY simulator EXTRA_SOURCES runtime/driver)
ptxx_add_part(collectives library/collectives USES dsl)
ptxx_add_part(algorithms library/algorithms USES collectives runtime)
target_compile_definitions(ptxx_runtime PRIVATE
                           PTXX_VERSION=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})
ptxx_precompile(dsl ptxx/dsl.hpp)
ptxx_precompile(simulator ptxx/emit.hpp)
ptxx_precompile(algorithms ptxx/algorithms/base/views.hpp)

list(APPEND ptxx_include_folders ${PROJECT_SOURCE_DIR}/library/include)
ptxx_add_whole_library(ptxx)
add_library(ptxx::ptxx ALIAS ptxx)

option(PTXX_BUILD_COMMAND "Build the ptxx command, if CLI11 is installed" ${PROJECT_IS_TOP_LEVEL})
if(PTXX_BUILD_COMMAND)
  add_subdirectory(library/cli)
endif()

option(PTXX_INSTALL "Add ptxx to what `cmake --install` installs" ${PROJECT_IS_TOP_LEVEL})
if(PTXX_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/archive.cmake)
  include(cmake/samples.cmake)
  option(BUILD_TESTING "Build the tests and the samples" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
