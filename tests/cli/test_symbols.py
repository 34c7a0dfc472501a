"""Symbols for bare addresses, held against addr2line."""
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

from screen_case import ScreenCase
from stack_profiles import message
from support import FIXTURES, NCPROF, Case
from toolchain import ToolCase

SOURCE = FIXTURES / "symbols" / "inlined.c"
BASE = 0x7F1200000000
PAGE = 4096


def pprof(addresses, mapping=None, path="", build_id=""):
    """One sample at each address, weighing its place in the list. `mapping` is (start, offset)."""
    fields = [(1, message((1, 1), (2, 2)))]
    if mapping:
        start, offset = mapping
        fields.append((3, message((1, 1), (2, start), (3, start + 0x100000), (4, offset), (5, 3), (6, 4))))
    for place, address in enumerate(addresses, 1):
        fields += [(2, message((1, place), (2, place))),
                   (4, message((1, place), (2, int(bool(mapping))), (3, address)))]
    return message(*fields, *[(6, text.encode()) for text in ("", "samples", "count", path, build_id)])


class Symbols(ToolCase):
    def build(self, name, *flags):
        """Compiles, and finds every address of two functions, and what addr2line says of each."""
        self.compile(SOURCE, name, "-O2", "-Wl,--build-id", *flags)
        found = re.findall(r"(?m)^(\w+) (\w+) [Tt] (?:hidden|visible)$", self.tool("nm", "-S", name))
        self.addresses = [int(start, 16) + i for start, size in found for i in range(int(size, 16))]
        self.frames = [re.findall(r"(\w+)\n.*:(\d+)", text) for text in re.split(
            r"(?m)^0x\w+\n", self.tool("addr2line", "-afi", "-e", name, *map(hex, self.addresses)))[1:]]
        headers = self.tool("readelf", "-lnW", name)
        self.build_id = re.search(r"Build ID: (\w+)", headers)[1]
        self.offset, self.start = (int(number, 16) // PAGE * PAGE for number in
                                   re.search(r"LOAD +(\w+) (\w+) .* R E", headers).groups())
        return name

    def record(self, path, base=BASE, build_id=None):
        return self.write("profile", pprof([base + address for address in self.addresses],
                                           (base + self.start, self.offset), path,
                                           self.build_id if build_id is None else build_id))

    def expected_stacks(self, inlined=True):
        stacks = {}
        for place, frames in enumerate(self.frames, 1):
            stack = ";".join(name for name, _ in reversed(frames if inlined else frames[-1:]))
            stacks[stack] = stacks.get(stack, 0) + place
        return stacks

    def assert_resolved(self, *args, **options):
        self.assertIn("hidden;middle;innermost", self.expected_stacks())
        self.assertEqual(self.stacks(*args, **options), self.expected_stacks())
        expected = {}
        for place, frames in enumerate(self.frames, 1):
            for frame in frames:
                expected[frame] = expected.get(frame, 0) + place
        self.assertEqual({re.fullmatch(r"(\w+) .*inlined\.c:(\d+)", name).groups(): total
                          for name, (_, total) in self.top("--by=lines", *args, **options).items()},
                         expected)

    def test_position_independent_program(self):
        self.assert_resolved(self.build("tool", "-fPIE", "-pie"), self.record("/opt/tool"))

    def test_segment_whose_address_is_not_its_offset(self):
        self.build("tool", "-fPIE", "-pie", "-Wl,-Ttext-segment=0x200000")
        self.assert_resolved("tool", self.record("/opt/tool", base=0))
        self.build("libwork.so", "-shared", "-fPIC", "-Wl,-Ttext-segment=0x200000")
        self.assert_resolved("libwork.so", self.record("/lib/libwork.so"))

    def test_fixed_program_with_and_without_mappings(self):
        self.build("tool", "-no-pie", "-gdwarf-4")
        self.assert_resolved("tool", self.record("/opt/renamed", base=0, build_id=""))
        self.assert_resolved("--symbols=tool", self.write("profile", pprof(self.addresses)))

    def test_library_by_build_id_or_name(self):
        self.build("libwork.so", "-shared", "-fPIC")
        self.assert_resolved("libwork.so", self.record("/lib/other.so"))
        self.assert_resolved("libwork.so", self.record("/lib/libwork.so.1.2", build_id=""))
        stranger = self.record("/lib/other.so", build_id="")
        self.assertNotIn("hidden", self.top("libwork.so", stranger))
        self.assertIn("none of the profile's modules", " ".join(self.info("libwork.so", stranger)["note"]))

    def test_separate_debug_file(self):
        profile = self.build("tool", "-fPIE", "-pie") and self.record("/opt/tool")
        self.tool("objcopy", "--only-keep-debug", "--compress-debug-sections", "tool", "extra")
        self.tool("strip", "tool")
        self.assertIn("stripped", " ".join(self.info("tool", profile)["note"]))
        for files in (["tool", "extra"], ["extra", "tool"], ["extra"]):
            self.assert_resolved(*files, profile)
        self.tool("objcopy", "--add-gnu-debuglink=extra", "tool")
        self.assert_resolved("tool", profile)
        self.compile(SOURCE, "extra", "-O0")
        self.assertNotIn("hidden", self.top("tool", profile))

    def test_symbol_table_or_listing_alone(self):
        profile = self.build("tool", "-fPIE", "-pie") and self.record("/opt/tool")
        self.tool("strip", "--strip-debug", "tool")
        for symbols in ("tool", self.write("names", self.tool("nm", "tool"))):
            self.assertEqual(self.stacks(f"--symbols={symbols}", profile), self.expected_stacks(False))

    def test_another_build_is_refused(self):
        self.build("tool", "-fPIE", "-pie")
        for path in ("/opt/tool", "/opt/renamed"):
            refusal = self.refusal("tool", self.record(path, build_id="00ff" * 10))
            self.assertIn(f"build id is {self.build_id}", refusal)

    def test_only_named_files_are_opened_and_no_server_is_asked(self):
        self.build("tool", "-fPIE", "-pie")
        profile = self.record(str(self.folder / "tool"))
        library = self.compile(SOURCE, "libwork.so", "-shared", "-fPIC")
        self.assertNotIn("hidden", self.top(library, profile))
        self.tool("strip", "tool")
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"http://127.0.0.1:{server.getsockname()[1]}"
            self.top("tool", profile, env={**os.environ, "DEBUGINFOD_URLS": address})
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

    def test_damaged_files_are_named(self):
        profile = self.build("tool") and self.record("/opt/tool")
        self.write("half", (self.folder / "tool").read_bytes()[:5000])
        self.assertIn("half: the ELF file is cut short", self.refusal("--symbols=half", profile))
        self.assertIn("absent: ", self.refusal("--symbols=absent", profile))

    def test_debug_file_alone_from_another_linker(self):
        """lld does not put code at the offset that equals its address."""
        if not shutil.which("ld.lld"):
            self.skipTest("lld is not installed")
        profile = self.build("tool", "-fPIE", "-pie", "-fuse-ld=lld") and self.record("/opt/tool")
        self.tool("objcopy", "--only-keep-debug", "tool", "extra")
        self.assert_resolved("extra", profile)

    def test_folder_is_searched_by_build_id(self):
        profile = self.build("tool", "-fPIE", "-pie") and self.record("/opt/tool")
        self.write("store/a/b/any", (self.folder / "tool").read_bytes())
        self.compile(SOURCE, "store/tool", "-O0", "-Wl,--build-id")
        (self.folder / "store/a/loop").symlink_to("..")
        os.mkfifo(self.folder / "store/pipe")
        self.assert_resolved("--symbols=store", profile)

    def test_unreadable_dwarf_is_noted(self):
        profile = self.build("tool", "-fPIE", "-pie") and self.record("/opt/tool")
        self.assertNotIn("DWARF", " ".join(self.info("tool", profile)["note"]))
        for section in (".debug_info", ".debug_abbrev", ".debug_line"):
            self.tool("objcopy", f"--update-section={section}={self.write('junk', bytes([200]) * 99)}",
                      "tool", "damaged")
            self.assertIn("damaged: its DWARF cannot all be read", " ".join(self.info("damaged", profile)["note"]))
            self.assertIn("hidden", self.top("damaged", profile))

    def test_split_dwarf(self):
        profile = self.build("tool", "-fPIE", "-pie", "-gsplit-dwarf") and self.record("/opt/tool")
        self.assertIn("hidden;middle;innermost", self.stacks("tool", profile))
        for split in self.folder.glob("*.dwo"):
            split.unlink()
        self.assertIn(".dwo file is missing", " ".join(self.info("tool", profile)["note"]))

    def test_split_dwarf_that_is_overwritten_meanwhile(self):
        """libdw maps the .dwo for the first profile, and reads it again for the one in the pipe."""
        profile = self.build("tool", "-fPIE", "-pie", "-gsplit-dwarf") and self.record("/opt/tool")
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen([NCPROF, "--top", "tool", profile, "pipe"], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
            with open(self.folder / "pipe", "wb") as pipe:
                deadline = time.monotonic() + 60
                while ".dwo" not in Path(f"/proc/{running.pid}/maps").read_text():
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.01)
                for split in self.folder.glob("*.dwo"):
                    os.truncate(split, 0)
                pipe.write((self.folder / profile).read_bytes())
            table, notes = running.communicate()
        self.assertEqual(running.returncode, 0, notes)
        self.assertIn("hidden", table)
        self.assertRegex(notes, "DWARF cannot all be read")

    def test_output_spares_a_linked_debug_file(self):
        profile = self.build("tool", "-fPIE", "-pie") and self.record("/opt/tool")
        self.tool("objcopy", "--only-keep-debug", "tool", "extra")
        self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=extra", "tool")
        self.assertIn("choose another output file", self.refusal("--top", "-o", "extra", "tool", profile))
        self.assert_resolved("tool", profile)

    def test_program_that_is_overwritten_meanwhile(self):
        """The program is open by the time that ncprof opens the pipe."""
        profile = self.build("tool", "-fPIE", "-pie") and self.record("/opt/tool")
        os.mkfifo(self.folder / "pipe")

        def overwrite():
            with open(self.folder / "pipe", "wb") as pipe:
                self.write("tool", "")
                pipe.write((self.folder / profile).read_bytes())

        threading.Thread(target=overwrite, daemon=True).start()
        self.assertIn("tool changed while it was being read", self.refusal("--top", "tool", "pipe"))


