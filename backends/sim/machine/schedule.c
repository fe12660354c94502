/* Groups run one after another, and their subgroups take turns. Further groups are started only
 * while all that run are waiting for something. */
#include "backends/sim/machine/schedule.h"

#include "backends/sim/machine/barriers.h"
#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/contention.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/groups.h"
#include "backends/sim/machine/held_atomics.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/paths.h"
#include "backends/sim/machine/stale_lines.h"
#include "backends/sim/machine/turn.h"

#include <stdlib.h>
#include <string.h>

/* What the largest cards hold at once. A kernel may count on no more. */
enum { CARD_UNITS = 132, UNIT_THREADS = 2048, UNIT_GROUPS = 32, UNIT_SHARED = 228 << 10 };
/* Rounds without a change before lanes may overtake, and before more groups start. */
enum { STALLS_TO_OVERTAKE = 2, STALLS_TO_START = 4, EFFORT_TO_HANG = 1 << 20 };

/* Rounds. A lag, like parking, also ends when the others have ended, or wait. */
enum { LONGEST_LAG = 1000 };

typedef ARRAY(cluster *) cluster_list;

typedef struct {
    machine *m;
    cluster_list running, idle;
    uint64_t next, count, most_running;
    uint64_t skip_from, skip_to; /* clusters that are left out */
    uint64_t stride;             /* from one that runs to the next */
    number_map early;            /* clusters that have started before their turn */
    uint32_t lag;                /* rounds for which the first cluster has yet to stand back */
    uint32_t parked_rounds;      /* since a subgroup or an atomic was last let go on */
    bool is_reversed;
    uint64_t stalls, stalled_effort;
} schedule;

/* It shares no factor with the count, so that the sample falls on different rows and columns. */
static uint64_t stride_of_sample(uint64_t count, uint64_t wanted) {
    for (uint64_t stride = wanted ? MAX(count / wanted, 1) : 1;; stride++) {
        uint64_t common = count;
        for (uint64_t rest = stride, next; rest; common = rest, rest = next)
            next = common % rest;
        if (common == 1)
            return stride;
    }
}

static schedule schedule_new(machine *m) {
    const grid *launched = m->grid;
    const uint32_t *local = launched->local;
    uint64_t size = cluster_size(m->program);
    uint64_t by_threads = UNIT_THREADS / ROUND_UP(local[0] * local[1] * local[2], ROW_LANES);
    uint64_t per_unit =
        MIN(MIN(by_threads, UNIT_GROUPS), MAX(UNIT_SHARED / launched->shared_end, 1));
    schedule s = {m,
                  .count = launched->groups[0] * launched->groups[1] * launched->groups[2] / size,
                  .most_running = CARD_UNITS * per_unit / size,
                  .is_reversed = m->terms.literal || m->terms.turns == TURNS_PARKED_REVERSED};
    uint64_t first = CEIL_DIV(m->terms.first_groups, size),
             last = CEIL_DIV(m->terms.last_groups, size);
    m->groups += s.count * size;
    s.count -= MIN(m->terms.omitted_groups / size, s.count - 1);
    if (first + last && first + last < s.count)
        s.skip_from = first, s.skip_to = s.count - last;
    s.stride = stride_of_sample(s.count, CEIL_DIV(m->terms.sampled_groups, size));
    s.next = s.skip_from ? 0 : s.skip_to + (s.count - 1) % s.stride / 2;
    return s;
}

static void start_cluster(schedule *s, uint64_t number) {
    cluster *c = s->idle.count ? s->idle.items[--s->idle.count] : cluster_new(s->m);
    cluster_start(s->m, c, number);
    s->m->groups_run += c->count;
    ARRAY_PUSH(&s->running, c);
}

static bool start_clusters(schedule *s, size_t wanted) {
    size_t before = s->running.count;
    while (s->running.count < before + wanted && s->next < s->count &&
           s->running.count < s->most_running) {
        if (!s->early.count || !number_map_get(&s->early, s->next))
            start_cluster(s, s->next);
        s->next = s->next + 1 == s->skip_from ? s->skip_to : s->next + s->stride;
    }
    return s->running.count > before;
}

/* The first cluster's next two along y and along z, which may share its part of an output. */
static void start_neighbours(schedule *s) {
    uint64_t step = 1;
    for (int axis = 0; axis < 2 && !s->skip_to; axis++) {
        step *= s->m->grid->groups[axis] / s->m->program->cluster[axis];
        for (uint64_t number = step; number <= 2 * step && number < s->count; number += step)
            if (number >= s->next && !(*number_map_place(&s->early, number))++)
                start_cluster(s, number);
    }
}

