"""The JSON formats of V8, speedscope, Chrome and the Firefox Profiler."""
import json

from bench.workload import Node, Workload, method, package

ROOT_FRAME = {"functionName": "(root)", "scriptId": "0", "url": "", "lineNumber": -1, "columnNumber": -1}


def compact(document: object) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def call_frame(function: int) -> dict[str, object]:
    return {"functionName": method(function), "scriptId": "1", "url": f"file:///app/{package(function)}.js",
            "lineNumber": function % 900, "columnNumber": 4}


def cpuprofile(work: Workload) -> bytes:
    nodes = [node for _, node in work.tree().walk()]
    ids = {id(node): number for number, node in enumerate(nodes, 2)}
    samples = [ids[id(node)] for node in nodes for _ in range(node.own)]
    return compact({
        "nodes": [{"id": 1, "callFrame": ROOT_FRAME, "hitCount": 0, "children": [2]}] + [
            {"id": ids[id(node)], "callFrame": call_frame(node.function), "hitCount": node.own,
             "children": [ids[id(child)] for child in node.children.values()]} for node in nodes],
        "startTime": 0, "endTime": 1000 * (len(samples) + 1),
        "samples": samples, "timeDeltas": [1000] * len(samples)})


def heapprofile(work: Workload) -> bytes:
    def nested(node: Node) -> dict[str, object]:
        return {"callFrame": call_frame(node.function), "selfSize": node.own * 4096,
                "children": list(map(nested, node.children.values()))}

    return compact({"head": {"callFrame": ROOT_FRAME, "selfSize": 0, "children": [nested(work.tree())]}})


def chrome(work: Workload) -> bytes:
    """A span for each node of the tree, in each of the shape's repeats. Children come first, as from a compiler."""
    events: list[dict[str, object]] = []
    starts = [0]  # of the next span at each depth
    for depth, node in list(work.tree().walk()) * work.shape.repeats:
        start = starts[depth]
        starts[depth:] = [start + 100 * node.total, start + 100 * node.own]
        events.append({"pid": 4242, "tid": 4242, "ph": "X", "ts": start + 0.5, "dur": 100 * node.total,
                       "cat": "build", "name": method(node.function),
                       "args": {"detail": f"/app/{package(node.function)}.h"}})
    return compact({"traceEvents": events[::-1]})


def firefox(work: Workload) -> bytes:
    rows: dict[tuple[int | None, int], int] = {}
    leaves: list[int | None] = []
    for stack, count in work.samples:
        row = None
        for function in stack:
            row = rows.setdefault((row, function), len(rows))
        leaves += [row] * count
    functions = list(work.functions)
    return compact({"meta": {"interval": 1, "preprocessedProfileVersion": 55}, "libs": [], "threads": [{
        "name": "main", "stringArray": [method(function) for function in functions],
        "funcTable": {"name": functions}, "frameTable": {"func": functions},
        "stackTable": {"prefix": [prefix for prefix, _ in rows], "frame": [frame for _, frame in rows]},
        "samples": {"stack": leaves, "timeDeltas": [1.001] * len(leaves), "weight": None}}]})


def speedscope(work: Workload) -> bytes:
    weights = [count for _, count in work.samples]
    return compact({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": method(f), "file": f"{package(f)}.py", "line": 1 + f % 900}
                              for f in work.functions]},
        "profiles": [{"type": "sampled", "name": "main", "unit": "milliseconds", "startValue": 0,
                      "endValue": sum(weights), "samples": [stack for stack, _ in work.samples],
                      "weights": weights}]})
