"""The states of a profile's samples, as its export to pprof stores them."""
import gzip
from collections import Counter

STATES = {1: "unknown", 2: "running", 3: "blocked", 4: "idle"}
SAMPLE, MAPPING, STRING, VALUES, STATE = 2, 3, 6, 2, 1000


def take_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(data):
    at = 0
    while at < len(data):
        tag, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        yield tag >> 3, value


def exported(case, name):
    return list(fields(gzip.decompress(case.run_ncprof("--export=pprof", name).stdout)))


def states(case, name):
    """{state: weight in the first metric}"""
    weights = Counter()
    for sample in (dict(fields(value)) for field, value in exported(case, name) if field == SAMPLE):
        values = sample[VALUES]
        weights[STATES[sample.get(STATE, 2)]] += values if isinstance(values, int) else take_varint(values, 0)[0]
    return dict(weights)


def modules(case, name):
    """{(path, load address, build id)}"""
    records = exported(case, name)
    strings = [value.decode() for field, value in records if field == STRING]
    mappings = [dict(fields(value)) for field, value in records if field == MAPPING]
    return {(strings[m.get(5, 0)], m.get(2, 0), strings[m.get(6, 0)]) for m in mappings}
