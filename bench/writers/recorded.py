"""A real perf.data, of a C++ program with debug information, shared libraries and system calls."""
import subprocess
from pathlib import Path

from bench.timing import Failure

FREQUENCY = 20_000

PROGRAM = r"""
#include <algorithm>
#include <ctime>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

int main(int, char **arguments)
{
    unsigned random = 1;
    size_t matches = 0;
    while (std::clock() < std::stod(arguments[1]) * CLOCKS_PER_SEC) {
        std::vector<std::string> addresses;
        std::map<std::string, int> counts;
        for (int i = 0; i < 2000; i++) {
            random = random * 1103515245 + 12345;
            std::ostringstream address;
            address << "user-" << random % 9973 << "@host" << random % 17;
            addresses.push_back(address.str());
            counts[addresses.back()]++;
        }
        std::sort(addresses.begin(), addresses.end());
        std::regex pattern("([a-z]+)-([0-9]+)@(\\w+)");
        for (const std::string &address : addresses)
            matches += std::regex_match(address, pattern);
    }
    return matches == 0;
}
"""


def record(folder: Path, samples: int) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "match.cc").write_text(PROGRAM)
    subprocess.run(["c++", "-g", "-O2", "-fno-omit-frame-pointer", "match.cc", "-o", "match"], cwd=folder, check=True)
    done = subprocess.run(["perf", "record", "-q", "-g", "-e", "cpu-clock", f"--count={10**9 // FREQUENCY}",
                           "-o", "partial", "./match", str(max(samples / FREQUENCY, 0.1))], cwd=folder)
    if done.returncode:
        raise Failure("perf cannot record here")
    (folder / "partial").rename(folder / "perf.data")
