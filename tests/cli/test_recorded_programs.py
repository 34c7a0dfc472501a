"""Which files give a perf.data its names: only those that are known to be what was recorded."""
import os
import re

from perf_records import DIR_FORMAT, IN_KERNEL, KERNEL, KERNEL_TEXT, Recording
from support import FIXTURES, Case
from toolchain import ToolCase

BASE = 0x550000000000
DIGEST = bytes(range(1, 21))
CACHED = f".debug/.build-id/{DIGEST.hex()[:2]}/{DIGEST.hex()[2:]}"
CALLS = """#include <stdlib.h>
void __longer_but_reserved(void) __attribute__((alias("leaf")));
void longest_and_also_weak(void) __attribute__((weak, alias("leaf")));
void longer_name(void) __attribute__((alias("leaf")));
void leaf(void) { srand(1); }
int main(void)
{
    leaf();
    return 0;
}
"""


class HomeCase(Case):
    """perf's cache is in the test's folder."""

    def run_ncprof(self, *args, **options):
        return super().run_ncprof(*args, env={"HOME": str(self.folder), "PATH": ""}, **options)

    def notes(self, *args):
        return " ".join(self.info(*args, "perf.data")["note"])


class Programs(HomeCase, ToolCase):
    def build(self, source=FIXTURES / "symbols" / "inlined.c", level="-O2"):
        self.compile(source, "tool", level, "-fPIE", "-pie", f"-Wl,--build-id=0x{DIGEST.hex()}")
        self.address = {name: int(address, 16)
                        for address, name in re.findall(r"(\w+) [Tt] (\w+)", self.tool("nm", "tool"))}

    def record(self, *chain, path="tool", **evidence):
        recording = Recording()
        recording.mmap(str(self.folder / path), BASE, 0x100000, **(evidence or {"build_id": DIGEST}))
        recording.sample(*(BASE + address for address in chain or [self.address["hidden"]]))
        self.write("perf.data", recording.file())

    def rebuild(self):
        self.compile(FIXTURES / "symbols" / "inlined.c", "tool", "-O0", "-Wl,--build-id")

    def assert_named(self, *args):
        self.assertRegex(" ".join(self.top("--by=lines", *args, "perf.data")), r"hidden \S*inlined\.c:\d+")
        self.assertNotIn("no symbols", self.notes(*args))

    def assert_unnamed(self):
        self.assertEqual(list(self.top("perf.data")), [f"tool+{self.address['hidden']:#x}"])
        self.assertRegex(self.notes(), r"no symbols for \S*/tool")

    def test_rebuilt_program_comes_from_the_cache_or_the_user(self):
        self.build()
        self.record()
        self.assert_named()
        original = (self.folder / "tool").read_bytes()
        self.rebuild()
        self.assert_unnamed()
        self.assertIn(DIGEST.hex(), self.notes())
        self.assertIn("not the build that was profiled", self.refusal("tool", "perf.data"))
        self.assert_named(self.write("kept/renamed", original))
        self.assert_named("--symbols=kept")
        self.write(CACHED + "/elf", original)
        self.assert_named()
        self.assert_named("tool")

    def test_stripped_program_is_joined_with_its_debug_file(self):
        self.build()
        self.tool("objcopy", "--only-keep-debug", "--compress-debug-sections", "tool", "extra")
        self.tool("strip", "tool")
        self.record(inode=(self.folder / "tool").stat().st_ino)
        self.assertIn("only the exported names are left in tool", self.notes())
        self.assert_named("--symbols=extra")
        self.record()
        self.assert_named("--symbols=extra")
        self.write(CACHED + "/debug", (self.folder / "extra").read_bytes())
        self.assert_named()

    def test_without_an_id_a_newer_file_is_not_trusted(self):
        self.build()
        self.record(inode=(self.folder / "tool").stat().st_ino)
        self.assert_named()
        later = (self.folder / "perf.data").stat().st_mtime + 5
        os.utime(self.folder / "tool", (later, later))
        self.assert_unnamed()
        self.assert_named("tool")

    def test_only_regular_files_are_opened(self):
        self.build()
        self.record()
        (self.folder / "tool").unlink()
        os.mkfifo(self.folder / "tool")
        self.assert_unnamed()

    def test_aliases_stubs_and_the_line_of_a_call(self):
        self.build(self.write("calls.c", CALLS), "-O0")
        listing = self.tool("objdump", "-d", "--no-show-raw-insn", "tool")
        stub = re.search(r"(?m)^(\w+) <srand@plt>:", listing)
        if not stub:
            self.skipTest("the compiler makes no stubs")
        returns = [int(re.search(rf"<(?:{callee})>\n *(\w+):", listing)[1], 16)
                   for callee in ("srand@plt", "leaf|longer_name|longest_and_also_weak|__longer_but_reserved")]
        self.record(int(stub[1], 16), *returns)
        (stack,) = self.stacks("--by=lines", "perf.data")
        self.assertEqual(re.sub(r"\S*calls\.c", "", stack), "main :8;longer_name :5;srand@plt")


