"""--disasm, and the Source pane's assembly."""
import os
import platform
import random
import re
import shutil
import unittest

import test_dsym
from pprof_records import MAPPING, Profile
from pseudo_terminal import TerminalCase
from screen_case import ScreenCase
from stack_profiles import message
from support import ROOT
from toolchain import ToolCase

TEXT = 0x401000

# The same function for each machine, with every instruction four bytes long. At 0x401000: a loop
# whose head is at +4, which calls the function itself at +8 and `helper` at +12, and jumps at +16.
X86 = """
    .byte 0x48, 0x83, 0xc0, 0x01
1:  .byte 0x48, 0x83, 0xc0, 0x02
    .byte 0x41, 0xff, 0x50, 0x08
    .byte 0x2e, 0x2e, 0xeb, helper - . - 1
    .byte 0x2e, 0x2e, 0x75, 1b - . - 1
"""
ARM64 = """
    add x0, x0, 1
1:  ldaddal x0, x1, [x2]
    blr x8
    bl helper
    tbnz w0, 3, 1b
"""
PROGRAM = """.text
.globl _start
.type _start, %function
_start: {}
.size _start, 20
.type helper, %function
helper: nop
    ret
.size helper, . - helper
"""


def profile_by_address(program, stacks):
    """{(leaf's offset, its caller's, ...): value}. A caller's address lies inside its call."""
    profile = Profile("cpu/count")
    profile.add(MAPPING, message((1, 1), (2, TEXT), (3, TEXT + 0x1000), (4, 0x1000), (5, profile.string(program))))
    for offset in {offset for stack in stacks for offset in stack}:
        profile.location(offset + 1, mapping=1, address=TEXT + offset)
    for stack, value in stacks.items():
        profile.sample([offset + 1 for offset in stack], value)
    return bytes(profile)


class AssemblyCase(ToolCase):
    def assemble(self, machine="aarch64"):
        """Returns the arguments that open a profile of it."""
        self.compile(self.write("empty.c", "int main(void) { return 0; }"), "empty")
        self.write("loop.s", PROGRAM.format(X86 if machine == "x86_64" else ".arch_extension lse" + ARM64))
        self.tool("clang", "-target", f"{machine}-linux-gnu", "-c", "loop.s")
        self.tool("ld.lld", "-z", "max-page-size=4096", f"-Ttext={TEXT:#x}", "loop.o", "-o", "loop")
        if machine == "aarch64" and not any(map(shutil.which, ["llvm-objdump", "aarch64-linux-gnu-objdump"])):
            self.skipTest("needs an objdump for AArch64")
        stacks = {(4,): 50, (8, 11, 11): 7, (16, 11): 3, (20, 15): 20}
        return "loop", self.write("p", profile_by_address("loop", stacks))

    def only(self, *programs):
        """An environment in which no other program is found."""
        folder = self.folder / "-".join(["bin", *programs])
        folder.mkdir(exist_ok=True)
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")
            (folder / program).symlink_to(shutil.which(program))
        return os.environ | {"PATH": str(folder)}

    def counts(self, function, *args, **options):
        """{address: (self, total)}"""
        return {int(row["address"], 16): (int(row["self"]), int(row["total"]))
                for row in self.table(f"--disasm=^{function}$", *args, **options)}


