"""Loads, stores and atomics, and what the threads of a warp or a group do together."""

from collections.abc import Iterator
from itertools import product

from jobs import Job, spell
from lanewise import COUNT, lanewise, registers
from operands import bits_of, column, noise

# The space as an instruction spells it, how the address is made, and the address.
PLACES = {
    "global": (".global", "", "%global"),
    "shared": (".shared", "", "%shared"),
    "local": (".local", "", "%local"),
    "generic shared": (
        "",
        "cvt.u64.u32 %generic, %shared; cvta.shared.u64 %generic, %generic;",
        "%generic",
    ),
    "generic global": ("", "cvta.global.u64 %generic, %global;", "%generic"),
}
# How %x becomes the mask of members, and %p says whether a lane takes part.
TEAMS = {
    "all": "mov.b32 %x, -1; setp.eq.u32 %p, 0, 0;",
    "halves": "setp.lt.u32 %p, %lane, 16; selp.b32 %x, 0xffff, 0xffff0000, %p;"
    " setp.eq.u32 %p, 0, 0;",
    "some": "mov.b32 %x, 0x70f0a5c4; shr.u32 %y, %x, %lane; and.b32 %y, %y, 1;"
    " setp.ne.u32 %p, %y, 0;",
}


def vector(letter: str, count: int, first: int = 0) -> tuple[str, str]:
    return (
        (f".v{count}", registers(letter, count, first)) if count > 1 else ("", f"%{letter}{first}")
    )


def accesses() -> Iterator[Job]:
    for place, kind, count in product(
        list(PLACES)[:4], spell("u8|s8|u16|s16|b32|s32|u64"), (1, 2, 4)
    ):
        space, start, at = PLACES[place]
        size = int(kind[1:]) // 8 * count
        start += f" st{space}.v2.b64 [{at}], {{%a0, %a1}};"
        for held in ("b16", "b32", "b64"):
            if size > 16 or bits_of(held) < bits_of(kind):
                continue
            (suffix, results), (_, values) = vector("d", count), vector("a", count, 2)
            name, part = f"{suffix}.{kind} in {place} with {held}", f"[{at}+{min(size, 16 - size)}]"
            load = f"{start} ld{space}{suffix}.{kind} {results}, {part};"
            yield lanewise(f"ld{name}", f"{held} " * count, "b64 b64", load)
            store = f"{start} st{space}{suffix}.{kind} {part}, {values};"
            store += f" ld{space}.v2.b64 {{%d0, %d1}}, [{at}];"
            yield lanewise(f"st{name}", "b64 b64", "b64 b64" + f" {held}" * count, store)
    for name in [
        *spell(
            "ld |volatile|relaxed.gpu|acquire.sys global"
            " |nc|cg|cs|lu|cv|L1::no_allocate|L2::128B s16"
        ),
        "ldu.global.s16",
    ]:
        address = f"%data+{4 * COUNT + 2}" if name.startswith("ldu") else f"%at+{4 * COUNT}"
        code = f"mad.wide.u32 %at, %i, 2, %data; {name} %d0, [{address}];"
        yield lanewise(name, "b32", "s16", code)
    wide = ".reg .b128 %e<3>; mov.b128 %e0, {%a0, %a1}; mov.b128 %e1, {%a0, %a2};"
    wide += " st.global.b128 [%global], %e0;"
    for use in (
        "",
        "atom.global.exch.b128 %e2, [%global], %e1;",
        "atom.global.cas.b128 %e2, [%global], %e0, %e1;",
    ):
        code = f"{wide} {use} ld.global.b128 %e2, [%global]; mov.b128 {{%d0, %d1}}, %e2;"
        yield lanewise(use or "ld.global.b128", "b64 b64", "b64 b64 b64", code)


