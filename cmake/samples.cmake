# Each samples/NAME.cpp, and each folder samples/NAME that has a main.cpp, is a program sample_NAME. They are built when
# asked for by name, and for the tests. A folder that has a CMakeLists.txt, or no main.cpp, builds in its own way.
#
# A folder keeps its kernels in headers, which its benchmark includes as "NAME/FILE.hpp".

# These call no device-wide primitive, so they need not wait for those to be built.
set(language_samples mandelbrot matmul n_body normalise row_filter saxpy sparse_multiply stencil transpose)

function(ptxx_add_sample name)
  set(target sample_${name})
  add_executable(${target} EXCLUDE_FROM_ALL ${ARGN})
  if(name IN_LIST language_samples)
    target_link_libraries(${target} PRIVATE ptxx_collectives ptxx_runtime)
  else()
    target_link_libraries(${target} PRIVATE ptxx::ptxx)
  endif()
  target_link_libraries(${target} PRIVATE fmt::fmt)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY samples)
  ptxx_set_warnings(${target})
  ptxx_group_by_folder(${target})
  # As in a user's build with -Wextra: an option that may be left out needs a default initialiser.
  target_compile_options(${target} PRIVATE -Wmissing-field-initializers)
  # Enough for the checks on the host, and quicker to build.
  target_compile_options(${target} PRIVATE -O1)
  set(ptxx_samples ${ptxx_samples} ${name} PARENT_SCOPE)
endfunction()

file(GLOB files CONFIGURE_DEPENDS samples/*.cpp)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  ptxx_add_sample(${name} ${file})
endforeach()

file(GLOB files CONFIGURE_DEPENDS samples/*/main.cpp)
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  if(NOT EXISTS ${folder}/CMakeLists.txt)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    ptxx_add_sample(${name} ${sources})
  endif()
endforeach()
