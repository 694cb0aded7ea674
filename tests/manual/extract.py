#!/usr/bin/env python3
"""Usage: extract.py OUTPUT PAGE...

Writes the C++ of the pages as one source file, with a function for each page. docs/building.md has the rules.
"""
import json
import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^ *(?:```(?P<info>[^\n]*)\n(?P<shown>.*?)^ *```$"
                   r"|<!-- (?P<hidden_info>cpp(?: file)?)(?P<hidden>\s.*?)-->$)", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def translate(page, function):
    """The page's includes, its declarations and its function."""
    text = page.read_text()
    includes, declarations, body = [], [], []
    scopes = open_braces = 0
    for block in BLOCK.finditer(text):
        part = "shown" if block["hidden"] is None else "hidden"
        info, code = block["info"] or block["hidden_info"] or "", block[part]
        if info.split()[:1] != ["cpp"]:
            body.append(f'shown = R"shown({code})shown";')
            continue
        includes += INCLUDE.findall(code)
        line = text.count("\n", 0, block.start(part)) + 1
        code = f"#line {line} {json.dumps(str(page))}\n{INCLUDE.sub('', code)}"
        if "int main()" in code:
            program = f"{function}_program_{line}"
            declarations.append(f"namespace {program} {{\n{code.replace('int main()', 'void run()')}}}")
            body.append(f"{program}::run();")
        elif info == "cpp file":
            declarations.append(code)
        else:
            # A new scope lets a block use earlier blocks' names, and declare them again.
            body.append(code if open_braces else "{\n" + code)
            scopes += not open_braces
            open_braces += code.count("{") - code.count("}")
    return [*includes, *declarations,
            f"void {function}([[maybe_unused]] const Device& device, [[maybe_unused]] Stream& stream) {{",
            *body, "stream.synchronize();", "}" * scopes + "}",
            f"const bool {function}_added = add_page({json.dumps(page.stem)}, {function});"]


def main(output, *pages):
    lines = ['#include "manual/page.hpp"']
    for number, page in enumerate(pages):
        lines += translate(Path(page), f"page_{number}")
    Path(output).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
