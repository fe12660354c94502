#include "harness/report/finding_words.h"

#include "harness/report/explanation_words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_OTHERS = 4 };

static const struct {
    const char *title, *advice;
} WORDS[WASTE_COUNT] = {
    [WASTE_UNCOALESCED] = {"Uncoalesced accesses",
                           "Let neighbouring threads use neighbouring elements, or go through a "
                           "tile in shared memory."},
    [WASTE_BANK_CONFLICTS] = {"Bank conflicts",
                              "Pad the rows or swizzle the index, so that neighbouring threads use "
                              "different banks."},
    [WASTE_DIVERGENCE] = {"Divergence",
                          "Arrange the work so that whole subgroups go the same way."},
    [WASTE_ATOMICS] = {"Contended atomics",
                       "Combine the values within each thread and group first."},
    [WASTE_PRIVATE_MEMORY] = {"A private array in memory",
                              "It stays in registers only if each index is a constant once the "
                              "loops are unrolled."},
    [WASTE_DIVISION] = {"Integer division",
                        "Make the divisor a constant, or get the indices from the grid's axes."},
    [WASTE_F64] = {"Double precision",
                   "Look for a literal such as 0.5 without its f, or a function for doubles."},
    [WASTE_REPEATED_TRAFFIC] = {"Repeated traffic",
                                "Keep in registers or shared memory what is used again."},
    [WASTE_SPILLS] = {"Spilled registers",
                      "Keep fewer values in each thread, or allow it more registers."},
    [WASTE_PARTIAL_SUBGROUPS] = {"Unused lanes", "Make a group a multiple of the subgroup's size."},
    [WASTE_OCCUPANCY] = {"Low occupancy", "Use less of that, or more threads in a group."},
    [WASTE_FEW_GROUPS] = {"Too few groups", "Split the work among more of them."},
};

static short_text count_of(int64_t count) {
    return format_count((double)count);
}

static short_text ratio_of(int64_t count, int64_t unit) {
    return format_ratio((double)count / (double)MAX(unit, 1));
}

static void append_stride(text *out, const char *array, int64_t stride) {
    if (stride)
        text_printf(out, ", for neighbouring lanes are %" PRId64 " bytes apart%s%s",
                    (int64_t)llabs(stride), *array ? " in " : "", array);
}

static void describe_line(text *out, const explanation *e, waste_kind kind, const counted_line *n) {
    switch (kind) {
    case WASTE_UNCOALESCED:
        text_printf(out, "it touches %s sectors where %s would do",
                    count_of(n->global_sectors).text, count_of(n->ideal_sectors).text);
        append_stride(out, n->global_array, n->global_stride);
        break;
    case WASTE_BANK_CONFLICTS:
        text_printf(out, "shared memory takes %s the turns that it needs",
                    ratio_of(n->shared_wavefronts, n->shared_wavefronts - n->bank_conflicts).text);
        append_stride(out, n->shared_array, n->shared_stride);
        break;
    case WASTE_DIVERGENCE:
        text_printf(out,
                    "the lanes of a subgroup part at %s of its %s branches, and that leaves %s of "
                    "the kernel's lanes idle",
                    count_of(n->divergent_branches).text, count_of(n->branches).text,
                    format_share((double)n->idle_lanes / (double)e->card->lanes /
                                 (double)MAX(e->row->counts->total.instructions, 1))
                        .text);
        break;
    case WASTE_ATOMICS:
        text_printf(out, "of its %s atomics, %s %s", count_of(n->atomics).text,
                    count_of(n->atomic_queue ? n->atomic_queue : n->atomic_conflicts).text,
                    n->atomic_queue ? "go to one address, one after another"
                                    : "wait for another lane at the same address");
        break;
    case WASTE_PRIVATE_MEMORY:
        text_printf(out, "it touches %s sectors of an array that is indexed by a variable",
                    count_of(n->private_sectors).text);
        break;
    case WASTE_DIVISION:
        text_printf(out, "it divides by a variable %s times, and each takes some 20 instructions",
                    count_of(n->divisions).text);
        break;
    default:
        text_printf(out, "it executes %s instructions in f64, though no tensor has that type",
                    count_of(n->f64_instructions).text);
    }
}

static void describe_buffer(text *out, const counted_buffer *buffer) {
    int64_t most = MAX(buffer->read_bytes, buffer->written_bytes);
    text_printf(out, "the kernel %s %s of %s, which is %s its size",
                most == buffer->read_bytes ? "reads" : "writes", format_bytes((double)most).text,
                buffer->name, ratio_of(most, buffer->bytes).text);
}

static void describe_launch(text *out, const card *c, waste_kind kind,
                            const counted_launch *launched) {
    occupancy held = launch_occupancy(c, launched);
    if (kind == WASTE_SPILLS)
        text_printf(out, "with %d registers a thread, the compiler spills %d bytes to memory",
                    launched->registers, launched->spill_bytes);
    else if (kind == WASTE_PARTIAL_SUBGROUPS)
        text_printf(out, "a group has %" PRId64 " thread%s, but takes %" PRId64 " lanes",
                    launched->threads, plural((size_t)launched->threads),
                    ROUND_UP(launched->threads, c->lanes));
    else if (kind == WASTE_OCCUPANCY)
        text_printf(out,
                    "a unit holds only %" PRId64 " of its %" PRId64
                    " subgroups, too few to hide the wait for memory. The limit is the group's %s",
                    held.subgroups, c->most_subgroups, LIMIT_NAMES[held.limit]);
    else
        text_printf(out, "it launches %" PRId64 " group%s, and the card has %" PRId64 " units",
                    launched->groups, plural((size_t)launched->groups), c->units);
}

const char *culprit_place(arena *pool, const culprit *one) {
    return one->line       ? arena_format(pool, "%s:%" PRId64, one->line->file, one->line->line)
           : one->launched ? one->launched->entry
                           : one->buffer->name;
}

static void append_others(arena *pool, text *out, const culprit_list *all) {
    string_list named = {0};
    FOR_EACH (one, *all) {
        const char *name = one.buffer ? one.buffer->name : culprit_place(pool, &one);
        if (string_list_find(&named, name) < 0)
            ARENA_PUSH(pool, &named, name);
    }
    for (size_t i = 1; i < MIN(named.count, MOST_OTHERS + 1); i++)
        text_printf(out, "%s%s", i == 1 ? ". The same holds for " : ", ", named.items[i]);
    if (named.count > MOST_OTHERS + 1)
        text_printf(out, " and %zu more", named.count - MOST_OTHERS - 1);
}

const char *finding_words(arena *pool, const explanation *e, const waste_finding *found) {
    const culprit *worst = found->culprits.items;
    text out = {0};
    text_printf(&out, "%s %s %s: ", WORDS[found->kind].title, worst->line ? "at" : "in",
                culprit_place(pool, worst));
    if (worst->buffer)
        describe_buffer(&out, worst->buffer);
    else if (worst->line)
        describe_line(&out, e, found->kind, worst->line);
    else
        describe_launch(&out, e->card, found->kind, worst->launched);
    append_others(pool, &out, &found->culprits);
    text_printf(&out, ". %s", WORDS[found->kind].advice);
    return text_finish(&out, pool);
}

const char *finding_worth(arena *pool, const explanation *e, const waste_finding *found) {
    enum { STEP = 5, MOST = 95 };
    return arena_format(pool, "That is roughly %.0f%% of %s.",
                        fmin(STEP * round(100 * found->share / STEP), MOST),
                        found == e->findings.items ? "its time" : "what then remains");
}
