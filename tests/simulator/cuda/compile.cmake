# The simulator also runs what nvcc makes of the CUDA sources here. Without nvcc, those tests skip.
find_program(PTXX_NVCC nvcc)
find_path(PTXX_CUB_FOLDER cub/cub.cuh PATH_SUFFIXES cccl)
target_compile_definitions(test_simulator PRIVATE PTXX_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                                                  PTXX_COMPILED_CUDA="${CMAKE_CURRENT_BINARY_DIR}")
if(PTXX_NVCC)
  foreach(name IN ITEMS collectives ordinary)
    add_custom_command(OUTPUT ${name}.ptx DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name}.cu VERBATIM COMMAND_EXPAND_LISTS
      COMMAND ${PTXX_NVCC} -ptx -std=c++17 -arch=sm_90 -lineinfo "$<$<BOOL:${PTXX_CUB_FOLDER}>:-I${PTXX_CUB_FOLDER}>"
              ${CMAKE_CURRENT_LIST_DIR}/${name}.cu -o ${name}.ptx)
    target_sources(test_simulator PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
  endforeach()
endif()
