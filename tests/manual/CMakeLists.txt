# The manual's examples are one translation unit, since the headers cost more than a page does.

set(PTXX_MANUAL_PAGES "" CACHE STRING "The pages whose examples are tested, such as docs/ptx.md; by default all")
set(patterns ${PTXX_MANUAL_PAGES})
if(NOT patterns)
  set(patterns README.md docs/*.md)
endif()
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB pages CONFIGURE_DEPENDS ${patterns})
if(NOT dlpack_FOUND)
  list(FILTER pages EXCLUDE REGEX /interop.md$)
  ptxx_skip_test(manual/interop DLPack)
endif()

add_custom_command(OUTPUT examples.cpp DEPENDS extract.py ${pages} VERBATIM
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract.py examples.cpp ${pages})
add_library(manual_examples OBJECT examples.cpp)
target_include_directories(manual_examples PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(manual_examples PUBLIC ptxx::ptxx $<TARGET_NAME_IF_EXISTS:dlpack::dlpack>)
# An example may leave a result unused, and reuse a name.
target_compile_options(manual_examples PUBLIC -O0 PRIVATE -Wall -Wextra -Wno-unused)
set_target_properties(manual_examples PROPERTIES COMPILE_WARNING_AS_ERROR ${PTXX_WARNINGS_AS_ERRORS}
                      EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

ptxx_add_program(test_manual . manual_examples)
add_test(NAME manual COMMAND test_manual)
