find_package(Catch2 3.3 REQUIRED)
find_package(Python3 REQUIRED)
find_package(dlpack QUIET)

add_library(ptxx_test_support STATIC support/assembler.cpp support/errors.cpp support/inputs.cpp)
target_include_directories(ptxx_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ptxx_test_support PRIVATE ptxx_emit fmt::fmt Catch2::Catch2)
target_compile_options(ptxx_test_support PRIVATE -O1)
ptxx_set_warnings(ptxx_test_support)
ptxx_group_by_folder(ptxx_test_support)

# The modules that tests load are dumped here, and assembled when all have run.
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_test(NAME modules/clear COMMAND ${CMAKE_COMMAND} -E rm -rf ${modules})
add_test(NAME modules/assemble COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/assemble_modules.sh ${modules})
set_tests_properties(modules/clear PROPERTIES FIXTURES_SETUP modules)
set_tests_properties(modules/assemble PROPERTIES FIXTURES_CLEANUP modules SKIP_RETURN_CODE 77 PROCESSORS 2)

function(ptxx_assemble_modules_of test)
  set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED modules ENVIRONMENT PTXX_DUMP=${modules}/${test})
endfunction()

# Each folder under tests/LAYER that holds *_test.cpp files is one program, named after its path.
function(ptxx_add_tests layer)
  cmake_parse_arguments(PARSE_ARGV 1 tests ASSEMBLE "" "LINK;VARIANTS")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${layer}/*_test.cpp)
  list(TRANSFORM files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    string(MAKE_C_IDENTIFIER "test_${folder}" target)
    ptxx_add_program(${target} ${folder} ptxx_test_support ${tests_LINK} Catch2::Catch2WithMain)
    # Tests spend their time in the library, and optimising them would triple the build.
    target_compile_options(${target} PRIVATE -O0)
    # A program whose cases all skip has not failed.
    add_test(NAME ${folder} COMMAND ${target} --allow-running-no-tests)
    # The same again on the simulator, each time with another seed and the limits of an architecture.
    set(seed 0)
    foreach(chip IN LISTS tests_VARIANTS)
      math(EXPR seed "${seed} + 1")
      add_test(NAME ${folder}/${chip} COMMAND ${target} ~[own_simulator] --allow-running-no-tests)
      set_tests_properties(${folder}/${chip} PROPERTIES
                           ENVIRONMENT "PTXX_DEVICE=simulator;PTXX_SEED=${seed};PTXX_TARGET=${chip}")
    endforeach()
    if(tests_ASSEMBLE)
      ptxx_assemble_modules_of(${folder})
    endif()
  endforeach()
endfunction()

ptxx_add_tests(support/checks LINK ptxx_emit)
ptxx_add_tests(emit LINK ptxx_emit)
target_compile_definitions(test_emit PRIVATE PTXX_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
ptxx_add_tests(simulator LINK ptxx_simulator)
include(simulator/cuda/compile.cmake)
ptxx_add_tests(runtime LINK ptxx_runtime)
add_subdirectory(runtime)
ptxx_add_tests(dsl LINK ptxx_dsl ptxx_runtime ASSEMBLE)
ptxx_add_tests(collectives LINK ptxx_collectives ptxx_runtime ASSEMBLE VARIANTS sm_75 sm_80)
ptxx_add_tests(algorithms LINK ptxx_algorithms ASSEMBLE VARIANTS sm_75 sm_80)
# Its references sort millions of keys on the host.
target_compile_options(test_algorithms_checked PRIVATE -O1)
# Cases tagged [.alone] take much of a GPU's memory, and the runtime's measure it, so nothing may run beside them.
foreach(family checked codecs histogram permute segmented sort)
  add_test(NAME algorithms/${family}/alone COMMAND test_algorithms_${family} [alone] --allow-running-no-tests)
  set_tests_properties(algorithms/${family}/alone PROPERTIES RUN_SERIAL ON)
endforeach()
set_tests_properties(runtime/core runtime/cuda PROPERTIES RUN_SERIAL ON)
# One case asks the host for more memory than it has.
set_tests_properties(runtime/core PROPERTIES ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)

# Each file in a folder called must_not_compile is one run of the compiler.
list(TRANSFORM ptxx_include_folders PREPEND -I OUTPUT_VARIABLE include_flags)
set(check_refusals ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/support/must_not_compile.py)
set(compiler ${CMAKE_CXX_COMPILER} -std=c++20 ${include_flags} -I${CMAKE_CURRENT_SOURCE_DIR})
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  list(APPEND compiler -ferror-limit=0)
endif()
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER files INCLUDE REGEX /must_not_compile/)
foreach(file IN LISTS files)
  add_test(NAME ${file} COMMAND ${check_refusals} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${compiler})
endforeach()
# This one has a case for each way of going wrong, and the checker must report exactly those.
set_tests_properties(support/checks/must_not_compile/flawed.cpp PROPERTIES PASS_REGULAR_EXPRESSION
  "^[^\n]*\"compiles\", but found no error\n[^\n]*\"comes second\", but found error[^\n]*\n$")

foreach(name IN LISTS ptxx_samples)
  set_target_properties(sample_${name} PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME samples/${name} COMMAND sample_${name})
  ptxx_assemble_modules_of(samples/${name})
endforeach()

include(samples.cmake)

# Stands for a test that needs something that is not installed.
function(ptxx_skip_test name missing)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${name}: SKIPPED: ${missing} is not installed")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

add_subdirectory(cli)
add_subdirectory(interop)
add_subdirectory(manual)
add_subdirectory(package)

option(PTXX_BUILD_BENCHMARKS "Build the benchmarks, which need Google Benchmark, nvcc and CCCL 3.2" OFF)
if(PTXX_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
