// Marks code that the compiler must refuse. must_not_compile.py reads these marks.
#pragma once

#define PTXX_CASE_AT(line) must_not_compile_##line
#define PTXX_CASE(line) PTXX_CASE_AT(line)

/// Begins a function whose first error must contain `sentence`. Its parameters may follow:
/// `MUST_NOT_COMPILE("write Value x", Global<f32> in) { ... }`.
#define MUST_NOT_COMPILE(sentence, ...) void PTXX_CASE(__LINE__)(__VA_ARGS__)
