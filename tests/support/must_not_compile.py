#!/usr/bin/env python3
"""Usage: must_not_compile.py FILE COMPILER [FLAG...]

Compiles FILE once, and checks that the first error of each MUST_NOT_COMPILE case contains the case's sentence.
A case reaches to the next one. A compiler reports each template instantiation once, so two cases of one file
must not fail in the very same one.
"""
import os
import re
import subprocess
import sys

CASE = re.compile(r'^MUST_NOT_COMPILE\(\s*"((?:[^"\\]|\\.)*)"', re.MULTILINE)
NEW_CONTEXT = re.compile(r"[^:]+: (In|At) ")
DIAGNOSTIC = re.compile(r"(?P<file>[^:]+):(?P<line>\d+):\d+: +(?P<text>.*)")


def read_cases(path):
    """Maps each case's first line to its sentence."""
    with open(path, encoding="utf-8") as file:
        source = file.read()
    return {source.count("\n", 0, case.start()) + 1: re.sub(r"\\(.)", r"\1", case[1]) for case in CASE.finditer(source)}


def errors_by_line(output, path):
    """Gives [line, message] for each error. The line is the one of `path` that led to it, or 0."""
    errors = []
    required_from = 0
    for said in output.splitlines():
        if NEW_CONTEXT.match(said):
            required_from = 0
        diagnostic = DIAGNOSTIC.match(said)
        if not diagnostic:
            continue
        line = int(diagnostic["line"]) if diagnostic["file"] == path else 0
        text = diagnostic["text"]
        if text.startswith(("error:", "fatal error:")):
            errors.append([required_from or line, text])
        elif line and text.startswith("note:"):
            # Clang names the origin after the error, and so does GCC for a macro.
            if errors and ("requested here" in text or not errors[-1][0]):
                errors[-1][0] = line
        elif line:
            # GCC names the origin of an instantiation before its errors.
            required_from = line
    return errors


def main(path, *compiler):
    cases = read_cases(path)
    result = subprocess.run([*compiler, "-fsyntax-only", "-w", path], stderr=subprocess.PIPE, text=True, check=False,
                            env={**os.environ, "LC_ALL": "C"})
    first_errors = {}
    for line, message in errors_by_line(result.stderr, path):
        first_errors.setdefault(max((start for start in cases if start <= line), default=0), message)

    failures = [] if cases else [f"{path}: has no MUST_NOT_COMPILE case"]
    if 0 in first_errors:
        failures.append(f"{path}: outside any case: {first_errors[0]}")
    for line, sentence in cases.items():
        found = first_errors.get(line, "no error")
        if line not in first_errors or sentence not in found:
            failures.append(f'{path}:{line}: expected "{sentence}", but found {found}')
    print("\n".join(failures) or f"{len(cases)} cases were refused with their sentences")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