static bool has_ended(const cluster *c) {
    for (size_t i = 0; i < c->count; i++)
        if (c->groups[i].live_threads)
            return false;
    return true;
}

static bool run_cluster(schedule *s, cluster *c) {
    for (size_t i = 0; i < c->count; i++) {
        group *g = &c->groups[s->is_reversed ? c->count - 1 - i : i];
        for (size_t k = 0; k < g->subgroup_count; k++, s->stalled_effort++) {
            subgroup *next = &g->subgroups[s->is_reversed ? g->subgroup_count - 1 - k : k];
            if (next->live && !next->is_parked && !subgroup_take_turn(next))
                return false;
        }
    }
    return true;
}

static bool run_round(schedule *s) {
    size_t kept = 0;
    bool ok = true;
    size_t count = s->running.count;
    s->lag = s->lag && count > 1 ? s->lag - 1 : 0;
    for (size_t i = 0; ok && i + (s->lag != 0) < count; i++)
        ok = run_cluster(s, s->running.items[s->is_reversed ? count - 1 - i : i]);
    FOR_EACH (c, s->running) {
        if (ok && has_ended(c))
            ARRAY_PUSH(&s->idle, c);
        else
            s->running.items[kept++] = c;
    }
    s->running.count = kept;
    return ok;
}

static const path *find_path(const schedule *s, path_state state, subgroup **found) {
    FOR_EACH (c, s->running)
        for (group *g = c->groups; g < c->groups + c->count; g++)
            for (subgroup *next = g->subgroups; next < g->subgroups + g->subgroup_count; next++)
                for (const path *p = next->paths; p < next->paths + next->path_count; p++)
                    if (p->state == state)
                        return *found = next, p;
    return NULL;
}

static const char *reason_for_spin(const schedule *s, const subgroup *waiting) {
    for (size_t i = 0; s->m->program->is_lockstep && i < waiting->path_count; i++)
        if (waiting->paths[i].state == PATH_READY && waiting->path_count > 1 && s->next >= s->count)
            return "\nit may wait for a lane of its own subgroup, which cannot go on meanwhile; an "
                   "optimiser may even move an unlock out of the loop, so let one lane take a lock";
    return s->next < s->count
               ? "\nit may wait for a later group, but a GPU holds only so many at once"
               : "";
}

static bool report_spin(const schedule *s, subgroup *waiting, const path *p) {
    machine *m = s->m;
    const instruction *in = &m->program->code.items[p->at];
    while (in->run != RUN_CLUSTER_WAIT && in->run != RUN_EXIT && in->effect < EFFECT_POLLS &&
           in + 1 < m->program->code.items + m->program->code.count)
        in++;
    return machine_fault(
        m, in->run == RUN_CLUSTER_WAIT || in->waits_at_barrier ? HAZARD_BARRIER : HAZARD_HANG, in,
        "%s waits here for ever: no thread that can still run does what it waits for%s",
        thread_phrase(m, waiting->group->serial,
                      waiting->first_thread + (uint32_t)first_lane(p->lanes))
            .text,
        reason_for_spin(s, waiting));
}

static bool report_deadlock(const schedule *s) {
    subgroup *waiting = NULL;
    const path *p = find_path(s, PATH_SPINNING, &waiting);
    if (p)
        return report_spin(s, waiting, p);
    if ((p = find_path(s, PATH_GATHERING, &waiting)))
        return gather_fault(waiting, p);
    p = find_path(s, PATH_AT_BARRIER, &waiting);
    return p && barrier_fault(waiting, p);
}

static bool lacks_groups(const schedule *s, const char *why) {
    s->m->stop = STOP_LACKING;
    return error_set_kind(&s->m->lack, ERROR_UNSUPPORTED, "its groups wait for each other, but %s",
                          why);
}

/* What is polled goes first, so that a signal overtakes its data. */
static void let_go_if_stalled(schedule *s, uint64_t steps) {
    machine *m = s->m;
    s->stalls = m->has_changed ? 0 : s->stalls + m->has_spun;
    if (steps && s->stalls < STALLS_TO_START && ++s->parked_rounds < LONGEST_LAG)
        return;
    bool goes_on = held_land_awaited(m) ||
                   (m->terms.turns == TURNS_ONE_PAUSES && !steps && start_clusters(s, 1));
    if (!goes_on && m->parked.count)
        contention_unpark(m);
    else if (!goes_on)
        held_land_all(m);
    s->stalls = s->stalled_effort = s->parked_rounds = 0;
}

