# Somebody else's project. It finds an installed ptxx, or fetches one if given a repository.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(PTXX_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(ptxx GIT_REPOSITORY ${PTXX_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(ptxx)
else()
  find_package(ptxx 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE ptxx::ptxx)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
# Otherwise the compiler would hide warnings in ptxx's headers.
set_target_properties(consumer PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
