"""Spellings of the instructions that need no other thread. ptxas sorts out those that are none."""

from collections.abc import Iterator
from itertools import product

import ml_dtypes
import numpy as np
from approximations import with_stated_error
from jobs import Job, spell
from lanewise import lanewise
from operands import REALS, encode

INTEGERS = "u16|s16|u32|s32|u64|s64"
BITS = "b16|b32|b64"
HALVES = "f16|f16x2|bf16|bf16x2"
ROUND = "|rn|rz|rm|rp"
RELATIONS = "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan"

# The pattern, the results and the sources. T is a spelling's last word, S the one before, and W
# the integer of twice T's width.
PLAIN = [
    (f"add|sub |sat {INTEGERS}|u16x2|s16x2", "T", "T T"),
    (f"min|max |relu {INTEGERS}|u16x2|s16x2", "T", "T T"),
    (f"div|rem|mul.lo|mul.hi|mul24.lo|mul24.hi {INTEGERS}", "T", "T T"),
    (f"sad|mad.lo|mad.hi|mad24.lo|mad24.hi |sat {INTEGERS}", "T", "T T T"),
    ("mul.wide u16|s16|u32|s32", "W", "T T"),
    ("mad.wide u16|s16|u32|s32", "W", "T T W"),
    ("neg|abs s16|s32|s64", "T", "T"),
    ("dp4a|dp2a.lo|dp2a.hi u32|s32 u32|s32", "b32", "b32 b32 b32"),
    (
        "vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2 u32|s32 u32|s32 u32|s32 |sat|add",
        "b32",
        "u16x2 s16x2 b32",
    ),
    (
        "vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4 u32|s32 u32|s32 u32|s32 |sat|add",
        "b32",
        "b32 b32 b32",
    ),
    ("vset2|vset4 u32|s32 u32|s32 eq|ne|lt|le|gt|ge |add", "b32", "b32 b32 b32"),
    ("vadd|vsub|vabsdiff|vmin|vmax u32.u32.u32|s32.s32.s32 |sat", "b32", "b32 b32"),
    (f"and|or|xor {BITS}|pred", "T", "T T"),
    (f"not|cnot|brev|mov {BITS}|pred", "T", "T"),
    (f"shl|shr {BITS}|{INTEGERS}", "T", "T count"),
    ("popc|clz b32|b64", "u32", "T"),
    ("bfind |shiftamt u32|s32|u64|s64", "u32", "T"),
    ("bfe u32|s32|u64|s64", "T", "T count count"),
    ("bfi b32|b64", "T", "T T count count"),
    ("szext clamp|wrap u32|s32", "T", "T count"),
    ("bmsk clamp|wrap b32", "T", "count count"),
    ("shf l|r clamp|wrap b32", "T", "T T count"),
    ("prmt.b32 |f4e|b4e|rc8|ecl|ecr|rc16", "b32", "b32 b32 b32"),
    (f"add|sub|mul {ROUND} |ftz |sat f32|f64|{HALVES}", "T", "T T"),
    (f"fma|mad rn|rz|rm|rp |ftz |sat|relu f32|f64|{HALVES}", "T", "T T T"),
    (f"fma.rn.oob |relu {HALVES}", "T", "T T T"),
    ("div approx|full|rn|rz|rm|rp |ftz f32|f64", "T", "T T"),
    ("rcp|sqrt|rsqrt approx|rn|rz|rm|rp |ftz f32|f64", "T", "T"),
    (f"sin|cos|lg2|ex2|tanh approx |ftz f32|{HALVES}", "T", "T"),
    (f"neg|abs |ftz f32|f64|{HALVES}", "T", "T"),
    (f"min|max |ftz |NaN |xorsign.abs f32|f64|{HALVES}", "T", "T T"),
    ("copysign f32|f64", "T", "T T"),
    ("testp finite|infinite|number|notanumber|normal|subnormal f32|f64", "pred", "T"),
    (f"selp {BITS}|{INTEGERS}|f32|f64", "T", "T T pred"),
    (f"slct |ftz {BITS}|s32|f32|f64 s32|f32", "S", "S S T"),
    (f"setp {RELATIONS} |ftz {BITS}|{INTEGERS}|f32|f64|f16|bf16", "pred", "T T"),
    (f"set {RELATIONS} |ftz u32|f32 s32|u64|f32|f64", "S", "T T"),
    (f"set {RELATIONS} |ftz u32|{HALVES} {HALVES}", "S", "T T"),
    (f"set lt|neu |ftz u16|s16|s32|f16|bf16 b16|s16|u32|s64|f32|f64|{HALVES}", "S", "T T"),
    (f"set le|gtu and|or|xor u32|f32|{HALVES} s32|f32|{HALVES}", "S", "T T pred"),
    ("cvt rn|rz|rna |relu |satfinite tf32 f32", "b32", "T"),
    ("cvt rn|rz |relu |satfinite f16|bf16 f32", "S", "T"),
    ("cvt rn|rz |relu |satfinite f16x2|bf16x2|e4m3x2|e5m2x2 f32", "S", "T T"),
    ("cvt.rn |satfinite |relu e4m3x2|e5m2x2|f16x2 e4m3x2|e5m2x2|f16x2", "S", "T"),
    ("cvt.pack.sat u16|s16 s32", "b32", "T T"),
    ("cvt.pack.sat u8|s8|u4|s4|u2|s2 s32.b32", "b32", "s32 s32 b32"),
]
WHOLE, REAL = f"u8|s8|{INTEGERS}", "f16|bf16|f32|f64"
PLAIN += [
    (f"cvt |sat {WHOLE} {WHOLE}", "S", "T"),
    (f"cvt rn|rz|rm|rp |ftz |sat {REAL} {WHOLE}", "S", "T"),
    (f"cvt rni|rzi|rmi|rpi |ftz |sat {WHOLE} {REAL}", "S", "T"),
    (f"cvt {ROUND}|rni|rzi|rmi|rpi |ftz |sat {REAL} {REAL}", "S", "T"),
]

