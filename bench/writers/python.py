"""What Python's cProfile saves, and the table that it prints."""
import marshal
from collections import Counter

from bench.workload import Workload, method, noun, package
from bench.writers.text import joined

Key = tuple[str, int, str]
Figures = tuple[int, int, float, float]
SECONDS_PER_COUNT = 0.001


def statistics(work: Workload) -> dict[Key, tuple[int, int, float, float, dict[Key, Figures]]]:
    own, arcs = work.graph()
    files = {(package(f), noun(f)): f"/srv/app/{package(f)}/{noun(f).lower()}.py" for f in work.functions}
    keys = [(files[package(f), noun(f)], 10 + f % 900, method(f)) for f in work.functions]
    totals, calls = Counter(own), Counter[int]()
    callers: list[dict[Key, Figures]] = [{} for _ in work.functions]
    for (caller, callee), count in arcs.items():
        totals[caller] += count
        calls[callee] += count
        callers[callee][keys[caller]] = (count, count, 0.0, count * SECONDS_PER_COUNT)
    return {keys[f]: (calls[f] or 1, calls[f] or 1, own[f] * SECONDS_PER_COUNT, totals[f] * SECONDS_PER_COUNT,
                      callers[f]) for f in work.functions}


def pstats(work: Workload) -> bytes:
    return marshal.dumps(statistics(work))


def pstats_table(work: Workload) -> bytes:
    return joined(["   ncalls  tottime  percall  cumtime  percall filename:lineno(function)",
                   *(f"{calls:9} {own:8.3f} {own / calls:8.3f} {total:8.3f} {total / calls:8.3f} {file}:{line}({name})"
                     for (file, line, name), (_, calls, own, total, _) in statistics(work).items())])
