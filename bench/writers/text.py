"""Text formats: lists of stacks, indented trees and call graphs."""
from bench.workload import Workload, cpp_name, go_name, java_class, method, noun, package


def joined(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()


def folded(work: Workload) -> bytes:
    names = list(map(go_name, work.functions))
    return joined([f"{';'.join([names[frame] for frame in stack])} {count}"
                   for stack, count in work.samples])


def perf(work: Workload) -> bytes:
    frames = [f"\t    {0x55d0c0000000 + f * 64:x} {cpp_name(f)}+0x{f % 60:x} (/usr/lib/lib{package(f)}.so)\n"
              for f in work.functions]
    return joined([f"app {4000 + index % 8} [00{index % 2}] {100 + index / 1000:.6f}: "
                   f"{count * 250000} cycles:u: \n" + "".join([frames[frame] for frame in stack[::-1]])
                   for index, (stack, count) in enumerate(work.samples)])


def go_traceback(work: Workload) -> bytes:
    frames = [f"{go_name(f)}(0xc000012340, 0x1)\n\t/src/{package(f)}/main.go:{10 + f % 900} +0x1d\n"
              for f in work.functions]
    return joined([f"goroutine {number} [select]:\n" + "".join([frames[frame] for frame in stack[::-1]])
                   for number, (stack, _) in enumerate(work.samples, 1)])


def sample(work: Workload) -> bytes:
    frames = [f"{cpp_name(f)}  (in lib{package(f)}.dylib) + {f % 300}  [{0x100000000 + f * 64:#x}]"
              for f in work.functions]
    root = work.tree()
    return joined(["Analysis of sampling app (pid 42) every 1 millisecond", "Process:         app [42]",
                   "", "Call graph:",
                   f"    {root.total} Thread_1   DispatchQueue_1: com.apple.main-thread  (serial)",
                   *(f"    + {('! : | + ' * depth)[:2 * depth]}{node.total} {frames[node.function]}"
                     for depth, node in root.walk()),
                   "", "Total number in stack (recursive counted multiple, when >=5):"])


def spindump(work: Workload) -> bytes:
    frames = [f"{cpp_name(f)} + {f % 300} (lib{package(f)}.dylib + {f * 64}) [{0x100000000 + f * 64:#x}]"
              for f in work.functions]
    root = work.tree()
    return joined(["Data Source:      Stackshots", f"Steps:            {root.total} (10ms sampling interval)",
                   "", "Process:          app [42]", "",
                   f"  Thread 0x121d    {root.total} samples (1-{root.total})    priority 4 (base 4)",
                   *(f"{'  ' * depth}{node.total}  {frames[node.function]}"
                     for depth, node in root.walk(1)), "", "  Binary Images:"])


def instruments(work: Workload) -> bytes:
    root = work.tree()
    return joined(["Weight\tSelf Weight\t\tSymbol Name",
                   *(f"{node.total}.00 ms  {node.total / root.total:.1%}\t{node.own}.00 ms\t \t"
                     f"{' ' * depth}{cpp_name(node.function)}" for depth, node in root.walk())])


def java_names(work: Workload) -> list[str]:
    return [f"{noun(f)}.java:{10 + f % 900} {java_class(f)}.{method(f)}(int, String)"
            for f in work.functions]


def yourkit_csv(work: Workload) -> bytes:
    names, root = java_names(work), work.tree()
    return joined(['"Call Tree","Time (ms)","Level"', f'"<All threads>","{root.total}","1"',
                   *(f'"{names[node.function]}","{node.total}","{level}"' for level, node in root.walk(2))])


def yourkit_xml(work: Workload) -> bytes:
    names, lines, opened = java_names(work), ['<view description="Call tree (all threads merged)">'], 0
    for depth, node in work.tree().walk():
        lines.append("</node>" * (opened - depth)
                     + f'<node call_tree="{names[node.function]}" time_ms="{node.total}">')
        opened = depth + 1
    return joined([*lines, "</node>" * opened, "</view>"])


def callgrind(work: Workload) -> bytes:
    own, arcs = work.graph()
    named: set[int] = set()

    def name(function: int) -> str:
        known = function in named
        named.add(function)
        return f"({function + 1})" if known else f"({function + 1}) {cpp_name(function)}"

    calls: dict[int, list[tuple[int, int]]] = {function: [] for function in work.functions}
    for (caller, callee), count in arcs.items():
        calls[caller].append((callee, count))
    lines = ["# callgrind format", "version: 1", "positions: line", "events: Ir", "", "fl=(1) app.cc"]
    for function, callees in calls.items():
        lines += [f"fn={name(function)}", f"10 {own[function] * 1000}"]
        for callee, count in callees:
            lines += [f"cfn={name(callee)}", f"calls={count} 10", f"+1 {count * 1000}"]
        lines.append("")
    return joined([*lines, f"totals: {own.total() * 1000}"])
