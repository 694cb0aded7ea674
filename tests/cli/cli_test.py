#!/usr/bin/env python3
"""Usage: cli_test.py PTXX [TEST...]

Runs the ptxx command as its users do.
"""
import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PTXX = Path(sys.argv.pop(1)).resolve()
ROOT = Path(__file__).resolve().parents[2]

SAMPLE = """.version 7.0
.target sm_75
.address_size 64
.const .align 4 .b8 table[40];
// ptxx: dynamic_shared_bytes 512
.visible .entry stage(.param .u64 data, .param .align 4 .b8 pair[8]) .reqntid 16, 8, 1
{
  .reg .b32 %r<2>;
  .reg .b64 %d;
  .shared .align 4 .b8 tile[1024];
  ld.param.u64 %d, [data];
  ld.global.u32 %r0, [%d];
  ld.global.u32 %r1, [%d+4];
  st.shared.u32 [tile], %r0;  // Größe
again:
  ret;
}
.visible .entry idle() { ret; }
"""

REPORT = """PTX 7.0 for sm_75, with 2 kernels
Registers and occupancy need a GPU

stage(u64 data, b8[8] pair)
  launch        .reqntid 16 x 8 x 1
  memory        1024 bytes shared, 512 dynamic shared, 0 local, 40 constant
  instructions  5
                2 ld.global, 1 ld.param, 1 ret, 1 st.shared

idle()
  launch        any shape
  memory        0 bytes shared, 0 dynamic shared, 0 local, 40 constant
  instructions  1
                1 ret
"""


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def ptxx(self, line, given=b"", status=0, device="simulator"):
        """Returns standard output, or for a failure standard error."""
        result = subprocess.run(["bash", "-o", "pipefail", "-ec", f"ptxx {line}"], input=given, capture_output=True,
                                cwd=self.folder, check=False,
                                env={**os.environ, "PATH": f"{PTXX.parent}:{os.environ['PATH']}", "PTXX_DEVICE": device})
        self.assertEqual(result.returncode, status, f"ptxx {line}: {result.stderr.decode()}")
        return (result.stderr if status else result.stdout).decode()

    def listed(self):
        return [line.split()[0] for line in self.ptxx("list").splitlines()]


