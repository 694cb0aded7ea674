# The parser's fuzzer is a project of its own, because it needs Clang and an instrumented copy of emit.
cmake_minimum_required(VERSION 3.25)
project(ptxx_fuzz LANGUAGES CXX)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                    -D_GLIBCXX_ASSERTIONS)
add_subdirectory(../.. ptxx EXCLUDE_FROM_ALL)

add_executable(parse_fuzzer parse_fuzzer.cpp)
target_link_libraries(parse_fuzzer PRIVATE ptxx_emit)
target_link_options(parse_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
ptxx_set_warnings(parse_fuzzer)
