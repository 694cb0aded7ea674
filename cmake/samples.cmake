# Each samples/NAME.cpp, and the folder samples/demo, is a program sample_NAME. They are built when asked for by name,
# and for the tests.

file(GLOB files CONFIGURE_DEPENDS samples/*.cpp)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_executable(sample_${name} ${file})
  target_link_libraries(sample_${name} PRIVATE ptxx::ptxx)
  ptxx_set_warnings(sample_${name})
  list(APPEND ptxx_samples ${name})
endforeach()

file(GLOB files CONFIGURE_DEPENDS samples/demo/*.cpp)
if(files)
  ptxx_add_program(sample_demo samples/demo ptxx::ptxx)
  list(APPEND ptxx_samples demo)
endif()

foreach(name IN LISTS ptxx_samples)
  set_target_properties(sample_${name} PROPERTIES EXCLUDE_FROM_ALL ON OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY samples)
  # As in a user's build with -Wextra: an option that may be left out needs a default initialiser.
  target_compile_options(sample_${name} PRIVATE -Wmissing-field-initializers)
endforeach()