class Usage(CommandTest):
    def test_help_names_every_command_and_option(self):
        for line, words in {"--help": "devices list dump inspect status", "inspect -h": "--kernel --block",
                            "dump --help": "--all --type --target --size --output"}.items():
            text = self.ptxx(line)
            for word in words.split():
                self.assertIn(word, text)
        self.assertRegex(self.ptxx("--version"), r"^ptxx \d+\.\d+\.\d+\n$")

    def test_a_wrong_command_line_gives_status_2_and_the_way_out(self):
        for line, advice in {
                "": "Usage: ptxx",
                "dupm reduce": "no command 'dupm'; did you mean 'dump'?",
                "frobnicate": "choose from devices, list, dump, inspect",
                "--versoin": "did you mean '--version'?",
                "list everything": "everything",
                "dump": "name a primitive",
                "dump reduce --all": "excludes",
                "dump radix_srot": "no primitive 'radix_srot'; did you mean 'radix_sort'?",
                "dump RadixSort": "did you mean 'radix_sort'?",
                "dump scan": "'inclusive_scan' or 'exclusive_scan'",
                "dump reduce --taget=sm_80": "no option '--taget'; did you mean '--target'?",
                "dump reduce --target sm90": "did you mean 'sm_90'?",
                "dump reduce --target sm_70": "no target 'sm_70'",
                "dump reduce --type F32": "did you mean 'f32'?",
                "dump reduce --type double": "choose from i8, u8",
                "dump reduce --size 0": "not in range",
                "dump reduce --size=-1": "not in range",
                "dump reduce --size many": "many",
                "dump reduce --output ''": "--output",
                "dump histogram --type f32": "histogram takes integers, not f32",
                "dump hex_encode --type u32": "hex_encode takes u8, not u32",
                "inspect": "file is required",
                "inspect - --kernel stgae": "did you mean 'stage'?",
        }.items():
            with self.subTest(line):
                self.assertIn(advice, self.ptxx(line, SAMPLE.encode(), status=2))

    def test_output_that_cannot_be_written_gives_status_1(self):
        for line in ("list", "--help", "dump radix_sort"):
            self.assertIn("No space left", self.ptxx(f"{line} >/dev/full", status=1))
        self.assertIn("No space left", self.ptxx("list >/dev/null; stdbuf -oL ptxx --help >/dev/full", status=1))
        self.assertIn("cannot write '/dev/null/fill.ptx'", self.ptxx("dump fill -o /dev/null", status=1))

    def test_devices_has_the_simulator(self):
        self.assertRegex(self.ptxx("devices"), r"(?m)^simulator +ptxx simulator \(sm_90\): 4 multiprocessors")

    def test_the_manuals_commands_work(self):
        lines = re.findall(r"(?m)^ptxx (.*)", "".join(re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/cli.md").read_text())))
        self.assertTrue(lines)
        for line in lines:
            self.ptxx(line)


class Dump(CommandTest):
    def test_the_list_has_every_function_that_takes_a_stream(self):
        headers = "".join(path.read_text() for path in (ROOT / "library/algorithms/include").rglob("*.hpp"))
        public = re.sub(r"(?s)namespace algorithms \{.*?\}  // namespace algorithms", "", headers)
        self.assertCountEqual(self.listed(), set(re.findall(r"(\w+)\(\s*OnStream \w+", public)))

    def test_every_primitive_is_written_to_a_folder(self):
        written = self.ptxx("dump --all --size 1 --output 'new/my ptx'").splitlines()
        self.assertEqual(written, [f"new/my ptx/{name}.ptx" for name in self.listed()])
        for path in written:
            self.assertIn(".entry", (self.folder / path).read_text())

    def test_a_type_leaves_out_only_the_primitives_that_do_not_take_it(self):
        left_out = re.findall(r"ptxx: (\w+) takes", self.ptxx("dump --all --type f16 --target sm_75 -o ptx 2>&1"))
        self.assertEqual(left_out, ["histogram", "hex_encode", "hex_decode", "base64_encode", "base64_decode"])
        self.assertEqual(len(list((self.folder / "ptx").iterdir())), len(self.listed()) - len(left_out))

    def test_options_reach_the_text(self):
        text = self.ptxx("dump reduce --type f64 --target sm_80")
        self.assertRegex(text, r"(?s)\.target sm_80\n.*add\.rn\.f64")
        self.assertNotEqual(self.ptxx("dump radix_sort --size 100"), self.ptxx("dump radix_sort"))

    def test_a_dump_has_the_kernels_that_the_call_loads(self):
        os.environ["PTXX_DUMP"] = str(self.folder / "loaded")
        self.addCleanup(os.environ.pop, "PTXX_DUMP")
        text = self.ptxx("dump radix_sort")
        bodies = lambda ptx: re.findall(r"(?ms)^\{$.*?^\}$", re.sub(r"_\d+\b", "", ptx))
        loaded = [body for path in (self.folder / "loaded").iterdir() for body in bodies(path.read_text())]
        self.assertGreater(len(loaded), 1)
        self.assertCountEqual(bodies(text), loaded)

    @unittest.skipUnless(shutil.which("ptxas"), "ptxas is not on the PATH")
    def test_several_modules_assemble_as_one_file(self):
        self.ptxx("dump inclusive_scan exclusive_scan top_k --type f32 > all.ptx; ptxas -O0 -arch=sm_90 all.ptx")


class Inspect(CommandTest):
    def test_the_report_is_the_same_however_the_file_was_saved(self):
        for form, text in {"plain": SAMPLE, "CRLF": SAMPLE.replace("\n", "\r\n"), "CR": SAMPLE.replace("\n", "\r"),
                           "BOM": "\ufeff" + SAMPLE, "tabs": SAMPLE.replace("  ", "\t"), "NUL": SAMPLE + "\0",
                           "no last line end": SAMPLE.rstrip(), "comment": "/* a\n b */\n\n" + SAMPLE}.items():
            with self.subTest(form):
                self.assertEqual(self.ptxx("inspect -", text.encode()), REPORT)
        (self.folder / "my é.ptx").write_bytes(SAMPLE.encode("latin-1"))
        self.assertEqual(self.ptxx("inspect 'my é.ptx'"), REPORT)

    def test_one_kernel_can_be_chosen(self):
        self.assertNotIn("stage", self.ptxx("inspect - --kernel idle", SAMPLE.encode()))

    def test_other_peoples_ptx_is_read(self):
        for path in (ROOT / "tests/fixtures/nvcc").glob("*.ptx"):
            report = self.ptxx("inspect -", path.read_bytes())
            self.assertEqual(re.findall(r"(?m)^(\w+)\(", report), re.findall(r"\.entry (\w+)", path.read_text()))

    def test_what_is_not_ptx_is_named(self):
        for cause, given in {"it is empty": b"\n", "UTF-16": SAMPLE.encode("utf-16"), "cubin": b"\x7fELF\2\1\1\0",
                             "gzip": gzip.compress(SAMPLE.encode()), "nvcc -ptx": b"#include <cstdio>\n",
                             "cuobjdump -xptx": b"\nFatbin ptx code:\n====\n" + SAMPLE.encode(),
                             "PTX line 12": SAMPLE.replace("[%d];", "[%e];").encode()}.items():
            with self.subTest(cause):
                self.assertRegex(self.ptxx("inspect -", given, status=1), f"^ptxx: standard input: .*{cause}")
        for path, cause in {"absent": "No such file", ".": "Is a directory", "/dev/zero": "over the limit"}.items():
            self.assertRegex(self.ptxx(f"inspect {path}", status=1), f"^ptxx: {path}: .*{cause}")

    def test_a_gpu_adds_registers_and_occupancy(self):
        if not re.search(r"(?m)^0 ", self.ptxx("devices")):
            self.skipTest("needs a GPU")
        report = self.ptxx("inspect - --block 64", SAMPLE.encode(), device="gpu")
        self.assertRegex(report, r"registers +[1-9]\d* a thread")
        self.assertEqual(re.findall(r"occupancy +[1-9]\d+%: .* in blocks of (\d+)", report), ["128", "64"])
        newer = SAMPLE.replace("sm_75", "sm_121a").replace("7.0", "8.8")
        self.assertRegex(self.ptxx("inspect -", newer.encode(), device="gpu"), r"(?s)refuses it.*2 ld\.global")


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    for test, reason in outcome.skipped:
        print(f"{test.id()}: SKIPPED: {reason}")
    sys.exit(not outcome.wasSuccessful())
