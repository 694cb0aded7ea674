function(ptxx_add_package_test way compiler)
  add_test(NAME package/${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way} ${PROJECT_BINARY_DIR} ${compiler})
  set_tests_properties(package/${way} PROPERTIES SKIP_RETURN_CODE 77 ${ARGN})
endfunction()

# These use the library that is already built. Installing writes a manifest into the build folder, so they take turns.
ptxx_add_package_test(find_package ${CMAKE_CXX_COMPILER} RESOURCE_LOCK install)
ptxx_add_package_test(pkg-config clang++ RESOURCE_LOCK install)
ptxx_add_package_test(archive ${CMAKE_CXX_COMPILER} RESOURCE_LOCK install)

# The same objects, linked as a shared library.
ptxx_add_whole_library(ptxx_shared SHARED)
ptxx_add_program(shared_consumer consumer ptxx_shared)
add_test(NAME package/shared COMMAND shared_consumer)

# The other compiler builds the library once more. It is the longest test, so it starts first.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  ptxx_add_package_test(fetch_content g++ COST 1000)
else()
  ptxx_add_package_test(fetch_content clang++ COST 1000)
endif()