# The results, the sources and the code, for operands of other forms.
WRITTEN = [
    ("b32", "b16 b16", "mov.b32 %d0, {%a0, %a1};"),
    ("b64", "b32 b32", "mov.b64 %d0, {%a0, %a1};"),
    ("b64", "b16 b16 b16 b16", "mov.b64 %d0, {%a0, %a1, %a2, %a3};"),
    ("b16 b16", "b32", "mov.b32 {%d0, %d1}, %a0;"),
    ("b16", "b32", "mov.b32 {_, %d0}, %a0;"),
    ("b32 b32", "b64", "mov.b64 {%d0, %d1}, %a0;"),
    ("b16 b16 b16 b16", "b64", "mov.b64 {%d0, %d1, %d2, %d3}, %a0;"),
    (
        "b32",
        "b32",
        ".reg .b8 %e<4>; mov.b32 {%e0, %e1, %e2, %e3}, %a0; mov.b32 %d0, {%e2, %e0, %e3, %e1};",
    ),
    ("b16", "b16", ".reg .b8 %e<2>; mov.b16 {%e0, %e1}, %a0; mov.b16 %d0, {%e1, %e0};"),
    ("b64 b64", "b64 b64", ".reg .b128 %e; mov.b128 %e, {%a0, %a1}; mov.b128 {%d1, %d0}, %e;"),
    ("b64", "b64", "mov.b64 {%x, %y}, %a0; mov.b64 %d0, {%y, 7};"),
    ("f32", "f32", "fma.rn.f32 %d0, %a0, 0f3FB8AA3B, 0fCB400001;"),
    ("f32", "f32", "add.f32 %d0, %a0, 0.1;"),
    ("f32", "f32", "mul.f32 %d0, %a0, 0d3FD5555555555555;"),
    ("f64", "f64", "fma.rn.f64 %d0, %a0, 0d3FD5555555555555, -1.5e3;"),
    ("f64", "f64", "add.f64 %d0, %a0, 0f3FB8AA3B;"),
    ("s16", "s16", "max.s16 %d0, %a0, -5;"),
    ("u16", "u16", "min.u16 %d0, %a0, -5;"),
    ("s64", "s32", "mul.wide.s32 %d0, %a0, -12;"),
    ("u64", "u32", "mul.wide.u32 %d0, %a0, -858993459;"),
    ("s64", "s64", "mad.lo.s64 %d0, %a0, -3, 0x123456789;"),
    ("u32", "u32", "mad.lo.u32 %d0, %a0, 010, 0b101;"),
    ("u32", "u32 u32 pred", "mov.b32 %d0, %a0; @!%a2 mad.hi.u32 %d0, %d0, %a1, %d0;"),
    ("f32", "f32 f32 pred", "mov.b32 %d0, %a0; @%a2 add.rz.sat.f32 %d0, %d0, %a1;"),
    ("pred", "s32 s32 pred", "mov.pred %d0, %a2; setp.lt.xor.s32 %d0, %a0, %a1, %d0;"),
    (
        "u32",
        "b32 count count",
        "and.b32 %x, %a1, 31; and.b32 %y, %a2, 31; sub.s32 %y, %y, 16; fns.b32 %d0, %a0, %x, %y;",
    ),
    ("b32", "b32 b32 b32", "vadd4.u32.u32.u32 %d0.b10, %a0.b0123, %a1.b4444, %a2;"),
    ("b32", "b32 b32 b32", "vmax2.s32.s32.s32 %d0.h0, %a0.h01, %a1.h32, %a2;"),
    ("b32 pred", "b32 b32 b32 pred", "lop3.or.b32 %d0|%d1, %a0, %a1, %a2, 0x80, %a3;"),
    ("b32 pred", "b32 b32 b32 pred", "lop3.and.b32 %d0|%d1, %a0, %a1, %a2, 0x80, %a3;"),
]


