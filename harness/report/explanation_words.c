#include "harness/report/explanation_words.h"

#include "harness/model/result_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *const LINE_HEADINGS[LINE_COLUMNS] = {"work",      "instr",  "sectors", "fewest",
                                                 "conflicts", "parted", "atomics", "private"};
const char *const LIMIT_NAMES[LIMIT_COUNT] = {"threads", "groups", "registers", "shared memory"};

short_text format_count(double count) {
    static const char UNITS[] = "kMGTP";
    short_text out = {"-"};
    size_t unit = 0;
    if (count < 1e5)
        snprintf(out.text, sizeof(out.text), "%.0f", count);
    if (!(count >= 1e5))
        return out;
    while ((count /= 1000) >= 999.5 && UNITS[unit + 1])
        unit++;
    snprintf(out.text, sizeof(out.text), "%.3g%c", count, UNITS[unit]);
    return out;
}

const char *explanation_title(arena *pool, const explanation *e) {
    return arena_format(pool, "%s: %s%s%s", e->row->kernel, result_case(pool, e->row),
                        e->row->counts ? ", for the " : "", e->row->counts ? e->card->name : "");
}

const char *explanation_verdict(arena *pool, const explanation *e) {
    int64_t groups = 0, run = 0;
    if (result_failed(e->row))
        return arena_format(pool, "It fails on %s: %s", e->row->device, e->row->reason);
    if (result_passed(e->row))
        return "Its values are right in this launch. `tlbench check` tries many more.";
    if (!e->is_sampled || !e->row->counts)
        return arena_format(pool, "Its values were not checked: %s.", e->row->reason);
    FOR_EACH (launched, e->row->counts->launches)
        groups += launched.groups, run += launched.groups_run;
    return arena_format(
        pool,
        "The counts are scaled up from %" PRId64 " of its %" PRId64
        " groups, so the simulator has not checked its values. --timeout runs more.",
        run, groups);
}

static double times_of(int64_t count, int64_t unit) {
    return (double)count / (double)MAX(unit, 1);
}

static const char *describe_remainder(arena *pool, const explanation *e) {
    static const char *const PARTS[PART_COUNT] = {
        "instructions", "accesses to the cache and shared memory", "moving the op's bytes",
        "atomics", "matrix products"};
    const counted_line_list *lines = &e->row->counts->lines;
    size_t heaviest = 0;
    card_part busiest = 0;
    for (card_part part = 0; part < PART_COUNT; part++)
        busiest = e->remaining.of[part] > e->remaining.of[busiest] ? part : busiest;
    for (size_t i = 0; i < lines->count; i++)
        heaviest = e->line_shares[i] > e->line_shares[heaviest] ? i : heaviest;
    if (!lines->count)
        return "It executes nothing in this case.";
    if (e->findings.count)
        return arena_format(pool, "With that mended, most of its time would go to %s.",
                            PARTS[busiest]);
    return arena_format(
        pool,
        "Nothing in the counts wastes a tenth of its time. Most of that goes to %s, "
        "and the busiest line is %s:%" PRId64 ".",
        PARTS[busiest], lines->items[heaviest].file, lines->items[heaviest].line);
}

static const char *describe_traffic(arena *pool, const stored_result *row) {
    double moved = (double)row->counts->total.global_sectors * SECTOR_BYTES;
    return arena_format(pool, "It moves %s to and from global memory, %s the %s that the op needs.",
                        format_bytes(moved).text, format_ratio(moved / fmax(row->bytes, 1)).text,
                        format_bytes(row->bytes).text);
}

