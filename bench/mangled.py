"""pprof profiles whose names are mangled C++, and so cost more than their samples do."""
import gzip
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.inputs import Inputs
from bench.workload import Shape, Workload, method, noun, package
from bench.writers.pprof import CPU_METRICS, address, numbers, record, sample_records
from bench.writers.wire import Strings

DOUBLINGS, NESTING = 7, 100


def identifiers(*words: str) -> str:
    return "".join(f"{len(word)}{word}" for word in words)


def ordinary_name(function: int) -> str:
    """A method of a template, of about 140 characters when demangled."""
    return (f"_ZN{identifiers('app', package(function), noun(function))}ISt6vectorIiSaIiEEE"
            f"{identifiers(method(function))}EPKcRKSt3mapIiiSt4lessIiESaISt4pairIKiiEEE")


def nested_name(function: int) -> str:
    """Each parameter holds the one before it twice, and the last is deeply nested: over 3,000 characters."""
    doubled = "".join(f"S_IS{level}_S{level}_E" for level in range(DOUBLINGS))
    return f"_Z{identifiers(method(function))}1AIiiE{doubled}{'1BI' * NESTING}i{'E' * NESTING}"


KINDS = {"ordinary": (ordinary_name, Shape(500_000, 500_000, depth=10)),
         "nested": (nested_name, Shape(50_000, 50_000, depth=10))}


def write(name_of: Callable[[int], str], work: Workload) -> bytes:
    strings = Strings({"": 0})
    parts = [record(1, numbers(strings[name], strings[unit])) for name, unit in CPU_METRICS]
    parts += sample_records(work, strings)
    for function in work.functions:
        name, file = strings[name_of(function)], strings[f"{package(function)}/{noun(function)}.cc"]
        parts.append(record(4, numbers(function + 1, 0, address(function))
                            + record(4, numbers(function + 1, 10 + function % 900))))
        parts.append(record(5, numbers(function + 1, name, name, file)))
    parts += [record(6, text.encode()) for text in strings]
    return gzip.compress(b"".join(parts), compresslevel=4, mtime=0)


def mangled_profile(inputs: Inputs, kind: str) -> Path:
    name_of, shape = KINDS[kind]
    version = zlib.crc32(Path(__file__).read_bytes())
    return inputs.file(f"{version:08x}.{kind}", partial(write, name_of), shape.scaled(inputs.scale))