def kinds(listed: str, spelling: str) -> str:
    *_, second_last, last = spelling.split(".")
    wide = {"16": "b32", "32": "b64"}.get(last[1:], "")
    return listed.replace("T", last).replace("S", second_last).replace("W", wide)


def carries() -> Iterator[Job]:
    """The carry comes from the first two operands, and goes to the second result."""
    for name in spell("add|addc|sub|subc|mad.lo|mad.hi|madc.lo|madc.hi |cc u32|s32|u64|s64"):
        kind, rest = name[-3:], ", %a4" * name.startswith("mad")
        for before, after in product(("add", "sub"), repeat=2):
            code = f"{before}.cc.{kind} %d1, %a2, %a3; {name} %d0, %a0, %a1{rest};"
            code += f" {after}c.{kind} %d1, 0, 0;"
            if "c." in name:
                yield lanewise(
                    f"{name} between {before} and {after}", f"{kind} " * 2, f"{kind} " * 5, code
                )


def underflows() -> Iterator[Job]:
    """Results within a few roundings of the least normal number, where .ftz must draw its line."""
    up, down = np.divmod(np.arange(256.0), 16)
    for name in spell("mul|fma|div rn|rz|rm|rp ftz f32|f16"):
        kind = name[-3:]
        info = ml_dtypes.finfo(REALS[kind])
        tiny, eps = float(info.tiny), float(info.eps)
        first, second = (-1) ** up * tiny * (1 + up // 2 * eps), 1 - down * eps / 2
        values = {
            "mul": [first, second],
            "fma": [-first, down * eps / 16, np.sign(first) * tiny],
            "div": [first, 1 + down * eps],
        }[name[:3]]
        code = f"{name} %d0, {', '.join(f'%a{i}' for i in range(len(values)))};"
        given = [encode(value, kind) for value in values]
        yield lanewise(f"{name} near underflow", kind, f"{kind} " * len(given), code, given)
    given = [encode((-1) ** up * 2.0**-126 * (1 - down * 2.0**-27), "f64")]
    for name in spell("cvt rn|rz|rm|rp ftz.f32.f64"):
        yield lanewise(f"{name} near underflow", "f32", "f64", f"{name} %d0, %a0;", given)


def other_forms() -> Iterator[Job]:
    for results, sources, code in WRITTEN:
        yield lanewise(code, results, sources, code)
    for table in (0x00, 0x1B, 0x6A, 0x80, 0x96, 0xCA, 0xE8, 0xEA, 0xF8, 0xFE):
        code = f"lop3.b32 %d0, %a0, %a1, %a2, {table:#x};"
        yield lanewise(code, "b32", "b32 b32 b32", code)
    patterns = [f"setp {RELATIONS} |ftz f16x2|bf16x2", "setp lt|geu s32|f32|f64"]
    for name in (name for pattern in patterns for name in spell(pattern)):
        code = f"{name} %d0|%d1, %a0, %a1;"
        yield lanewise(code, "pred pred", kinds("T T", name), code)
    for name in spell("setp lt|geu and|or|xor u16|s64|f32|f16x2|bf16x2"):
        code = f"{name} %d0|%d1, %a0, %a1, !%a2;"
        yield lanewise(code, "pred pred", kinds("T T pred", name), code)
    for name in spell(f"cvt |sat|rzi u8|s8|u16|s16|u32|s32 {WHOLE}|f32"):
        for held in ("b32", "b64"):
            source = "f32" if name.endswith("f32") else "b64"
            yield lanewise(f"{name} into {held}", held, source, f"{name} %d0, %a0;")


def jobs() -> Iterator[Job]:
    for pattern, results, sources in PLAIN:
        for name in spell(pattern):
            yield with_stated_error(lanewise(name, kinds(results, name), kinds(sources, name)))
    yield from carries()
    yield from underflows()
    yield from other_forms()