static const char *describe_launch(arena *pool, const explanation *e,
                                   const counted_launch *launched) {
    occupancy held = launch_occupancy(e->card, launched);
    text out = {0};
    text_printf(&out, "%s has %" PRId64 " group%s of %" PRId64 " thread%s, with ", launched->entry,
                launched->groups, plural((size_t)launched->groups), launched->threads,
                plural((size_t)launched->threads));
    if (launched->registers >= 0)
        text_printf(&out, "%d registers, %d bytes of spills and ", launched->registers,
                    MAX(launched->spill_bytes, 0));
    text_printf(&out, "%" PRId64 " bytes of shared memory. ", launched->shared_bytes);
    if (!held.groups)
        text_printf(&out, "A group does not fit on this card, for its %s.",
                    LIMIT_NAMES[held.limit]);
    else
        text_printf(&out, "Its occupancy is %s%s, or %" PRId64 " group%s a unit, limited by %s.",
                    launched->registers < 0 ? "at most " : "",
                    format_share(times_of(held.subgroups, e->card->most_subgroups)).text,
                    held.groups, plural((size_t)held.groups), LIMIT_NAMES[held.limit]);
    return text_finish(&out, pool);
}

/* A Python function may launch one kernel many times. */
static void add_once(arena *pool, string_list *lines, const char *line) {
    if (string_list_find(lines, line) < 0)
        ARENA_PUSH(pool, lines, line);
}

string_list explanation_summary(arena *pool, const explanation *e) {
    string_list lines = {0};
    if (!e->row->counts)
        return lines;
    add_once(pool, &lines, describe_remainder(pool, e));
    if (e->row->counts->total.global_sectors)
        add_once(pool, &lines, describe_traffic(pool, e->row));
    FOR_EACH (launched, e->row->counts->launches)
        add_once(pool, &lines, describe_launch(pool, e, &launched));
    if (e->why_no_figures)
        add_once(
            pool, &lines,
            arena_format(pool, "Its registers and spills are unknown: %s.", e->why_no_figures));
    return lines;
}

void line_cells(const explanation *e, const counted_line *line, short_text *out) {
    const stored_counts *counts = e->row->counts;
    const int64_t figures[LINE_COLUMNS - 1] = {
        line->instructions,       line->global_sectors, line->ideal_sectors,  line->bank_conflicts,
        line->divergent_branches, line->atomics,        line->private_sectors};
    out[0] = format_share(line == &counts->total ? 1 : e->line_shares[line - counts->lines.items]);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        out[i + 1] = figures[i] ? format_count((double)figures[i]) : (short_text){""};
}

static measure_row compare_measure(const char *name, double simulated, double measured) {
    measure_row row = {name, format_count(simulated), format_count(measured), {"-"}};
    if (simulated == measured || (measured > 0 && !isnan(simulated)))
        snprintf(row.difference.text, sizeof(row.difference.text), "%+.1f%%",
                 simulated == measured ? 0 : 100 * (simulated / measured - 1));
    return row;
}

measure_rows explanation_measures(arena *pool, const explanation *e) {
    const stored_counts *counts = e->row->counts;
    profiled_launch sum = {0};
    measure_rows rows = {0};
    FOR_EACH (launched, e->profiled) {
#define X(name) sum.name += launched.name;
        EACH_MEASURE(X)
#undef X
    }
    counted_line total = counts ? counts->total : (counted_line){0};
    total.global_sectors -=
        total.bulk_sectors; /* which bypass the cache whose sectors ncu counts */
#define COMPARE(words, name)                                                                       \
    ARENA_PUSH(pool, &rows, compare_measure(words, counts ? (double)total.name : NAN, sum.name))
    COMPARE("instructions", instructions);
    COMPARE("global sectors", global_sectors);
    COMPARE("shared wavefronts", shared_wavefronts);
    COMPARE("bank conflicts", bank_conflicts);
#undef COMPARE
    return rows;
}

string_list explanation_profiles(arena *pool, const explanation *e) {
    string_list lines = {0};
    FOR_EACH (launched, e->profiled)
        add_once(pool, &lines,
                 arena_format(pool,
                              "%s took %s under ncu, moved %s to and from the card's memory, and "
                              "reached an occupancy of %s with %s registers.",
                              launched.entry, format_time(launched.ns).text,
                              format_bytes(launched.memory_bytes).text,
                              format_share(launched.occupancy).text,
                              format_count(launched.registers).text));
    return lines;
}
