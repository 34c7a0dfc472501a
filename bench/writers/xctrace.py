"""The XML of `xctrace export`, which writes each value once and refers to it after that."""
from xml.sax.saxutils import quoteattr

from bench.workload import Workload, cpp_name, package

COLUMNS = ("time", "thread", "thread-state", "weight", "stack")


def xctrace(work: Workload) -> bytes:
    ids: dict[tuple[str, object], int] = {}

    def element(tag: str, key: object, attributes: str = "", content: str = "") -> str:
        if (tag, key) in ids:
            return f'<{tag} ref="{ids[tag, key]}"/>'
        ids[tag, key] = len(ids) + 1
        return f'<{tag} id="{len(ids)}"{attributes}>{content}</{tag}>'

    def frame(function: int) -> str:
        if ("frame", function) in ids:
            return element("frame", function)
        library = f"lib{package(function)}.dylib"
        binary = element("binary", library, f' name="{library}" load-addr="0x100000000" path="/usr/lib/{library}"')
        return element("frame", function,
                       f' name={quoteattr(cpp_name(function))} addr="{0x100000000 + function * 64:#x}"', binary)

    rows = ["<row>" + element("sample-time", index, content=str(index * 1_000_000))
            + element("thread", index % 8, f' fmt="worker  {4000 + index % 8:#x} (app, pid: 42)"')
            + element("thread-state", 0, ' fmt="Running"', "Running")
            + element("weight", count, content=str(count * 1_000_000))
            + element("backtrace", index, content="".join(map(frame, stack[::-1]))) + "</row>"
            for index, (stack, count) in enumerate(work.samples)]
    schema = "".join(f"<col><mnemonic>{column}</mnemonic></col>" for column in COLUMNS)
    return "\n".join(['<?xml version="1.0"?>', "<trace-query-result>",
                      f'<node><schema name="time-profile">{schema}</schema>', *rows,
                      "</node></trace-query-result>", ""]).encode()