class Report(AssemblyCase):
    def check_machine(self, machine, program, texts):
        inputs, environment = self.assemble(machine), self.only(program)
        self.assertEqual(self.counts("_start", *inputs, env=environment),
                         {TEXT: (0, 0), TEXT + 4: (50, 50), TEXT + 8: (7, 10), TEXT + 12: (0, 20), TEXT + 16: (3, 3)})
        shown = self.output("--disasm=_start", *inputs, env=environment)
        self.assertEqual(re.findall(r"(\w+) > ", shown), ["401004"])
        for text in *texts, r"0x401014 <helper>\n", "just after the instruction that stalled":
            self.assertRegex(shown, text)

    def test_x86_64_by_binutils(self):
        self.check_machine("x86_64", "x86_64-linux-gnu-objdump", [r"add +\$0x2,%rax"])

    def test_x86_64_by_llvm(self):
        self.check_machine("x86_64", "llvm-objdump", [r"addq +\$(0x)?2, %rax"])

    def test_aarch64_by_binutils(self):
        self.check_machine("aarch64", "aarch64-linux-gnu-objdump", ["ldaddal x0, x1"])

    def test_aarch64_by_llvm(self):
        self.check_machine("aarch64", "llvm-objdump", ["ldaddal x0, x1"])

    def test_columns(self):
        self.assertEqual(list(self.table("--disasm=helper", *self.assemble())[0]),
                         ["function", "address", "self", "total", "instruction", "line"])

    def test_it_says_what_to_install(self):
        self.assertRegex(self.refusal("--disasm=.", *self.assemble(), env=self.only()), "install binutils.*llvm")

    def test_it_says_what_the_profile_lacks(self):
        self.assertIn("no addresses", self.refusal("--disasm=.", self.write("folded", "a;b 1\n")))
        self.assertIn("name it on the command line", self.refusal("--disasm=.", self.assemble()[1]))

    def test_steps_and_comparisons(self):
        inputs = self.assemble()
        self.assertEqual(self.counts("_start", "--hide=helper", *inputs)[TEXT + 12], (20, 20))
        self.write("old", profile_by_address("loop", {(4,): 80}))
        self.assertEqual(self.counts("_start", "--diff=old", *inputs)[TEXT + 4], (-30, -30))
        kept = self.counts("_start", "--diff=old", "-drop_negative", *inputs)
        self.assertEqual((kept[TEXT + 4], kept[TEXT + 8]), ((0, 0), (7, 10)))

    def test_means(self):
        self.assertEqual(self.counts("_start", "-mean", *self.assemble())[TEXT + 4], (1, 1))


@unittest.skipUnless(platform.machine() in ("x86_64", "aarch64") and shutil.which("objdump"), "needs objdump")
class Recordings(AssemblyCase):
    def build(self, *flags):
        self.write("histogram.c", (ROOT / "examples/histogram.c").read_text().replace("< 400", "< 100"))
        return self.compile("histogram.c", "histogram", "-O2", "-fno-omit-frame-pointer", *flags)

    def test_counts_equal_perf_annotate_s(self):
        for flags in ["-pie", "-fpie"], ["-no-pie"]:
            self.build(*flags)
            try:
                self.tool("perf", "record", "-N", "-g", "-e", "cpu-clock:u", "-o", "perf.data", "./histogram")
            except AssertionError:
                self.skipTest("perf cannot record here")
            for function in "fill", "tally":
                theirs = self.tool("perf", "annotate", "-i", "perf.data", "--stdio", "-n", "-s", function)
                expected = {int(address, 16): int(count)
                            for count, address in re.findall(r"(?m)^ +(\d+) : +([0-9a-f]+):", theirs)}
                ours = self.counts(function, "--metric=samples")
                self.assertGreater(sum(expected.values()), 0)
                self.assertEqual({address: own for address, (own, _) in ours.items()}, expected)

    def record_with_gperftools(self, *flags):
        self.build(*flags)
        self.tool("./histogram", env=os.environ | {"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "cpu.prof",
                                                   "CPUPROFILE_FREQUENCY": "1000"})
        if not (self.folder / "cpu.prof").exists():
            self.skipTest("needs gperftools")

    def test_instructions_add_up_to_their_lines_and_survive_an_export(self):
        self.record_with_gperftools()
        for function in "main", "fill", "tally":
            rows = self.table(f"--disasm=^{function}$", "histogram", "cpu.prof")
            for line in self.table(f"--list=^{function}$", "histogram", "cpu.prof"):
                self.assertEqual(sum(int(row["total"]) for row in rows if row["line"] == line["line"]),
                                 int(line["total"]))
        self.assertRegex(self.output("--disasm=tally", "histogram", "cpu.prof"),
                         r"histogram\.c:\d+  counts\[values\[i\] % buckets\]\+\+;\n")
        self.output("--export=pprof", "-o", "named", "histogram", "cpu.prof")
        self.assertEqual(self.counts("tally", "histogram", "named"), self.counts("tally", "histogram", "cpu.prof"))

    def test_a_stripped_program_with_its_debug_file(self):
        self.record_with_gperftools()
        expected = self.table("--disasm=tally", "histogram", "cpu.prof")
        self.tool("objcopy", "--only-keep-debug", "histogram", "apart")
        self.tool("strip", "histogram")
        self.assertEqual(self.table("--disasm=tally", "histogram", "apart", "cpu.prof"), expected)

    def test_a_rebuilt_program_is_refused_even_without_a_build_id(self):
        self.record_with_gperftools("-Wl,--build-id=none")
        self.output("--export=pprof", "-o", "named", "histogram", "cpu.prof")
        self.write("histogram.c", "\n" * 50 + (self.folder / "histogram.c").read_text())
        self.compile("histogram.c", "histogram", "-O2", "-fno-omit-frame-pointer", "-Wl,--build-id=none")
        self.assertIn("another build", self.refusal("--disasm=tally", "histogram", "named"))


