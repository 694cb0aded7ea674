#!/usr/bin/env python3
"""Turns the benchmarks' JSON into a Markdown table with geometric means, and an SVG plot of the headline rows."""
import argparse
import json
import math
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from xml.sax.saxutils import escape

SORT_DISTRIBUTIONS = ("uniform", "normal", "Zipf", "few distinct", "20-bit", "timestamps", "Morton", "clusters",
                      "periodic", "sorted", "reversed", "constant")
SORT_SIZES = ("2^24", "2^28")
# What the geometric mean over those distributions must reach, at each of those sizes.
SORT_TARGETS = {"u32": 2, "u64": 3, "u32+u32": 1.35, "u64+u32": 2.5}


@dataclass
class Row:
    name: str
    time: float
    peer_time: float
    peer: str
    stated_target: float
    copy_share: float
    scratch_bytes: float
    scratch_limit: float

    @property
    def ratio(self):
        return self.peer_time / self.time

    @property
    def target(self):
        return self.stated_target or 1.0

    @property
    def misses(self):
        return self.ratio < self.target or self.scratch_bytes > self.scratch_limit

    @property
    def family(self):
        return self.name.split("/")[0]

    @property
    def has_library_peer(self):
        """The other rows are measured against a copy, a CUDA C++ kernel or ptxx itself."""
        return self.peer.startswith(("Device", "thrust::"))


def read(paths):
    """Gives the devices, the rows and the failures. A later result replaces an earlier one of the same name."""
    devices, results = set(), {}
    for path in paths:
        run = json.loads(Path(path).read_text(encoding="utf-8") or "null")
        # A program that times no GPU, such as the simulator's, has no place in this table.
        if run and "device" in run["context"]:
            devices.add(run["context"]["device"])
            results.update({re.sub(r"/iterations:.*", "", result["name"]): result for result in run["benchmarks"]})
    rows = [Row(name, result["real_time"], result["peer_time"], result.get("label", ""), result["target"],
                result["copy_share"], result["scratch_bytes"], result["scratch_limit"])
            for name, result in results.items() if "error_message" not in result]
    failures = {name: result["error_message"] for name, result in results.items() if "error_message" in result}
    return sorted(devices), rows, failures


def markdown_table(heading, lines):
    rule = ["---"] + ["---:"] * (len(heading) - 1)
    return "".join("| " + " | ".join(cells) + " |\n" for cells in [heading, rule, *lines])


def summary(rows):
    compared = [row for row in rows if row.has_library_peer]
    groups = {family: [row for row in compared if row.family == family] for family in (row.family for row in compared)}
    groups["**Headline rows**"] = [row for row in compared if row.stated_target]
    groups["**Those not segmented**"] = [row for row in groups["**Headline rows**"] if "segmented" not in row.family]
    groups["**All rows**"] = compared
    return markdown_table(
        ["Against CUB and Thrust", "Rows", "Geometric mean", "Worst", "At target"],
        [[name, str(len(group)), f"{geometric_mean(row.ratio for row in group):.2f}x",
          f"{min(row.ratio for row in group):.2f}x", str(sum(row.ratio >= row.target for row in group))]
         for name, group in groups.items() if group])


def marked(text, missed):
    return f"**{text}**" if missed else text


def sort_means(rows):
    """A line for each type and size whose distributions have all been timed."""
    ratios = {row.name: row.ratio for row in rows}
    lines = []
    for (types, target), size in product(SORT_TARGETS.items(), SORT_SIZES):
        found = [(ratios.get(f"sort/{types}/{name}/{size}"), name) for name in SORT_DISTRIBUTIONS]
        if all(ratio for ratio, _ in found):
            mean = geometric_mean(ratio for ratio, _ in found)
            worst, worst_name = min(found)
            lines.append([f"`{types}`", size, marked(f"{mean:.2f}x", mean < target), f"{target:g}x",
                          f"{marked(f'{worst:.2f}x', worst < 1)} ({worst_name})"])
    heading = [f"Sorting {len(SORT_DISTRIBUTIONS)} distributions", "Size", "Geometric mean", "Target", "Worst"]
    return markdown_table(heading, lines) if lines else ""


def details(rows):
    return markdown_table(
        ["Work", "ptxx, µs", "Peer, µs", "Ratio", "Target", "Share of copy", "Scratch / limit, MiB", "Peer"],
        [[row.name, f"{row.time:.1f}", f"{row.peer_time:.1f}", marked(f"{row.ratio:.2f}x", row.ratio < row.target),
          f"{row.target:.3g}x", f"{row.copy_share:.0%}",
          marked(f"{row.scratch_bytes / 2**20:.0f} / {row.scratch_limit / 2**20:.0f}",
                 row.scratch_bytes > row.scratch_limit), row.peer or "copy bandwidth"] for row in rows])


def plot(rows, title):
    """One bar a row from 1x on a logarithmic axis, with a tick at its target."""
    left, width, top, pitch = 330, 480, 50, 16
    values = [1.0, 2.0] + [value for row in rows for value in (row.ratio, row.target)]
    low, high = math.floor(math.log2(min(values))), math.ceil(math.log2(max(values)))
    bottom = top + pitch * len(rows)

    def x(ratio):
        return round(left + width * (math.log2(ratio) - low) / (high - low), 1)

    def text(at, y, words, anchor="start"):
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(10, 18, title)]
    for grid in (2.0**power for power in range(low, high + 1)):
        parts += [f'<path d="M{x(grid)} {top}V{bottom}" stroke="#ddd"/>', text(x(grid), top - 6, f"{grid:g}x", "middle")]
    for y, row in zip(range(top, bottom, pitch), rows):
        colour = "#2a7ab0" if row.ratio >= row.target else "#d98a2b"
        parts += [text(left - 8, y + 12, row.name, "end"),
                  f'<path d="M{x(1)} {y + 8}H{x(row.ratio)}" stroke="{colour}" stroke-width="11"/>',
                  f'<path d="M{x(row.target)} {y + 1}v14" stroke="black"/>',
                  text(x(max(row.ratio, row.target, 1)) + 5, y + 12, f"{row.ratio:.2f}x")]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 60}" height="{bottom + 10}" '
            'font-family="sans-serif" font-size="11">\n' + "\n".join(parts) + "\n</svg>\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", help="files that --benchmark_out wrote")
    parser.add_argument("--plot", type=Path, help="where to write the SVG")
    parser.add_argument("--headline", action="store_true", help="list only the rows that state a target")
    parser.add_argument("--losses", action="store_true", help="list only the rows that miss, the worst first")
    arguments = parser.parse_args()

    devices, rows, failures = read(arguments.results)
    headline = [row for row in rows if row.stated_target]
    device = ", ".join(devices)
    print(f"Measured on {device}. Bold figures miss their target or limit.\n")
    print(summary(rows))
    if means := sort_means(rows):
        print(means)
    listed = headline if arguments.headline else rows
    if arguments.losses:
        listed = sorted((row for row in listed if row.misses), key=lambda row: row.ratio / row.target)
    print(details(listed))
    for name, message in failures.items():
        print(f"- **{name} failed:** {message}")
    if arguments.plot:
        title = f"The peer's time over ptxx's on {device}. A tick marks the target; an orange bar misses it."
        arguments.plot.write_text(plot(headline, title), encoding="utf-8")


if __name__ == "__main__":
    main()