def kallsyms(text, modules=""):
    return "".join(f"{text + offset:016x} {kind} {name}\n" for offset, kind, name in (
        (0, "T", "_stext"), (0, "T", "_text"), (0x40, "t", "copy"), (0x80, "T", "start_kernel"),
        (0x100, "T", "_etext"))) + modules


class Kernel(HomeCase):
    MODULE = 0xFFFFFFFFC0100000

    def recording(self):
        recording = Recording()
        recording.kernel()
        recording.kernel("/lib/modules/6.1/snd-hda.ko.xz", self.MODULE, 0x1000)
        recording.build_id("[kernel.kallsyms]", DIGEST, KERNEL)
        recording.sample(IN_KERNEL, self.MODULE + 0x14, KERNEL_TEXT + 0x48)
        return recording

    def test_another_kernel_is_not_named_from_ours(self):
        self.write("perf.data", self.recording().file())
        self.assertRegex(*self.stacks("perf.data"), r"^\[kernel.kallsyms\]\+0x\w+;snd-hda.ko.xz\+0x\w+$")
        self.assertIn("[kernel.kallsyms] (build id 0102", self.notes())

    def test_list_from_another_boot(self):
        self.write("perf.data", self.recording().file())
        listing = kallsyms(KERNEL_TEXT + 0x3400000, f"{self.MODULE:x} t other\t[snd_hda]\n")
        self.assertRegex(*self.stacks(f"--symbols={self.write('saved', listing)}", "perf.data"), "^copy;snd-hda")
        self.write(CACHED + "/kallsyms", listing)
        self.assertRegex(*self.stacks("perf.data"), "^copy;snd-hda")

    def test_hidden_addresses_name_nothing(self):
        self.write("perf.data", self.recording().file())
        self.write(CACHED + "/kallsyms", re.sub(r"(?m)^\w+", "0" * 16, kallsyms(KERNEL_TEXT)))
        self.assertRegex(*self.stacks("perf.data"), r"^\[kernel")

    def test_module_only_where_it_lay(self):
        recording = self.recording()
        recording.features[DIR_FORMAT] = recording.pack("Q", 0)
        self.write("run/data", recording.file())
        for start, owner, expected in ((self.MODULE, "snd_hda", "^copy;play$"), (self.MODULE, "ext4", ";snd-hda"),
                                       (self.MODULE - 0x1000, "snd_hda", ";snd-hda")):
            self.write("run/kcore_dir/kallsyms", kallsyms(KERNEL_TEXT, f"{start + 0x10:x} t play\t[{owner}]\n"))
            self.assertRegex(*self.stacks("run"), expected)


class GeneratedCode(HomeCase):
    def test_the_last_function_at_an_address_wins(self):
        recording = Recording()
        recording.mmap("//anon", BASE, offset=BASE, pid=2**30)
        recording.sample(BASE + 0x14, BASE + 0x41, pid=2**30)
        self.write("perf.data", recording.file())
        name = self.write(f"maps/perf-{2**30}.map", f"{BASE + 0x10:x} 20 old\n0x{BASE + 0x10:x} 0x8 new one\n")
        self.assertIn(f"perf-{2**30}.map", self.notes())
        self.assertRegex(*self.stacks(f"--symbols={name}", "perf.data"), r"0x\w+;new one$")
