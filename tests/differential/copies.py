"""Asynchronous copies. Every wait gives up after a while, so that no mistake can hang a card."""

import math
from collections.abc import Iterator
from itertools import product

from jobs import Job, TensorMap, spell
from lanewise import START, lanewise
from operands import column, noise

THREADS = 128
TILE = 4096
# Where a card refuses to store a box of f32. It does not load one from the last two either.
FAULTY_CORNERS = ([0, -1], [-4, 0], [1, 0], [2, 0])
SIZES = {"u8": 1, "f16": 2, "bf16": 2, "f32": 4, "i32": 4, "f64": 8}


def move_tile(size: int, offset: int, to_shared: bool) -> str:
    """Between `tile` and the buffer, by 128 threads."""
    ends = [f"global.v4.b32 [%at+{offset}]", "shared.v4.b32 [%x]"]
    (source, at), (target, to) = (end.split() for end in ends[:: 1 if to_shared else -1])
    return f"""{{ .reg .b32 %w<4>; mul.lo.u32 %y, %t, 16;
MORE: mov.u32 %x, tile; add.u32 %x, %x, %y; mad.wide.u32 %at, %y, 1, %data;
ld.{source} {{%w0, %w1, %w2, %w3}}, {at}; st.{target} {to}, {{%w0, %w1, %w2, %w3}};
add.u32 %y, %y, {16 * THREADS}; setp.lt.u32 %p, %y, {size}; @%p bra MORE; }}"""


def fill_tile(size: int, offset: int) -> str:
    fill = move_tile(size, offset, True)
    return (
        f"{START}\n.shared .align 1024 .b8 tile[{size}];\n{fill}\nfence.proxy.async; bar.sync 0;\n"
    )


def loading(name: str, copy: str, arriving: int, source: bytes, **more: TensorMap) -> Job:
    """`copy` brings some of `source`, which lies at %at, into the tile, which is the result."""
    body = f"""{fill_tile(TILE, 0)} .shared .align 8 .b64 done; setp.eq.u32 %q, %t, 0;
@%q mbarrier.init.shared.b64 [done], 1; fence.proxy.async; bar.sync 0;
@!%q bra ISSUED; add.u64 %at, %data, {TILE};
mbarrier.arrive.expect_tx.shared.b64 _, [done], {arriving};
{copy}
ISSUED: bar.sync 0; mov.u32 %y, 0;
WAIT: mbarrier.test_wait.parity.shared.b64 %p, [done], 0; add.u32 %y, %y, 1;
setp.lt.and.u32 %q, %y, 100000, !%p; @%q bra WAIT;
@!%p ret;
{move_tile(TILE, 0, False)}"""
    return Job(name, body, [b"\xa5" * TILE, source], TILE, "b32", THREADS, **more)


