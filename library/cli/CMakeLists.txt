find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
  message(STATUS "ptxx: CLI11 2.1 was not found, so the ptxx command is left out")
  return()
endif()

ptxx_add_program(ptxx_cli src ptxx::ptxx CLI11::CLI11)
ptxx_group_by_folder(ptxx_cli)
# It spends its time in the library, and optimising CLI11 would take longer than building the rest.
target_compile_options(ptxx_cli PRIVATE -O0)
set_target_properties(ptxx_cli PROPERTIES OUTPUT_NAME ptxx RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
