"""Apple's reports, named from Mach-O files and dSYM bundles that LLVM's tools make here."""
import os
import random
import re
import shutil
import sys
from pathlib import Path

from support import FIXTURES
from toolchain import ToolCase

SOURCE = FIXTURES / "symbols" / "shop.c"
TEXT = 0x100000000
LOAD = 0x104F38000
OTHER_UUID = "01234567-89AB-CDEF-0123-456789ABCDEF"


def line_of(word):
    lines = SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {word} */" in line)


class Build:
    """The UUID of one architecture, and where its instructions are once it is loaded."""

    def __init__(self, uuid, listing):
        self.uuid = uuid
        code = [(int(address, 16) - TEXT + LOAD, text)
                for address, text in re.findall(r"(?m)^ *([0-9a-f]+):\s+(.*)$", listing)]
        self.start = {name: int(address, 16) - TEXT + LOAD
                      for address, name in re.findall(r"(?m)^([0-9a-f]+) <_(.*)>:$", listing)}
        self.leaf = next(address for address, text in code if re.match(r"i?mul", text))
        self.returns = next(after for (_, text), (after, _) in zip(code, code[1:])
                            if re.match(r"(bl|callq?)\s", text))


class Bundles(ToolCase):
    def llvm(self, name, *args):
        """Debian keeps some of LLVM's tools only beside the real clang."""
        beside = Path(shutil.which("clang") or "clang").resolve().with_name(name)
        return self.tool(str(beside) if beside.exists() else name, *args)

    def link(self, output, architecture="arm64", *flags):
        self.llvm("clang", "-target", f"{architecture}-apple-macos13", "-g", "-O1", *flags, "-c", SOURCE,
                  "-o", f"{output}.o")
        self.llvm("ld64.lld", "-arch", architecture, "-platform_version", "macos", "13.0", "13.0",
                  f"{output}.o", "-o", output)
        return Build(re.search(r"UUID: (\S+)", self.llvm("llvm-dwarfdump", "--uuid", output))[1],
                     self.llvm("llvm-objdump", "-d", "--no-show-raw-insn", output))

    def release(self):
        """Leaves Shop, stripped, and apart from it out/Shop.app.dSYM."""
        if not shutil.which("llvm-symbolizer"):
            self.skipTest("llvm-symbolizer is not installed")
        self.build = self.link("Shop")
        self.llvm("dsymutil", "Shop", "-o", "out/Shop.app.dSYM")
        shutil.copy(self.folder / "Shop", self.folder / "whole")
        self.llvm("llvm-strip", "-x", "Shop")
        return "out/Shop.app.dSYM"

    def sample(self, build=None, uuid=None, images=True, header=""):
        """main calls total, which looks like the exported function before it. Twice the thread was
        sampled at the return address itself."""
        build = build or self.build
        caller = (f"???  (in Shop)  load address {LOAD:#x} + {build.returns - LOAD:#x}"
                  f"  [{build.returns:#x}]")
        leaf = (f"exported  (in Shop) + {build.leaf - build.start['exported']}  [{build.leaf:#x}]"
                if images else
                f"???  (in Shop)  load address {LOAD:#x} + {build.leaf - LOAD:#x}  [{build.leaf:#x}]")
        return self.write("hang.txt", f"""Process:         Shop [12]
{header}
Call graph:
    9 Thread_1   DispatchQueue_1: com.apple.main-thread  (serial)
      9 start  (in dyld) + 2360  [0x19d7c80e0]
        9 {caller}
          7 {leaf}

Total number in stack (recursive counted multiple, when >=5):

""" + images * f"""Binary Images:
       {LOAD:#x} -        {LOAD + 0x3fff:#x} +com.example.Shop (1.0) <{uuid or build.uuid}> /Applications/Shop.app/Contents/MacOS/Shop
       0x19d7c2000 -        0x19d843f3f  dyld (1241.17) <4CE86D18-F3FA-3D2A-A1B8-E7CD8A52FB0D> /usr/lib/dyld
""")

    def assert_named(self, *args, **options):
        self.assertEqual(self.stacks(*args, **options),
                         {"start;main;total;add_tax": 7, "start;main": 2})
        self.assertEqual({re.sub(r" .*shop\.c", "", name): figures
                          for name, figures in self.top("--by=lines", *args, **options).items()},
                         {"start": (0, 9), f"add_tax:{line_of('multiplies')}": (7, 7),
                          f"total:{line_of('inlines')}": (0, 7), f"main:{line_of('calls')}": (0, 7),
                          f"main:{line_of('follows')}": (2, 2)})

    def only_programs(self, **scripts):
        """An environment whose PATH holds nothing but these Python scripts."""
        for name, script in scripts.items():
            path = self.write("bin/" + name.replace("_", "-"), f"#!{sys.executable}\nimport sys\n{script}")
            (self.folder / path).chmod(0o755)
        return {**os.environ, "PATH": str(self.folder / "bin")}

    def test_bundle_file_folder_and_application(self):
        bundle = self.release()
        report = self.sample()
        self.assertIn("exported", self.top(report))
        for symbols in (bundle, bundle + "/", bundle + "/Contents/Resources/DWARF/Shop", "--symbols=out",
                        "--symbols=.", "--symbols=" + bundle):
            self.assert_named(symbols, report)
        self.assertEqual(self.info(bundle, report)["note"], self.info(report)["note"][:1])
        self.write("out/Shop.app/Contents/MacOS/Shop", (self.folder / "Shop").read_bytes())
        self.assert_named("out/Shop.app", report)
        self.assertIn("price * 77", self.output("--list=add_tax", bundle, report))

    def test_spindump(self):
        bundle = self.release()
        frame = lambda address: f"??? (Shop + {address - LOAD}) [{address:#x}]"
        self.assert_named(bundle, self.write("spin.txt", f"""Data Source:      Stackshots
Steps:            9 (10ms sampling interval)

Process:          Shop [12]

  Thread 0x1    9 samples (1-9)    priority 31 (base 31)
  9  start + 2360 (dyld + 24800) [0x19d7c80e0]
    9  {frame(self.build.returns)}
      7  {frame(self.build.leaf)}

  Binary Images:
           {LOAD:#x} -                ???  Shop  <{self.build.uuid}>  /Applications/Shop.app/Contents/MacOS/Shop
"""))

    def test_xctrace(self):
        bundle = self.release()
        binary = f'<binary name="Shop" UUID="{self.build.uuid}" load-addr="{LOAD:#x}" path="/Shop"/>'
        leaf, caller = (f'<frame name="{address:#x}" addr="{address:#x}">{binary}</frame>'
                        for address in (self.build.leaf, self.build.returns))
        start = '<frame name="start" addr="0x19d7c80e0"/>'
        rows = "".join(f"<row><weight>1000</weight><backtrace>{frames}{start}</backtrace></row>"
                       for frames in [leaf + caller] * 7 + [caller] * 2)
        self.assert_named("--metric=samples", bundle, self.write("export.xml", f"""<?xml version="1.0"?>
<trace-query-result><node><schema name="time-profile"><col><mnemonic>weight</mnemonic></col>
<col><mnemonic>stack</mnemonic></col></schema>{rows}</node></trace-query-result>
"""))

    def test_program_without_its_dsym(self):
        self.release()
        self.assertEqual(self.stacks("whole", self.sample()), {"start;main;total": 7, "start;main": 2})
        report = self.sample(images=False)
        self.assertEqual(self.stacks("Shop", report),
                         {f"start;main;Shop+{self.build.leaf - LOAD:#x}": 7, "start;main": 2})
        self.assertIn("Shop is stripped: pass its dSYM too", " ".join(self.info("Shop", report)["note"]))

    def test_universal_file(self):
        self.release()
        builds = {"ARM64": self.link("a"), "X86-64 (translated)": self.link("b", "x86_64")}
        self.llvm("llvm-lipo", "-create", "a", "b", "-output", "Shop")
        for part in "ab":
            self.llvm("dsymutil", "--flat", part)
        self.write("Both.dSYM/Contents/Resources/DWARF/Shop", "")
        self.llvm("llvm-lipo", "-create", "a.dwarf", "b.dwarf", "-output",
                  "Both.dSYM/Contents/Resources/DWARF/Shop")
        for code_type, build in builds.items():
            self.assert_named("Both.dSYM", self.sample(build))
            self.assert_named("Shop", "Both.dSYM", self.sample(build))
            self.assertIn("total", self.top("Shop", self.sample(build)))
            self.assert_named("Both.dSYM", self.sample(build, images=False, header=f"Code Type: {code_type}"))
        self.assertIn("lists none", self.refusal("Both.dSYM", self.sample(images=False)))
        refusal = self.refusal("Both.dSYM", self.sample(uuid=OTHER_UUID))
        for uuid in (OTHER_UUID, *(build.uuid for build in builds.values())):
            self.assertIn(uuid, refusal)

    def test_another_build(self):
        bundle = self.release()
        report = self.sample(uuid=OTHER_UUID)
        self.assertIn(f"{self.build.uuid} (arm64), but the profile's Shop has {OTHER_UUID}",
                      self.refusal(bundle, report))
        self.assertIn("no program in the folders", " ".join(self.info("--symbols=out", report)["note"]))
        self.assertEqual(self.stacks("--symbols=out", report), self.stacks(report))
        older = self.link("Old", "arm64", "-O2")
        self.llvm("dsymutil", "Old")
        self.assert_named("Old.dSYM", bundle, self.sample())
        self.assertIn(older.uuid, " ".join(self.info("Old.dSYM", bundle, self.sample())["note"]))

    def test_report_without_uuids_is_matched_by_name(self):
        bundle = self.release()
        self.assert_named(bundle, self.sample(images=False))
        self.assertIn("taken by its name", " ".join(self.info(bundle, "hang.txt")["note"]))

    def test_symbolizer_runs_once_or_is_asked_for(self):
        bundle = self.release()
        report = self.sample()
        missing = self.only_programs(other="")
        self.assertEqual(self.stacks(bundle, report, env=missing), {"start;main;total": 7, "start;main": 2})
        self.assertIn("install llvm-symbolizer", " ".join(self.info(bundle, report, env=missing)["note"]))
        failing = self.only_programs(llvm_symbolizer="open('runs', 'a').write('x'); sys.exit('no luck')")
        self.assertIn("no luck", " ".join(self.info(bundle, report, env=failing)["note"]))
        self.assertEqual((self.folder / "runs").read_text(), "x")

    def test_atos(self):
        """A stand-in, which prints in atos's layout."""
        bundle = self.release()
        frames = {self.build.leaf: [("add_tax", "multiplies"), ("total", "inlines")],
                  self.build.returns - 1: [("main", "calls")], self.build.returns: [("main", "follows")]}
        answers = {address - LOAD + TEXT: "".join(f"{name} (in Shop) (/src/shop.c:{line_of(word)})\n"
                                                  for name, word in found)
                   for address, found in frames.items()}
        self.assert_named(bundle, self.sample(), env=self.only_programs(
            atos=f"for line in sys.stdin: print({answers!r}[int(line, 16)])"))

    def test_swift_names(self):
        bundle = self.release()
        self.build.leaf = self.build.start["$s4Shop8checkoutyyF"]
        report = self.sample()
        missing = self.only_programs(other="")
        self.assertIn("$s4Shop8checkoutyyF", self.top(bundle, report, env=missing))
        self.assertIn("swift-demangle", " ".join(self.info(bundle, report, env=missing)["note"]))
        installed = self.only_programs(
            swift_demangle="print(sys.stdin.read().replace('$s4Shop8checkoutyyF', 'checkout()'), end='')")
        self.assertEqual(self.top(bundle, report, env=installed)["checkout()"], (7, 7))

    def test_damaged_files(self):
        self.release()
        report = self.sample()
        whole = (self.folder / "whole").read_bytes()
        self.assertIn("cut short", self.refusal(self.write("half", whole[:len(whole) // 2]), report))
        self.assertIn("not a linked program", self.refusal("Shop.o", report))
        self.write("Empty.dSYM/Contents/Resources/DWARF/.DS_Store", "x")
        self.assertIn("holds no Mach-O file", self.refusal("Empty.dSYM", report))
        self.assertIn("holds no program", self.refusal("--symbols=Empty.dSYM/Contents", report))
        generator = random.Random(1)
        for _ in range(60):
            damaged = bytearray(whole)
            for _ in range(4):
                place = generator.choice([generator.randrange(4, 900), -generator.randrange(1, 900)])
                damaged[place] = generator.choice([0, 1, 0x7F, 0xFF])
            done = self.run_ncprof("--top", self.write("damaged", bytes(damaged)), report)
            self.assertRegex(done.stderr.decode() if done.returncode else "ncprof: ", "^ncprof: ")
            self.assertIn(done.returncode, (0, 1))