def storing(name: str, copy: str, kind: str, size: int, **more: TensorMap) -> Job:
    """`copy` takes some of the tile to the result."""
    body = f"""{fill_tile(TILE, size)} setp.ne.u32 %q, %t, 0; @%q ret;
{copy}
cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
    data = [
        column(kind, i, length // 2).tobytes()[:length] for i, length in enumerate((size, TILE))
    ]
    return Job(name, body, data, size, kind, THREADS, **more)


def small_copies() -> Iterator[Job]:
    start = (
        "st.global.v2.b64 [%global], {%a0, %a1}; st.shared.v2.b64 [%shared], {%a1, %a0}; membar.gl;"
    )
    waits = [
        "cp.async.wait_all;",
        "cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1;",
    ]
    for name, size, rest in product(
        spell("cp.async ca|cg shared.global |L2::128B"), (4, 8, 16), ("", ", %x", ", %p")
    ):
        code = f"{start} rem.u32 %x, %i, {size + 1}; setp.lt.u32 %p, %x, 2;"
        code += f" {name} [%shared], [%global], {size}{rest}; {waits[size == 8]}"
        yield lanewise(
            f"{name} {size}{rest}",
            "b64 b64",
            "b64 b64",
            f"{code} ld.shared.v2.b64 {{%d0, %d1}}, [%shared];",
        )


def bulk_copies() -> Iterator[Job]:
    for size, space in product((16, 1008), ("cluster", "cta")):
        name = f"cp.async.bulk.shared::{space}.global.mbarrier::complete_tx::bytes"
        copy = f"{name} [tile+48], [%at+16], {size}, [done];"
        yield loading(copy, copy, size, noise("bulk", 256).tobytes())
    copy = "cp.async.bulk.global.shared::cta.bulk_group [%data+32], [tile+16], 1008;"
    yield storing(copy, copy, "b32", TILE)
    reduce = "cp.reduce.async.bulk.global.shared::cta.bulk_group"
    for name in spell(
        f"{reduce} add|add.noftz|min|max|inc|dec|and|or|xor"
        " f16|bf16|b32|u32|s32|b64|u64|s64|f32|f64"
    ):
        yield storing(name, f"{name} [%data], [tile], {TILE};", name.split(".")[-1], TILE)


def box_jobs(m: TensorMap, corner: list[int], skew: int = 0, reduction: str = "") -> Iterator[Job]:
    size, rank = m.strides[-1] * m.dims[-1], len(m.dims)
    size = max(-(-size // 256) * 256, 256)
    name = f"{m.element} {m.dims} box {m.box} at {corner} steps {m.steps} swizzle {m.swizzle}"
    name += " with NaN" * m.fills_nan + f" to tile+{skew}" * bool(skew)
    start = "mov.u64 %generic, map; cvta.param.u64 %generic, %generic;"
    box = f"[%generic, {{{', '.join(map(str, corner))}}}]"
    if not reduction:
        rows = math.prod(-(-n // step) for n, step in zip(m.box[1:], m.steps[1:], strict=True))
        copy = (
            f"cp.async.bulk.tensor.{rank}d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
        )
        copy = f"{start} {copy} [tile+{skew}], {box}, [done];"
        source = noise("tensor", size // 8).tobytes()
        arriving = rows * m.box[0] * SIZES[m.element]
        yield loading(
            f"tensor load {name}", copy, arriving, source, tensor_map=m._replace(offset=TILE)
        )
    if not m.fills_nan and (min(corner) >= 0 or corner in FAULTY_CORNERS):
        verb = "cp.reduce.async" if reduction else "cp.async"
        copy = f"{start} {verb}.bulk.tensor.{rank}d.global.shared::cta{reduction}"
        copy += f".tile.bulk_group {box}, [tile+{skew}];"
        kind = m.element.replace("i32", "s32") if reduction else "b32"
        yield storing(f"tensor store{reduction} {name}", copy, kind, size, tensor_map=m)


def tensor(element: str, dims: list[int], box: list[int], swizzle: int = 0) -> TensorMap:
    strides = [SIZES[element], -(-dims[0] * SIZES[element] // 16) * 16 + 16]
    for size in dims[1:]:
        strides.append(strides[-1] * size)
    return TensorMap(element, 0, swizzle, False, dims, strides[: len(dims)], box, [1] * len(dims))


def tensor_copies() -> Iterator[Job]:
    for element, swizzle in product(("u8", "f16", "f32", "f64"), (0, 32, 64, 128)):
        each = 16 // SIZES[element]
        for pieces in sorted({1, (swizzle or 48) // 16}):
            m = tensor(element, [10 * each + 1, 21], [pieces * each, 11], swizzle)
            for corner in ([each, 2], [9 * each, 15], [10 * each, 20], [-each, -3], [20 * each, 0]):
                yield from box_jobs(m, corner)
            yield from box_jobs(m, [0, 0], skew=384)
    for rank, swizzle in product((1, 3, 4, 5), (0, 64)):
        m = tensor("f32", [28, 5, 3, 2, 3][:rank], [16, 3, 2, 2, 2][:rank], swizzle)
        for corner in ([4, 1, 0, 0, 1], [16, 3, 2, 1, 2], [-4, 1, -1, 0, -1]):
            yield from box_jobs(m, corner[:rank])
    for element in ("f16", "bf16", "f32", "f64"):
        yield from box_jobs(tensor(element, [20, 9], [16, 8])._replace(fills_nan=True), [8, 4])
    m = tensor("f32", [40, 21], [16, 11])
    for steps in ([1, 2], [1, 3]):
        yield from box_jobs(m._replace(steps=steps), [4, 13])
    for corner in FAULTY_CORNERS:
        yield from box_jobs(m, corner)
    yield from box_jobs(tensor("f32", [37], [16]), [32])
    yield from box_jobs(tensor("f32", [37, 21], [16, 11]), [32, 3], reduction=".add")
    for element, reduction in product(("f16", "bf16", "f32", "i32"), (".add", ".min", ".max")):
        if element != "f32" or reduction == ".add":
            yield from box_jobs(
                tensor(element, [40, 21], [16, 11], 64), [32, 13], reduction=reduction
            )


def jobs() -> Iterator[Job]:
    for family in (small_copies, bulk_copies, tensor_copies):
        yield from family()
