"""Matrix instructions. Most have operands whose sums are exact, so that every bit must agree."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
from copies import THREADS, fill_tile
from jobs import Job, spell
from lanewise import START, lanewise, registers
from operands import REALS, matrix, noise

WIDTHS = {"b1": 1, "u4": 4, "s4": 4, "u8": 8, "s8": 8, "e4m3": 8, "e5m2": 8, "f16": 16, "bf16": 16}
WIDTHS |= {"tf32": 32, "f32": 32, "s32": 32, "f64": 64}
STYLES = ("whole", "special", "tiny", "any")


def shape_of(name: str) -> list[int]:
    return [int(size) for size in re.findall(r"m(\d+)n(\d+)k(\d+)", name)[0]]


def held(kind: str) -> str:
    return {"f64": "f64", "f32": "f32", "f16": "f16x2"}.get(kind, "b32")


def register_count(elements: int, kind: str) -> int:
    return max(elements * WIDTHS[kind] // 32 // max(WIDTHS[kind], 32), 1)


def columns(kind: str, role: str, count: int, threads: int, style: str) -> list[np.ndarray]:
    size = max(WIDTHS[kind], 32) // 8
    data = matrix(kind, role, count * threads * size, style)
    return list(np.frombuffer(data, f"u{size}").reshape(count, threads))


def styles_of(style: str) -> tuple[str, str, str]:
    """Of A, B and the sums. Subnormal numbers are added only to each other."""
    return (style, "whole", style) if style == "tiny" else (style, style, style)


def with_error(job: Job, style: str, terms: int, factor: str, sums: str) -> Job:
    """PTX leaves the order and rounding of a sum open. Each of its terms is at most 1."""
    digits = 53 if sums == "f64" else 11 if sums == "f16" else 13 if WIDTHS[factor] == 8 else 23
    if style == "any":
        job.error = lambda card: np.full(len(card), (terms + 1) * 2.0**-digits)
    return job


def rows() -> Iterator[Job]:
    given = [noise(f"rows {i}", 64).astype("u4") for i in range(4)]
    start = f"st.shared.v4.b32 [%shared], {registers('a', 4)}; bar.sync 0;"
    start += " mul.lo.u32 %x, %lane, 13; and.b32 %x, %x, 31;"
    start += " sub.u32 %x, %x, %lane; mad.lo.u32 %x, %x, 16, %shared;"
    for name in spell("sync.aligned.m8n8 x1|x2|x4 |trans shared.b16"):
        count = int(name.split(".")[3][1])
        code = f"{start} ldmatrix.{name} {registers('d', count)}, [%x];"
        yield lanewise(f"ldmatrix.{name}", "b32 " * count, "b32 " * 4, code, given)
        code = f"{start} stmatrix.{name} [%x], {registers('a', count)}; bar.sync 0;"
        code += f" ld.shared.v4.b32 {registers('d', 4)}, [%shared];"
        yield lanewise(f"stmatrix.{name}", "b32 " * 4, "b32 " * 4, code, given)
    yield lanewise("movmatrix.sync.aligned.m8n8.trans.b16", "b32", "b32", given=given[:1])


def mma() -> Iterator[Job]:
    patterns = [
        "m16n8k8|m16n8k16 row.col f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32",
        "m16n8k4|m16n8k8 row.col f32.tf32.tf32.f32",
        "m16n8k16|m16n8k32 row.col f32.e4m3.e4m3.f32|f32.e4m3.e5m2.f32"
        "|f32.e5m2.e5m2.f32|f16.e5m2.e4m3.f16",
        "m8n8k4|m16n8k4|m16n8k8|m16n8k16 row.col f64.f64.f64.f64",
        "m8n8k16|m16n8k16|m16n8k32 row.col |satfinite s32 u8|s8 u8|s8 s32",
        "m8n8k32|m16n8k32|m16n8k64 row.col |satfinite s32 u4|s4 u4|s4 s32",
    ]
    for name in (name for pattern in patterns for name in spell(f"mma.sync.aligned {pattern}")):
        (m, n, k), (d, a, b, c) = shape_of(name), name.split(".")[-4:]
        counts = [
            register_count(*pair) for pair in ((m * n, d), (m * k, a), (n * k, b), (m * n, c))
        ]
        lists = [registers("a", counts[i], sum(counts[1:i])) for i in (1, 2, 3)]
        code = f"{name} {registers('d', counts[0])}, {', '.join(lists)};"
        for style in STYLES if a in REALS else STYLES[:1]:
            given, sources, threads = [], "", 32 if style == "any" else 128
            for kind, role, count, own in zip(
                (a, b, c), "abc", counts[1:], styles_of(style), strict=True
            ):
                if role == "c" and style == "tiny":
                    given += [np.zeros_like(x) for x in columns(kind, role, count, threads, own)]
                else:
                    given += columns(kind, role, count, threads, own)
                sources += f"{held(kind)} " * count
            job = lanewise(f"{name} on {style}", f"{held(d)} " * counts[0], sources, code, given)
            yield with_error(job, style, k, a, d)


def wmma_job(
    shape: str, factor: str, sums: str, layouts: tuple[str, ...], padding: int, option: str
) -> Job:
    """The result is the stored matrix, and after it each lane's registers of the sums."""
    m, n, k = shape_of(shape)
    room, body, lists = 4096, START + "\n", []
    parts = [("a", m, k, factor), ("b", k, n, factor), ("c", m, n, sums), ("d", m, n, sums)]
    for i, ((role, down, across, kind), layout) in enumerate(zip(parts, layouts, strict=True)):
        count = 8 if kind == "f16" and i < 2 else register_count(down * across, kind)
        stride = (
            f", {(across if layout == 'row' else down) + padding * 128 // WIDTHS[kind]}" * padding
        )
        lists.append(registers(role, count))
        body += f".reg .b{max(WIDTHS[kind], 32)} %{role}<{count}>;"
        words = f"{role}.sync.aligned.{layout}.{shape}.global.{kind}"
        if role != "d":
            body += f"wmma.load.{words} {lists[i]}, [%data+{room * (i + 2)}]{stride};\n"
    types = f"{sums}.{sums}" if factor == "f16" else f"{sums}.{factor}.{factor}.{sums}"
    name = f"wmma.mma.sync.aligned.{layouts[0]}.{layouts[1]}.{shape}.{types}{option}"
    body += f"{name} {lists[3]}, {', '.join(lists[:3])};\n"
    body += f"wmma.store.{words} [%data], {lists[3]}{stride};\n"
    body += "mad.wide.u32 %at, %t, 64, %data;"
    size = max(WIDTHS[sums], 32) // 8
    body += "".join(f"st.global.b{8 * size} [%at+{room + size * i}], %d{i};" for i in range(count))
    data = [bytes(2 * room), *(matrix(kind, role, room) for role, _, _, kind in parts[:3])]
    name += f" from {layouts[2]} to {layouts[3]}, padded by {padding}"
    job = Job(name, body, data, 2 * room, sums, 32)
    if n == 32:  # PTX keeps every layout to itself, and this one the simulator does not share
        job.unspecified = np.repeat([False, True], 8 * room // WIDTHS[sums])
    return job


def wmma() -> Iterator[Job]:
    types = [("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("s8", "s32"), ("u8", "s32")]
    kinds = [(shape, *pair) for shape in ("m16n16k16", "m8n32k16", "m32n8k16") for pair in types]
    kinds += [
        ("m16n16k8", "tf32", "f32"),
        ("m8n8k4", "f64", "f64"),
        ("m8n8k32", "s4", "s32"),
        ("m8n8k32", "u4", "s32"),
    ]
    for (shape, factor, sums), a, b in product(kinds, ("row", "col"), ("row", "col")):
        for layouts, padding in (((a, b, a, b), 1), ((a, b, b, a), 0)):
            if padding or WIDTHS[factor] != 8 or shape == "m16n16k16":  # else rows are too short
                option = ".satfinite" * (sums == "s32" and a != b and padding)
                if (
                    padding
                    and WIDTHS[factor] == 8
                    and shape != "m16n16k16"
                    and (a, b) != ("row", "col")
                ):
                    continue
                yield wmma_job(shape, factor, sums, layouts, padding, option)


def descriptor(register: str, start: int, width: int, transposed: bool, base: int) -> str:
    leading, stride = (128, 256) if width == 16 else (16 * width if transposed else 16, 8 * width)
    bits = (
        leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | (16, 128, 64, 32).index(width) << 62
    )
    code = f"mov.u32 %x, tile; add.u32 %x, %x, {start}; bfe.u32 %x, %x, 4, 14;"
    return f"{code} cvt.u64.u32 {register}, %x; or.b64 {register}, {register}, {bits:#x};\n"


def wgmma_job(
    types: str,
    n: int,
    width: int,
    in_registers: bool,
    transposed: tuple[int, int] = (0, 0),
    scales: tuple[int, int, int] = (1, 1, 1),
    skew: int = 0,
    base: int = 0,
    style: str = "whole",
) -> Job:
    d, a, b = types.removeprefix("satfinite.").split(".")
    k, count, styles = 256 // WIDTHS[a], register_count(16 * n, d), styles_of(style)
    name = f"wgmma.mma_async.sync.aligned.m64n{n}k{k}.{types}"
    result_bytes, a_bytes, b_bytes = 4 * THREADS * count, 10240, -(-n // 16) * 2048 + 2048
    body = fill_tile(a_bytes + b_bytes, result_bytes)
    body += f".reg .b32 %d<{count}>, %a<4>; .reg .b64 %first, %second;\n"
    body += descriptor("%first", skew, width, bool(transposed[0]), base)
    body += descriptor("%second", a_bytes + skew, width, bool(transposed[1]), base)
    body += "mad.wide.u32 %at, %t, 16, %data;"
    body += f" ld.global.v4.b32 {registers('a', 4)}, [%at+{result_bytes}];\n"
    body += f"mad.wide.u32 %at, %t, {4 * count}, %data; setp.ne.u32 %p, {scales[0]}, 0;\n"
    body += "".join(f"ld.global.b32 %d{i}, [%at+{4 * i}];" for i in range(count))
    options = [*scales[1:]] * (a in REALS) + [*transposed[in_registers:]] * (WIDTHS[a] == 16)
    first = registers("a", 4) if in_registers else "%first"
    body += f"""
wgmma.fence.sync.aligned;
{name} {registers("d", count)}, {first}, %second, {", ".join(["%p", *map(str, options)])};
wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
"""
    body += "".join(f"st.global.b32 [%at+{4 * i}], %d{i};" for i in range(count))
    data = [
        matrix(d, "c", result_bytes, styles[2]),
        matrix(a, "a", a_bytes, styles[0]),
        matrix(b, "b", b_bytes, styles[1]),
    ]
    name += f" on {style}, rows of {width}, transposed {transposed}, scales {scales}"
    name += ", A in registers" * in_registers + f", at {skew} from base {base}" * bool(skew)
    return with_error(Job(name, body, data, result_bytes, d, THREADS), style, k, a, d)


def wgmma() -> Iterator[Job]:
    patterns = [
        "f16|f32 f16.f16",
        "f32 bf16.bf16|tf32.tf32",
        "f16|f32 e4m3|e5m2 e4m3|e5m2",
        "|satfinite s32 s8|u8 s8|u8",
    ]
    for types in (types for pattern in patterns for types in spell(pattern)):
        factor = types.split(".")[-1]
        turns = list(product((0, 1), repeat=2)) if WIDTHS[factor] == 16 else [(0, 0)]
        for width, in_registers, transposed in product((16, 32, 64, 128), (False, True), turns):
            if not (in_registers and transposed[0]):
                yield wgmma_job(
                    types, 128 if any(transposed) else 24, width, in_registers, transposed
                )
        for scales in ((0, 1, 1), (1, -1, 1), (1, 1, -1), (0, -1, -1))[
            : 4 if factor in REALS else 1
        ]:
            yield wgmma_job(types, 8, 128, False, scales=scales)
        for style in STYLES[1:] if factor in REALS else ():
            yield wgmma_job(types, 8, 64, False, scales=(int(style != "tiny"), 1, 1), style=style)
    for n, transposed in product((8, 40, 96, 256), ((0, 0), (1, 1))):
        yield wgmma_job("f32.bf16.bf16", n, 128, False, transposed)
    for width, (skew, base), turn in product(
        (32, 64, 128), ((32, 0), (96, 0), (128, 0), (128, 1), (384, 3)), (0, 1)
    ):
        if skew % 128 == 0 or (skew < width and not turn):
            yield wgmma_job("f32.f16.f16", 64, width, False, (turn, turn), skew=skew, base=base)


def jobs() -> Iterator[Job]:
    for family in (rows, mma, wmma, wgmma):
        yield from family()
