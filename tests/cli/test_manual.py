"""The manual says what the program does. test_lists holds its keys and options to --help."""
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from screen_case import ScreenCase
from support import FIXTURES, NCPROF, ROOT, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
END = "-- end of command --"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def transcript(page):
    """(command, output) for each line of the page's console blocks that starts with a prompt."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)


def section(name, heading):
    text = (ROOT / "docs" / name).read_text("utf-8")
    return re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)[1]


def rows(text):
    """The cells of every row of the tables in some text, headings too."""
    return [[cell.strip() for cell in line[1:-1].split("|")]
            for line in text.splitlines() if line.startswith("| ")]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


class Commands(Case):
    def replay(self, page):
        """What each command prints, in one shell that starts in a likeness of the checkout."""
        folder = self.folder / page.stem
        for source in (ROOT / "examples", FIXTURES):
            shutil.copytree(source, folder / source.relative_to(ROOT))
        script = "".join(f"{command}\necho '{END}' $?\n" for command, _ in transcript(page))
        self.assertNotRegex(script, r"://|ncprof-fetch|\b(ssh|curl)\b", "a console block must stay off the network")
        path = f"{Path(NCPROF).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(["sh", "-c", script], cwd=folder, env=os.environ | {"PATH": path}, timeout=300,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              encoding="utf-8")
        return re.findall(rf"(.*?){END} (\d+)\n", done.stdout, re.DOTALL)

    def test_console_blocks_print_what_they_show(self):
        self.maxDiff = None
        self.assertGreater(sum(len(transcript(page)) for page in PAGES), 10)
        for page in filter(transcript, PAGES):
            for (command, shown), (printed, status) in zip(transcript(page), self.replay(page), strict=True):
                with self.subTest(page=page.name, command=command):
                    self.assertEqual(printed, shown)
                    self.assertEqual(status, "0")

    def test_shell_blocks_use_real_options(self):
        """Their files are the reader's own. With --version, ncprof reads the options and opens nothing."""
        lines = [line for page in PAGES for block in blocks(page, "sh")
                 for line in re.findall(r"(?:^|\| )ncprof (.*)", block, re.MULTILINE)]
        self.assertGreater(len(lines), 10)
        for line in lines:
            with self.subTest(line=line):
                words = [word for word in shlex.split(line, comments=True) if "://" not in word]
                self.assertRegex(self.output("--version", *words), r"^ncprof \d")


class Walkthrough(ScreenCase):
    """The keys of docs/walkthrough.md lead where it says."""

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples", self.folder, dirs_exist_ok=True)

    def test_the_slow_function(self):
        self.open("cpu-before.pb.gz")
        self.expect_words("main.(*Index).score", "runtime.mapassign_fast64")
        self.press("2 g")
        self.command(r"show ^main\.")
        self.expect_words("95.9% left", "main.(*Index).score", "main.highlight")
        self.press("/ highlight Enter u 3")
        self.expect_words("main.(*Index).search", "regexp.MustCompile")
        self.press("5")
        self.expect_words("return pattern.ReplaceAllString")

    def test_the_slow_second(self):
        self.open("phases.perf.txt.gz")
        self.press("7")
        self.expect_words("5s to 6s", "spike", "rebuild_cache +")

    def test_the_leak(self):
        self.open("--diff", "heap-before.pb.gz", "heap-after.pb.gz")
        self.press("5")
        self.expect_words("main.highlight", "36 remembered = append(")


class Tables(Case):
    def test_the_limits(self):
        stated = {row[1] for row in rows(section("formats.md", "Limits"))}
        header = (ROOT / "include" / "ncprof" / "base" / "limits.h").read_text("utf-8")
        limits = re.findall(r"#define (LIMIT_\w+) (?:\(UINT64_C\()?(\d+)(?:\) << (\d+))?", header)
        self.assertEqual(len(limits), header.count("#define LIMIT_"))
        for name, number, shift in limits:
            self.assertIn(f"{int(number):,}" + {"": "", "20": " MiB", "30": " GiB"}[shift], stated, name)

    def test_the_columns_of_each_report(self):
        reports = [row for row in rows(section("usage.md", "TSV")) if row[0].startswith("`--")]
        self.assertEqual(len(reports), 10)
        for report, columns in reports:
            option = re.sub(r"peek|list", r"\g<0>=main", quoted(report)[0])
            if option == "--disasm":
                continue  # needs a program; test_assembly has its columns
            files = ["cpu-before.pb.gz"] + ["cpu-after.pb.gz"] * (option == "--timeline")
            printed = self.output(option, "--format=tsv", *(ROOT / "examples" / name for name in files))
            self.assertEqual(printed.partition("\n")[0].split("\t"), quoted(columns))

    def test_what_each_step_leaves(self):
        headings, *steps = [row for row in rows(section("usage.md", "Steps")) if len(row) == 3]
        stack = quoted(headings[2])[0]
        name = self.write("stacks.txt", f"{stack} 1\n")
        self.assertGreater(len(steps), 5)
        for _, option, result in steps:
            step = quoted(option)[0] + ("" if "recursion" in option else "==a")
            left = [stack] if result.startswith("kept") else quoted(result)
            self.assertEqual(list(self.stacks(step, name)), left, step)