class Apple(AssemblyCase):
    llvm, link, release, sample = (getattr(test_dsym.Bundles, name) for name in ("llvm", "link", "release", "sample"))

    def test_a_sample_with_its_program_and_dsym(self):
        bundle = self.release()
        inputs = bundle, "Shop", self.sample(images=False)
        own = test_dsym.TEXT - test_dsym.LOAD
        self.assertEqual(self.counts("total", *inputs)[self.build.leaf + own], (7, 7))
        self.assertEqual(self.counts("main", *inputs)[self.build.returns - 4 + own][1], 7)
        self.assertIn("name the program too", self.refusal("--disasm=total", bundle, "hang.txt"))


class RandomKeys(AssemblyCase, TerminalCase):
    def test_no_keys_break_it(self):
        self.start(*self.assemble())
        self.wait_for("q quit")
        chance = random.Random(1)
        for _ in range(40):
            self.set_size(*chance.choice([(80, 24), (80, 24), (7, 4), (1, 1), (200, 60)]))
            self.type("5" + "".join(chance.choices([*"AAjjkllhgG<>\r\r\r\x7f\x7fbdmuuuyR12", "/a\r", "x5"], k=12)))
            self.repaint()
        self.type("5q")
        self.finish()


class Pane(AssemblyCase, ScreenCase):
    HOTTEST = "«50 50 62.5% 401004 › ldaddal x0, x1, [x2]»"

    def open_loop(self):
        self.open("--pane=flat", *self.assemble())
        self.press("g A", self.HOTTEST, "A source")

    def test_enter_follows_a_jump_and_backspace_returns(self):
        self.open_loop()
        self.press("G")
        self.expect_words("› 401004 › ldaddal", "│ 401008", "401010 tbnz")
        self.press("Enter", self.HOTTEST)
        self.press("BSpace")
        self.expect_words("0x401004»")

    def test_enter_follows_a_call(self):
        self.open_loop()
        self.press("Right Right Enter", "20 20 25.0% all helper\nhelper, in loop\n«20 20 25.0% 401014 nop»")
        self.press("BSpace", "«- 20 25.0% 40100c bl 0x401014 <helper>»")

    def test_the_samples_say_where_a_call_through_a_register_leads(self):
        self.open_loop()
        self.press("Right Enter", self.HOTTEST)

    def test_a_function_without_samples_can_be_followed_into(self):
        self.open("--ignore=helper", *self.assemble())
        self.press("A j j Enter", "no samples in this view\n...\n401014 nop")
        self.press("BSpace", "« 40100c bl 0x401014 <helper>»")

    def test_skid_is_explained(self):
        self.open_loop()
        self.press("x")
        self.expect_words("This is called skid")

    def test_without_a_program_it_says_so_and_goes_back(self):
        self.open_shop()
        self.press("A")
        self.expect_words("No instructions to show: the profile gives no addresses here.")
        self.press("Enter BSpace Right > x q A", bottom="A assembly")


class Sideways(ScreenCase):
    def test_source_scrolls(self):
        self.write("f.c", "".join(f"word{i:03} " for i in range(20)) + "\n")
        self.open("--pane=source", self.write("p", bytes(Profile("cpu/count").stack("f@f.c@1", 1))))
        self.press(">")
        self.expect_words("1 ‹ord002 word003")
        self.press("> " * 30)
        self.expect_words("1 ‹ord018 word019»")
        self.press("< " * 30)
        self.expect_words("1 word000 word001")
