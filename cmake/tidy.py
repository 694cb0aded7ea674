#!/usr/bin/env python3
"""Usage: tidy.py BUILD_FOLDER PATH...

Runs clang-tidy over the translation units that hold a source under a PATH, and reports what it finds under the PATHs.
"""
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def sources_of(unit):
    """A folder's unit is a generated list of includes."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(source) for source in re.findall(r'#include "(.*)"', unit.read_text())]


def main(build, *paths):
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    units = [unit for unit in sorted({Path(command["file"]) for command in commands})
             if any(source.is_relative_to(path) for source in sources_of(unit) for path in paths)]
    under_paths = "^(" + "|".join(map(re.escape, paths)) + ")"

    def check(unit):
        result = subprocess.run(["clang-tidy-22", "-p", build, "--quiet", f"--header-filter={under_paths}", unit],
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(check, units))
    print(f"clang-tidy: {clean} of {len(units)} translation units are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
