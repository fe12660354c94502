"""Operands as bits. They come from SHAKE, so that every version of numpy makes the same."""

import hashlib
import re
from functools import cache

import ml_dtypes
import numpy as np

REALS = {
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "tf32": np.float32,
    "f32": np.float32,
    "f64": np.float64,
}
SPECIALS = 32  # of each type. The first two operands start with every pair of them.


def element_of(kind: str) -> str:
    return kind.removesuffix("x2")


def bits_of(kind: str) -> int:
    """Of the register that holds it. A `count` is a small number, and a `pred` 0 or 1."""
    if kind.startswith("e"):
        return 16
    if kind.endswith("x2"):
        return 32
    return max(int(re.sub(r"\D", "", kind) or 32), 16)


def noise(seed: str, count: int) -> np.ndarray:
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * count), np.uint64)


def numbers(bits: np.ndarray, kind: str) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return bits.view(REALS[element_of(kind)]).astype(np.float64)


def encode(values: np.ndarray, kind: str) -> np.ndarray:
    with np.errstate(over="ignore"):
        real = values.astype(REALS[kind])
    return real.view(f"u{real.itemsize}")


def special_reals(kind: str) -> np.ndarray:
    info = ml_dtypes.finfo(REALS[kind])
    tiny, least, eps = float(info.tiny), float(info.smallest_subnormal), float(info.eps)
    both = [0, least, tiny - least, tiny, 0.5, 1, 1 + eps, 2.5, float(info.max), np.inf, np.nan]
    one = [1 - eps / 2, eps / 2, 1.5, 3, 255.5, -128.5, 65520, 2.0**31, -(2.0**63)]
    bits = encode(np.array(both + [-x for x in both] + one), kind).astype(np.uint64)
    return np.append(bits, bits[both.index(np.inf)] + np.uint64(1))  # a signalling NaN


def random_reals(kind: str, seed: str, count: int) -> np.ndarray:
    """Many have few digits, or lie next to such a number, for those make ties."""
    info = ml_dtypes.finfo(REALS[kind])
    digits, top = info.nmant, 2**info.nexp
    style, spread, cut, nudge, sign = (noise(f"{seed} {i}", count) >> 8 for i in range(5))
    near = [(top // 2 - 3, 6), (top // 2 - 3, 6), (top // 2 - 28, 48), (top // 2, 66), (0, top)]
    near += [(0, 3), (top - 4, 3), (top // 2 - 152, 30) if top > 256 else (top // 2 - 12, 22)]
    first, width = np.array(near)[style % 8].T
    exponent = ((first + spread.astype(np.int64) % width) % top).astype(np.uint64)
    cut = cut % (digits + 1) * (style // 8 % 3 > 0)
    mantissa = (noise(seed, count) >> cut << cut) + (nudge % 8 == 0) - (nudge % 8 == 1)
    return (sign % 2 * top + exponent) << digits | mantissa % 2**digits


def special_integers(bits: int) -> np.ndarray:
    edges = [2**n + d for n in (7, 8, 15, 16, 24, 31, bits - 1) for d in (-1, 0)]
    rest = [0, 1, 2, 3, 5, 31, 32, 33, -1, -2, -128, -129, -32768, -32769, 2**24 + 1, 2**53 + 1]
    rest += [2 ** (bits - 1) + 1, 0x807F80FF7F80017F]
    return np.array([x % 2**bits for x in edges + rest], np.uint64)


def random_integers(bits: int, seed: str, count: int) -> np.ndarray:
    style, down, up = (noise(f"{seed} {i}", count) for i in range(3))
    value = noise(seed, count) >> (64 - bits)
    value = value >> down % bits * (style % 2) << up % bits * (style % 8 > 5)
    return np.where(style // 8 % 3 == 0, -value, value)


@cache
def column(kind: str, position: int, count: int) -> np.ndarray:
    """The operand at a position, for `count` threads."""
    seed, element, bits = f"{kind} {position}", element_of(kind), bits_of(kind)
    if kind.endswith("x2"):
        halves = [column(element, position, count).astype(np.uint64) % 2 ** (bits // 2)]
        halves.append(np.roll(halves[0][::-1], 7))
        return (halves[0] | halves[1] << bits // 2).astype(f"u{bits // 8}")
    if kind == "pred":
        return (noise(seed, count) % 2).astype(np.uint32)
    if kind == "count":
        specials = np.array([*range(12), 15, 16, 17, 23, 24, 30, 31, 32, 33, 47, 63, 64, 65, 127])
        specials = np.append(specials, [255, 256, 257, 65536, 2**31, 2**32 - 1]).astype(np.uint64)
        values = noise(seed, count) % 70
    elif kind in REALS:
        specials, values = special_reals(kind), random_reals(kind, seed, count)
    else:
        specials, values = special_integers(bits), random_integers(bits, seed, count)
    index = np.arange(SPECIALS**2)
    picks = [index, index // SPECIALS, noise(f"{seed} picks", len(index))][min(position, 2)]
    values[: len(index)] = specials[picks % SPECIALS][:count]
    return values.astype(f"u{bits // 8}")


@cache
def matrix(kind: str, seed: str, size: int, style: str = "whole") -> bytes:
    """Elements of a factor or a sum. Sums of products of `whole` ones are exact in any order.

    `special` adds a few infinities and NaNs, `tiny` makes all subnormal, `any` has all digits."""
    if kind not in REALS:
        words = noise(seed, size // 4).astype(np.uint32)
        near_limit = np.uint32(2**31 - 2000) + words % 4000
        return (np.where(words % 3 == 0, near_limit, words) if kind == "s32" else words).tobytes()
    drawn = noise(seed, size // np.dtype(REALS[kind]).itemsize)
    values = (drawn % 2**40) / 2.0**39 - 1 if style == "any" else drawn % 9 - 4.0
    if style == "special":
        for i, special in enumerate((np.inf, -np.inf, np.nan)):
            values[drawn // 9 % 300 == i] = special
    if style == "tiny":
        values *= float(ml_dtypes.finfo(REALS[kind]).tiny) / 4
    bits = encode(values, kind)
    if kind == "tf32" and style == "whole":  # the low bits must not count
        bits |= (drawn >> 51).astype(np.uint32)
    return bits.tobytes()
