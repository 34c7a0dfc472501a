"""What differs between systems: waiting on descriptors, UTF-16, and finding Homebrew's packages."""
import os
import random
import resource
import shutil
import subprocess
import threading
import unittest
from collections import Counter

from support import ROOT, Case

SELECT_LIMIT = 1024  # FD_SETSIZE


class Descriptors(Case):
    def top_of_fifo(self, **options):
        os.mkfifo(self.folder / "fifo")
        writer = threading.Timer(0.2, (self.folder / "fifo").write_text, ["f;g 1\n" * 50_000])
        writer.daemon = True
        writer.start()
        return self.top("fifo", **options)

    def test_a_fifo_is_read_to_its_end(self):
        self.assertEqual(self.top_of_fifo()["g"], (50_000, 50_000))

    def test_so_is_one_whose_descriptor_is_too_high_for_select(self):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= hard < 4 * SELECT_LIMIT:
            self.skipTest("needs more open files")
        resource.setrlimit(resource.RLIMIT_NOFILE, (4 * SELECT_LIMIT, hard))
        self.addCleanup(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))

        def fill_low_descriptors():
            for descriptor in range(3, 2 * SELECT_LIMIT):
                os.dup2(0, descriptor)

        top = self.top_of_fifo(preexec_fn=fill_low_descriptors, close_fds=False)
        self.assertEqual(top["g"], (50_000, 50_000))

    def test_a_closed_standard_input_is_refused(self):
        self.assertIn("standard input", self.refusal("--top", "-", preexec_fn=lambda: os.close(0)))


class Utf16(Case):
    """A static build has no iconv modules, so the decoder is ncprof's own."""

    def test_characters_of_every_length_survive_the_ends_of_buffers(self):
        generator = random.Random(16)
        names = ["f" + "".join(generator.choices("aé語🧵", k=generator.randrange(1, 60))) for _ in range(20_000)]
        text = "".join(f"main;{name} 1\n" for name in names)
        for encoding in ("utf-16-le", "utf-16-be"):
            with self.subTest(encoding):
                top = self.top(self.write("a", ("\ufeff" + text).encode(encoding)))
                self.assertEqual({name: row[0] for name, row in top.items() if name != "main"}, Counter(names))

    def test_damage_is_named_with_its_place(self):
        start = "\ufefff;g 1\n".encode("utf-16-le")
        for end, words in ((b"\x00\xdca\x00", "byte 14: the UTF-16 data is damaged"),
                           (b"\x00\xd8a\x00", "byte 14: the UTF-16 data is damaged"),
                           (b"\x00\xd8", "byte 14: truncated"), (b"a", "byte 14: truncated")):
            with self.subTest(end):
                self.assertIn(words, self.refusal("--top", self.write("a", start + end)))


@unittest.skipUnless(shutil.which("pkg-config"), "needs pkg-config")
class Homebrew(Case):
    """install-packages on a stand-in for a Mac, whose brew can install only ncurses."""

    def setUp(self):
        super().setUp()
        self.write("apple/ncursesw.pc", "Name: ncursesw\nDescription: Apple's\nVersion: 6.0.20150808\n")
        self.write("bottle/ncursesw.pc", "Name: ncursesw\nDescription: Homebrew's\nVersion: 6.5.20240427\n")
        self.write("bin/uname", "#!/bin/sh\necho Darwin\n")
        self.write("bin/brew", """#!/bin/sh
case " $* " in
" --prefix ") echo "$PWD/homebrew" ;;
*" ncurses "*) mkdir -p homebrew/opt/ncurses/lib && cp -R bottle homebrew/opt/ncurses/lib/pkgconfig ;;
esac
""")
        for stand_in in (self.folder / "bin").iterdir():
            stand_in.chmod(0o755)
        for tool in ("cat", "cp", "dirname", "echo", "mkdir", "pkg-config", "sort", "xargs"):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def install(self, group):
        """The packages that it asks brew for, and those that it still lacks."""
        done = subprocess.run([ROOT / "scripts" / "install-packages", group], cwd=self.folder,
                              env={"PATH": str(self.folder / "bin"), "PKG_CONFIG_LIBDIR": "apple"},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
        self.assertTrue(done.stdout.startswith("Installing with brew: "), done)
        self.assertTrue(done.stderr.startswith("Install these, then try again: "), done)
        return done.stdout.splitlines()[0].split(), done.stderr.split()

    def test_apples_ncurses_does_not_count_but_homebrews_does(self):
        asked, lacking = self.install("build")
        self.assertIn("ncurses", asked)
        self.assertNotIn("ncurses", lacking)
        self.assertNotIn("ncurses", self.install("build")[0])

    def test_llvm_is_found_outside_the_path(self):
        self.assertIn("llvm", self.install("check")[0])
        (self.folder / self.write("homebrew/opt/llvm/bin/clang-tidy", "#!/bin/sh\n")).chmod(0o755)
        self.assertNotIn("llvm", self.install("check")[0])
