#include "support/must_not_compile.hpp"

template <class T>
void take_a_byte(T) {
  static_assert(sizeof(T) == 1, "this comes second, or first");
}

MUST_NOT_COMPILE("or first", int wide) { take_a_byte(wide); }

MUST_NOT_COMPILE("compiles", char narrow) { take_a_byte(narrow); }

MUST_NOT_COMPILE("comes second", long wide) {
  undeclared();
  take_a_byte(wide);
}

MUST_NOT_COMPILE("or first") {
  [](auto wide) { take_a_byte(wide); }(1.0);
}