static bool handle_stall(schedule *s, uint64_t steps) {
    machine *m = s->m;
    if (m->parked.count || m->held.count) {
        let_go_if_stalled(s, steps);
        return true;
    }
    if (s->lag) {
        s->lag = m->has_spun || !steps ? 0 : s->lag;
        return true;
    }
    if (m->has_changed)
        s->stalls = s->stalled_effort = 0;
    else if (!steps)
        return report_deadlock(s);
    else
        s->stalls += m->has_spun;
    s->stalled_effort = s->stalls ? s->stalled_effort + steps : 0;
    m->may_overtake = s->stalls >= STALLS_TO_OVERTAKE && !m->program->is_lockstep;
    if (s->stalls >= STALLS_TO_START && start_clusters(s, s->running.count))
        s->stalls = 0;
    if (s->stalled_effort < EFFORT_TO_HANG || s->stalls < STALLS_TO_START || !m->has_spun)
        return true;
    return s->skip_to || s->stride > 1 ? lacks_groups(s, "only some of them were run")
                                       : report_deadlock(s);
}

static bool run_all(schedule *s) {
    machine *m = s->m;
    if (m->program->grid_workspace != NO_VARIABLE && s->count > s->most_running)
        return lacks_groups(s, "no GPU holds so many at once");
    size_t together = contention_clusters(m);
    if (together > 1 && start_clusters(s, together)) {
        start_neighbours(s);
        s->lag = m->terms.turns == TURNS_FIRST_LAGS ? LONGEST_LAG : 0;
    }
    while (s->running.count || start_clusters(s, together)) {
        uint64_t steps = m->steps;
        m->has_changed = m->has_spun = false;
        if (!run_round(s) || !handle_stall(s, m->steps - steps))
            return false;
        bool has_scouted = m->has_used_undefined && !s->running.count && m->collected.writes.count;
        if (m->steps > m->most_steps || has_scouted) {
            m->stop = STOP_STEPS;
            return false;
        }
    }
    return true;
}

static void objects_open(machine *m) {
    const array_list *variables = &m->program->variables;
    m->variables = xcalloc(variables->count, sizeof(memory_object));
    for (size_t i = 0; i < variables->count; i++) {
        m->variables[i] = (memory_object){.facts = facts_of_array(&variables->items[i]),
                                          .data = variables->items[i].data};
        cells_recall_habits(m, &m->variables[i]);
    }
    if (m->program->grid_workspace != NO_VARIABLE)
        memset(m->variables[m->program->grid_workspace].data, 0,
               m->variables[m->program->grid_workspace].facts.bytes);
    for (size_t i = 0; i < m->buffers.count; i++)
        cells_recall_habits(m, &m->buffers.items[i]);
}

/* The end of a launch orders everything. Only undefined values outlast it. */
static void objects_close(machine *m) {
    for (size_t i = 0; i < m->program->variables.count; i++)
        memory_object_free(&m->variables[i]);
    free(m->variables);
    for (size_t i = 0; i < m->buffers.count; i++)
        cells_free(&m->buffers.items[i]);
    m->later.entries.count = m->later.unused = 0;
}

bool machine_launch(machine *m, const grid *launched) {
    m->grid = launched;
    m->program = launched->program;
    m->launch_started = ++m->now;
    m->may_overtake = false;
    m->last_loop = NULL;
    while (m->group_numbers.count % cluster_size(m->program)) /* so a serial tells its cluster */
        ARRAY_PUSH(&m->group_numbers, 0);
    objects_open(m);
    stale_lines_open(m);
    schedule s = schedule_new(m);
    bool ok = run_all(&s);
    FOR_EACH (c, s.running)
        cluster_free(m, c);
    FOR_EACH (c, s.idle)
        cluster_free(m, c);
    number_map_free(&s.early);
    free(s.running.items);
    free(s.idle.items);
    free(m->parked.items);
    memset(&m->parked, 0, sizeof(m->parked));
    number_map_free(&m->parking_places);
    number_map_free(&m->read_numbers);
    number_map_free(&m->reads_of_line);
    held_close(m);
    stale_lines_close(m);
    objects_close(m);
    return ok;
}