TEMPLATES = """main;void shop::Box<shop::Order, std::allocator<shop::Order> >::put(shop::Order) 5
main;void shop::Box<int, std::allocator<int> >::put(int) 3
main;parse(char const*) 2
main;parse(int) 1
"""


class Names(Case):
    def test_short_names_differ(self):
        self.assertEqual({name: own for name, (own, _) in
                          self.top("--names=short", self.write("folded", TEMPLATES)).items()},
                         {"main": 0, "shop::Box::put [shop::Order]": 5, "shop::Box::put [int]": 3,
                          "parse [char]": 2, "parse [int]": 1})

    def test_drop_frames_has_a_budget(self):
        """No one name takes this pattern long enough to be given up."""
        names = [f"{'a' * 24}_{number}" for number in range(20000)]
        fields = [(1, message((1, 1), (2, 2))), (7, 3), (2, message((1, 1), (2, 1))),
                  (4, message((1, 1), (4, message((1, 1)))))]
        fields += [(5, message((1, i + 1), (2, i + 4))) for i in range(len(names))]
        fields += [(6, text.encode()) for text in ("", "samples", "count", "(a|aa)+[^_]", *names)]
        self.assertIn("drop_frames was not applied: its pattern takes too long to match",
                      self.info(self.write("profile", message(*fields)))["note"])


class NamesOnScreen(ScreenCase):
    def test_type_arguments_stay_while_there_is_room(self):
        self.open(self.write("folded", TEMPLATES), size=(120, 24))
        self.press("2")
        self.expect_words("shop::Box<Order, allocator<Order> >::put", "shop::Box<int, allocator<int> >::put",
                          "parse [char]", "parse [int]")
        self.resize(56, 24)
        self.expect_words("Box::put [shop::Order]", "Box::put [int]")