def atomics() -> Iterator[Job]:
    patterns = [
        "add|min|max|inc|dec u32|s32|u64|s64|f32|f64",
        "and|or|xor|exch|cas b16|b32|b64",
        "add|min|max noftz f16|f16x2|bf16|bf16x2",
    ]
    names = [name for pattern in patterns for name in spell(pattern)]
    for name, place, verb in product(names, PLACES, ("atom", "red")):
        (space, start, at), kind = PLACES[place], name.split(".")[-1]
        for count in (1, 2, 4) if place == "global" and "f" in kind else (1,):
            (suffix, first), (_, given) = vector("a", count), vector("a", count, count)
            *how, _ = name.split(".")
            plain = f"{space}{suffix}.b{bits_of(kind)}"
            old = f"{vector('d', count, count)[1]}, " * (verb == "atom")
            code = f"{start} st{plain} [{at}], {first};"
            code += f" {verb}{space}.{'.'.join(how)}{suffix}.{kind}"
            code += f" {old}[{at}], {given}{', %a2' * ('cas' in how)};"
            code += f" ld{plain} {vector('d', count)[1]}, [{at}];"
            results, sources = f"{kind} " * count * (1 + bool(old)), f"{kind} " * (2 * count + 1)
            if place != "local":
                yield lanewise(f"{verb}.{name}{suffix} in {place}", results, sources, code)
    for name in spell("add.u32|min.s32|max.u32|xor.b32"):
        code = "st.shared.b32 [%shared], %a0; bar.sync 0; and.b32 %x, %a1, 0xf0; mov.u32 %y, pool;"
        code += f" add.u32 %x, %x, %y; red.shared.{name} [%x], %a0; bar.sync 0;"
        code += " ld.shared.b32 %d0, [%shared];"
        yield lanewise(f"red.{name} by many", "b32", "b32 b32", code)


def shuffles() -> Iterator[Job]:
    given = [noise(f"shuffle {i}", COUNT).astype("u4") for i in range(3)]
    for name in spell("shfl.sync up|down|bfly|idx b32"):
        yield lanewise(
            name, "b32 pred", "b32 b32 b32", f"{name} %d0|%d1, %a0, %a1, %a2, -1;", given
        )
        for width in (2, 8, 16, 32):
            limits = (32 - width) << 8 | (0 if "up" in name else 31)
            code = (
                f"{TEAMS['halves' if width < 32 else 'all']} and.b32 %y, %a1, {max(width - 1, 15)};"
            )
            code += f" {name} %d0|%d1, %a0, %y, {limits}, %x;"
            yield lanewise(f"{name} of width {width}", "b32 pred", "b32 b32 b32", code, given)


def collectives() -> Iterator[Job]:
    uses = [
        (f"{name} %d1, {sign}%q", "b32")
        for name in spell("vote.sync all|any|uni pred")
        for sign in ("", "!")
    ]
    uses += [("vote.sync.ballot.b32 %d0, %q", "b32"), ("elect.sync %d0|%d1", "b32")]
    uses += [(f"match.any.sync.{kind} %d0, %a0", kind) for kind in ("b32", "b64")]
    uses += [(f"match.all.sync.{kind} %d0|%d1, %a0", kind) for kind in ("b32", "b64")]
    uses += [
        (f"{name} %d0, %a0", "b32")
        for name in spell("redux.sync add|min|max|and|or|xor u32|s32|b32")
    ]
    for (use, kind), team in product(uses, TEAMS):
        code = (
            f"mov.b32 %d0, 0; setp.ne.u32 %d1, 0, 0; setp.gt.s{kind[1:]} %q, %a0, 4; {TEAMS[team]}"
        )
        code += f" @!%p bra DONE; {use}, %x; DONE:"
        yield lanewise(f"{use} by {team}", "b32 pred", kind, code, [column(kind, 1, COUNT)])
    for name in spell("bar|barrier.cta red popc.u32|and.pred|or.pred"):
        for rest in ("0, %q", "1, 256, !%q"):
            code = f"setp.lt.u32 %q, %a0, 100000; {name} %d0, {rest};"
            yield lanewise(
                f"{name} {rest}", name.split(".")[-1], "u32", code, [column("u32", 1, COUNT)]
            )
    for name in spell(
        "laneid|lanemask_eq|lanemask_lt|lanemask_le|lanemask_gt|lanemask_ge|nctaid.x|ntid.y"
    ):
        yield lanewise(f"mov.u32 %{name}", "u32", "u32", f"mov.u32 %d0, %{name};")
    yield lanewise("activemask.b32", "b32", "b32", "activemask.b32 %d0;")
    for place, space in product(
        ("shared", "global"), ("shared", "global", "local", "const", "shared::cluster")
    ):
        code = f"{PLACES['generic ' + place][1]} isspacep.{space} %d0, %generic;"
        yield lanewise(f"isspacep.{space} of {place}", "pred", "b32", code)


