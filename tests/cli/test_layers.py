"""Includes point down only, and each concern stays in the files that own it."""
import graphlib
import re
import unittest

from support import ROOT

LAYERS = ["base", "model", "symbols", "io", "formats", "sources", "analysis", "present", "report", "export", "ui",
          "cli"]
# What a layer may not include, although it lies below.
APART = {"io": {"model", "symbols"}, "analysis": {"io", "formats", "sources"}, "export": {"report"},
         "fetch": set(LAYERS) - {"base", "io"}}


def sources():
    """Each (path from its top, such as ui/table.c, its text)."""
    for top in ROOT / "src", ROOT / "include" / "ncprof":
        for path in sorted(top.rglob("*.[ch]")):
            yield path.relative_to(top), path.read_text()


def includes(text):
    return re.findall(r'^#\s*include [<"](.*)[>"]', text, re.MULTILINE)


def files_with(pattern):
    return {str(path) for path, text in sources() if re.search(pattern, text)}


def layers_of(paths):
    return {path.split("/")[0] for path in paths}


class Layers(unittest.TestCase):
    def test_no_layer_includes_one_above_it(self):
        self.assertEqual({path.parts[0] for path, _ in sources()}, {*LAYERS, "fetch"})
        for path, text in sources():
            layer = path.parts[0]
            below = LAYERS if layer == "fetch" else LAYERS[:LAYERS.index(layer) + 1]
            for header in includes(text):
                if header.startswith("ncprof/"):
                    self.assertIn(header.split("/")[1], set(below) - APART.get(layer, set()), f"{path}: {header}")
                self.assertFalse(header.startswith("../.."), f"{path}: {header}")

    def test_each_library_has_one_layer(self):
        for pattern, owner in ("curses", "ui"), ("curl/|sys/socket|netdb|jansson", "fetch"):
            self.assertEqual(layers_of(files_with(rf"#\s*include <[^>]*({pattern})")), {owner})

    def test_only_one_file_knows_how_stacks_are_stored(self):
        self.assertEqual(files_with(r"struct stacks \{"), {"model/stacks.c"})
        self.assertEqual(files_with(r"struct stacks;"), {"model/stacks.h"})

    def test_loaders_know_only_the_builder(self):
        self.assertEqual(layers_of(files_with(r"model/draft\.h|draft_profile")), {"model", "symbols"})

    def test_no_format_is_known_by_name_outside_formats(self):
        self.assertEqual(layers_of(files_with(r"&\w+_format\b")) - {"formats"}, set())
        self.assertEqual(files_with(r"(slice_is|strcmp)\([^;]*recording\.format"), set())

    def test_the_browsers_files_call_each_other_one_way(self):
        texts = {path: text for path, text in sources() if path.parts[0] == "ui" and path.suffix == ".c"}
        owners = {name: path for path, text in texts.items()
                  for name in re.findall(r"^(?!static|typedef)[a-z][^(=;]*?(\w+)(?:\([^;{]*\)\n\{| = \{)", text, re.M)}
        self.assertGreater(len(owners), 100)
        uses = {path: {owners[word] for word in re.findall(r"(?<![.>])\b\w+", text) if word in owners} - {path}
                for path, text in texts.items()}
        graphlib.TopologicalSorter(uses).prepare()

    def test_the_session_has_no_screen(self):
        for path, text in sources():
            if path.stem == "session":
                self.assertEqual({name for name in includes(text) if "ui/" in name} - {"ncprof/ui/session.h"}, set())
