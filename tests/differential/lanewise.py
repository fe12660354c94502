"""Kernels whose threads each load operands, run a few instructions and store the results."""

from collections.abc import Sequence

import numpy as np
from jobs import Job
from operands import bits_of, column

COUNT = 2048
GROUP = 256
START = """.reg .b32 %i, %t, %lane, %x, %y, %shared; .reg .b64 %at, %global, %local, %generic;
.reg .pred %p, %q;
mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mov.u32 %x, %ntid.x; mad.lo.u32 %i, %i, %x, %t;
and.b32 %lane, %t, 31;"""
# Each thread has 16 bytes of its own at each of these.
SCRATCH = {
    "%shared": f".shared .align 16 .b8 pool[{16 * GROUP}];"
    "mov.u32 %shared, pool; mad.lo.u32 %shared, %t, 16, %shared;",
    "%local": ".local .align 16 .b8 own[16]; mov.u64 %local, own;",
    "%global": "mad.wide.u32 %global, %i, 16, %data; add.u64 %global, %global, END;",
}


def registers(letter: str, count: int, first: int = 0) -> str:
    return "{" + ", ".join(f"%{letter}{i}" for i in range(first, first + count)) + "}"


def transfer(name: str, kind: str, offset: int, stores: bool) -> str:
    bits, held = bits_of(kind), "%x" if kind == "pred" else name
    place = f"mad.wide.u32 %at, %i, {bits // 8}, %data;"
    if stores:
        widen = f"selp.u32 %x, 1, 0, {name};" * (kind == "pred")
        return f"{place} {widen} st.global.b{bits} [%at+{offset}], {held};"
    narrow = f"setp.ne.u32 {name}, %x, 0;" * (kind == "pred")
    return f"{place} ld.global.b{bits} {held}, [%at+{offset}]; {narrow}"


def lanewise(
    name: str, results: str, sources: str, code: str = "", given: Sequence[np.ndarray] = ()
) -> Job:
    """`code` makes %d0 and so on from %a0 and so on. Without it, `name` is the one instruction."""
    outs, ins = results.split(), sources.split()
    operands = given or [column(kind, i, COUNT) for i, kind in enumerate(ins)]
    count = len(operands[0])
    named = [(f"%d{i}", kind) for i, kind in enumerate(outs)]
    named += [(f"%a{i}", kind) for i, kind in enumerate(ins)]
    code = code or f"{name} {', '.join(register for register, _ in named)};"
    offsets = np.cumsum([0] + [count * bits_of(kind) // 8 for _, kind in named]).tolist()
    moves = [transfer(*pair, offsets[i], i < len(outs)) for i, pair in enumerate(named)]
    lines = [f".reg .{'pred' if k == 'pred' else f'b{bits_of(k)}'} {r};" for r, k in named]
    lines += [START, *(v.replace("END", str(offsets[-1])) for k, v in SCRATCH.items() if k in code)]
    lines += [*moves[len(outs) :], code, *moves[: len(outs)]]
    result_bytes = offsets[len(outs)]
    data = [
        bytes(result_bytes),
        *map(memoryview, operands),
        bytes(16 * count * ("%global" in code)),
    ]
    threads = min(count, GROUP)
    return Job(
        name,
        "\n".join(lines),
        data,
        result_bytes,
        outs[0],
        threads,
        count // threads,
        operands=operands,
    )