def barriers() -> Iterator[Job]:
    """Each thread has a barrier that expects three arrivals, and looks at it after each step."""
    arrive = "arrive.shared.b64 %s, [%shared]"
    sequences = [
        [arrive] * 7,
        [f"{arrive}, 2", arrive, f"{arrive}, 3", arrive],
        ["arrive.noComplete.shared.b64 %s, [%shared], 2", arrive, arrive],
        ["arrive_drop.shared.b64 %s, [%shared]", *[arrive] * 6],
        [arrive, "arrive_drop.shared.b64 %s, [%shared], 2", arrive, arrive],
        [
            "arrive.expect_tx.shared.b64 %s, [%shared], 48",
            arrive,
            arrive,
            *["complete_tx.relaxed.cta.shared.b64 [%shared], 24"] * 2,
            arrive,
        ],
        [
            arrive,
            "expect_tx.relaxed.cta.shared.b64 [%shared], 16",
            f"{arrive}, 2",
            "complete_tx.relaxed.cta.shared.b64 [%shared], 16",
        ],
    ]
    looks = [
        "test_wait.shared.b64 %p, [%shared], %s",
        *(f"test_wait.parity.shared.b64 %p, [%shared], {n}" for n in (0, 1)),
    ]
    for number, steps in enumerate(sequences):
        code = ".reg .b64 %s; mov.b32 %d0, 0; mbarrier.init.shared.b64 [%shared], 3; bar.sync 0;"
        for step in steps:
            code += f"\nmbarrier.{step};"
            code += "".join(
                f" mbarrier.{look}; selp.u32 %x, 1, 0, %p; mad.lo.u32 %d0, %d0, 2, %x;"
                for look in looks
            )
        yield lanewise(f"mbarrier, sequence {number}", "b32", "b32", code, [column("b32", 0, 32)])
    code = ".reg .b64 %s; mbarrier.init.shared.b64 [%shared], 5; bar.sync 0;"
    code += " mbarrier.arrive.noComplete.shared.b64 %s, [%shared], 2;"
    code += " mbarrier.pending_count.b64 %d0, %s;"
    yield lanewise("mbarrier.pending_count", "b32", "b32", code, [column("b32", 0, 32)])


def clusters() -> Iterator[Job]:
    meet = "barrier.cluster.arrive; barrier.cluster.wait;"
    other = (
        "mov.u32 %y, %cluster_ctarank; xor.b32 %y, %y, 3; mapa.shared::cluster.u32 %x, %shared, %y;"
    )
    uses = ["ld.shared::cluster.b32 %d0, [%x];", "atom.shared::cluster.add.u32 %d0, [%x], %a0;"]
    uses += ["getctarank.shared::cluster.u32 %d0, %x;"]
    names = "clusterid.x|nclusterid.x|cluster_ctaid.x|cluster_nctaid.x|cluster_nctarank"
    for use in uses + [f"mov.u32 %d0, %{name};" for name in spell(names)]:
        code = f"st.shared.b32 [%shared], %a0; {meet} {other} {use} {meet}"
        code += " ld.shared.b32 %d1, [%shared];"
        job = lanewise(f"{use} in a cluster", "b32 b32", "b32", code)
        job.attributes = ".reqnctapercluster 4, 1, 1"
        yield job


def jobs() -> Iterator[Job]:
    for family in (accesses, atomics, shuffles, collectives, barriers, clusters):
        yield from family()
