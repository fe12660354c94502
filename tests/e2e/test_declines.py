"""A host function may decline a shape. It may not decline values, or being timed."""

import pytest
from test_named import CPU, add, declining

RUN = ("run", "k.c", "--set", "n=1000", "--kernel", "none", *CPU)
CHECK = ("check", "k.c", "--quick", *CPU)


def test_a_kernel_that_declines_to_be_timed_did_not_run(tlbench):
    # Only timed launches have several copies of the output.
    has_moved = "out && out != call->args[2].pointer"
    first = f"static void *out; if ({has_moved}) return TLBENCH_SKIP; out = call->args[2].pointer;"
    tlbench.write("k.c", add(first=first))
    assert "k.c could not be timed" in tlbench(*RUN, code=3).err
    tlbench(*RUN, "--no-time", code=0)


def test_a_later_round_must_be_timed_too(tlbench):
    in_later_worker = 'static int late = -1; if (late < 0) late = mkdir("seen", 0700) != 0;'
    source = add(first=f"{in_later_worker} if (late) return TLBENCH_SKIP;")
    tlbench.write("k.c", source.replace("#include", "#include <sys/stat.h>\n#include", 1))
    assert "timed in only 1 of 2" in tlbench(*RUN, "--repeat", "2", code=3).err


@pytest.mark.parametrize(
    "first",
    [
        "for (long i = 0; i < n; i++) if (fabsf(a[i]) > 50) return TLBENCH_SKIP;",
        "for (long i = 0; i < n; i++) if (n > 300 && a[i] < 0) return TLBENCH_SKIP;",
        "static int calls; if (n > 300 && ++calls == 2) return TLBENCH_SKIP;",
    ],
    ids=["a pattern", "in some shapes", "a later launch"],
)
def test_declining_by_the_values_is_no_pass(tlbench, first):
    tlbench.write("k.c", add(first=first))
    assert "may decline a shape, but not values" in tlbench(*CHECK, code=3).err


@pytest.mark.parametrize("condition", ["n % 4", "n > 300", "n < 300"])
def test_declining_a_shape_passes_and_every_pattern_still_runs(tlbench, condition):
    tlbench.write("k.c", declining(condition))
    rows = tlbench(*CHECK, "--format", "json", code=0).results
    declined = {row["pattern"] for row in rows if row["cause"] == "limit"}
    assert declined and declined <= {row["pattern"] for row in rows if row["cause"] != "limit"}
