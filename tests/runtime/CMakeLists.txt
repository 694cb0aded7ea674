# What the runtime's tests need beyond their sources.

# Built into the program, so that it runs from any folder.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS nvcc/vector_add.ptx)
file(READ nvcc/vector_add.ptx text)
file(CONFIGURE OUTPUT vector_add.ptx.inc CONTENT "R\"ptx(@text@)ptx\"\n" @ONLY)
target_include_directories(test_runtime_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# A program that links this has it loaded under the driver's name, so ptxx finds it instead of any real driver.
add_library(ptxx_fake_driver SHARED driver/fake/fake_driver.cpp)
target_include_directories(ptxx_fake_driver PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/src
                           $<TARGET_PROPERTY:ptxx_runtime,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_features(ptxx_fake_driver PRIVATE cxx_std_20)
target_compile_options(ptxx_fake_driver PRIVATE -O0)
set_target_properties(ptxx_fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake)
ptxx_set_warnings(ptxx_fake_driver)
target_link_libraries(test_runtime_driver PRIVATE ptxx_fake_driver)
# The older kind of search path comes before LD_LIBRARY_PATH, which may name a real driver.
target_link_options(test_runtime_driver PRIVATE LINKER:--disable-new-dtags)

# One file is compiled by nvcc, where there is one. Enabling CUDA as a language would cost more than the file does.
find_package(CUDAToolkit 12.5 QUIET)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  set(folders $<TARGET_PROPERTY:ptxx_runtime,INTERFACE_INCLUDE_DIRECTORIES>)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/global_functions.o)
  add_custom_command(OUTPUT ${object} DEPENDS cuda/global_functions.cu DEPFILE ${object}.d COMMAND_EXPAND_LISTS
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -arch=sm_75 -Werror=all-warnings -Xcompiler=-fPIC
            "-I$<JOIN:${folders},;-I>" -MD -MF ${object}.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda/global_functions.cu -o ${object})
  # The program is declared in the parent folder, which cannot see this folder's rules.
  add_library(ptxx_global_functions STATIC ${object})
  set_target_properties(ptxx_global_functions PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(ptxx_global_functions PUBLIC ptxx_runtime CUDA::cudart_static)
  target_link_libraries(test_runtime_cuda PRIVATE ptxx_global_functions)
  target_include_directories(test_runtime_cuda PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/src)
  target_compile_definitions(test_runtime_cuda PRIVATE PTXX_HAS_TOOLKIT)
endif()
