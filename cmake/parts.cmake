# How ptxx's own code is compiled.

option(PTXX_WARNINGS_AS_ERRORS "Fail on any compiler warning in ptxx's own code" OFF)

function(ptxx_set_warnings target)
  # Designated initialisers leave members at their defaults on purpose.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wsign-conversion;-Wshadow;-Wno-missing-field-initializers>")
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${PTXX_WARNINGS_AS_ERRORS})
endfunction()

# Compiles each folder's sources as one translation unit, since the standard headers cost more than most files do.
function(ptxx_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# One layer: FOLDER/include is all that other layers see, and only those that name it in USES or PRIVATELY. Users
# see it too, unless it is INTERNAL.
function(ptxx_add_part name folder)
  cmake_parse_arguments(PARSE_ARGV 2 part INTERNAL "" "USES;PRIVATELY;EXTRA_SOURCES")
  set(target ptxx_${name})
  set(patterns ${folder}/src ${part_EXTRA_SOURCES})
  list(TRANSFORM patterns APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(TRANSFORM part_USES PREPEND ptxx_)
  list(TRANSFORM part_PRIVATELY PREPEND ptxx_)
  if(NOT part_INTERNAL)
    set(ptxx_include_folders ${ptxx_include_folders} ${PROJECT_SOURCE_DIR}/${folder}/include PARENT_SCOPE)
  endif()
  set(ptxx_objects ${ptxx_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)

  add_library(${target} STATIC ${sources})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC ${folder}/include PRIVATE ${folder}/src)
  target_link_libraries(${target} PUBLIC ${part_USES}
                        PRIVATE ${part_PRIVATELY} fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF EXCLUDE_FROM_ALL ON)
  # Position-independent code would otherwise never inline a function that has external linkage.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  ptxx_set_warnings(${target})
  ptxx_group_by_folder(${target})
endfunction()

# For a layer of many folders, which spends up to half of its build on HEADER and the standard library. A compiler cache
# saves more than that, and would be defeated.
function(ptxx_precompile name header)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(ptxx_${name} PRIVATE <${header}> <fmt/core.h> <algorithm> <deque> <functional> <map>)
  endif()
endfunction()

# The library file that users link: every part's objects and headers. Further arguments go to add_library.
function(ptxx_add_whole_library target)
  add_library(${target} ${ARGN} ${ptxx_objects})
  target_compile_features(${target} PUBLIC cxx_std_20)
  foreach(folder IN LISTS ptxx_include_folders)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${folder}>)
  endforeach()
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
  # Before 1.0, a minor release may change the interface.
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# A program of our own, from every source in FOLDER.
function(ptxx_add_program target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${ARGN} fmt::fmt Threads::Threads)
  ptxx_set_warnings(${target})
  # Grouping makes a clean build faster and an edit slower, so here it is the caller's choice.
  if(CMAKE_UNITY_BUILD)
    ptxx_group_by_folder(${target})
  endif()
endfunction()
