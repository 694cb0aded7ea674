# A Python extension that needs no framework's headers, and so works with any version of PyTorch or CuPy.
cmake_minimum_required(VERSION 3.25)
project(ptxx_ops LANGUAGES CXX)

if(NOT TARGET ptxx::ptxx)
  find_package(ptxx 0.1 REQUIRED)
endif()
find_package(dlpack REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter Development.Module)

Python3_add_library(ptxx_ops_native MODULE extension.cpp)
target_link_libraries(ptxx_ops_native PRIVATE ptxx::ptxx dlpack::dlpack)
# With the stable interface, one build serves every Python from 3.9.
target_compile_definitions(ptxx_ops_native PRIVATE Py_LIMITED_API=0x03090000)
set_target_properties(ptxx_ops_native PROPERTIES SUFFIX .abi3.so)

foreach(script ptxx_ops.py with_cupy.py with_torch.py)
  configure_file(${script} ${script} COPYONLY)
endforeach()
