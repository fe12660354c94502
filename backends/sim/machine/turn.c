/* The interpreter's loop. Of a subgroup's paths the one at the lowest position runs, until it comes
 * to another. */
#include "backends/sim/machine/turn.h"

#include "backends/sim/counting/tally.h"
#include "backends/sim/machine/barriers.h"
#include "backends/sim/machine/contention.h"
#include "backends/sim/machine/flights.h"
#include "backends/sim/machine/paths.h"
#include "backends/sim/machine/taint.h"
#include "backends/sim/machine/undecided.h"

#include <fenv.h>

/* The path that is running. It ends when it has no lanes left, or comes to `stop`. */
typedef struct {
    uint64_t lanes;
    uint32_t at, stop;
    bool ends_turn;
} runner;

static void compute_carefully(bank *b, const instruction *in, uint32_t lanes, uint32_t tainted) {
    static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    result_taint found;
    row values[2];
    if (tainted)
        taint_foresee(b, in, tainted, &found);
    if (in->host_rounding)
        fesetround(MODES[in->host_rounding]);
    in->compute(values, b->rows, in, lanes);
    if (in->host_rounding)
        fesetround(FE_TONEAREST);
    for (uint32_t r = 0; r < operand_rows(in->results[0]); r++)
        row_write(b, in->results[0].slot + r, &values[r], lanes);
    if (tainted)
        taint_apply(b, in, &found);
}

static inline void compute_lanes(bank *b, const instruction *in, uint32_t lanes, uint32_t live) {
    const uint32_t *marks = b->tainted, *read = in->rows_read;
    uint32_t tainted = marks[read[0]] | marks[read[1]] | marks[read[2]] | marks[read[3]];
    if (in->reads_many_rows)
        tainted |= marks[read[4]] | marks[read[5]] | marks[read[6]] | marks[read[7]];
    tainted &= lanes;
    if (tainted || in->host_rounding || lanes != live) {
        compute_carefully(b, in, lanes, tainted);
        return;
    }
    operand result = in->results[0];
    in->compute(b->rows + result.slot, b->rows, in, lanes);
    b->tainted[result.slot] = b->tainted[result.slot + (result.bits > 32)] = 0;
}

static inline void run_lanewise(subgroup *s, const instruction *in, uint64_t lanes) {
    if ((uint32_t)lanes)
        compute_lanes(s->banks, in, (uint32_t)lanes, (uint32_t)s->live);
    if (lanes >> ROW_LANES)
        compute_lanes(s->banks + 1, in, (uint32_t)(lanes >> ROW_LANES),
                      (uint32_t)(s->live >> ROW_LANES));
}

static void leave_behind(subgroup *s, runner *r, uint64_t lanes, uint32_t at, path_state state) {
    path_add(s, lanes, at, state);
    r->lanes &= ~lanes;
    if (lanes && state == PATH_READY)
        r->stop = MIN(r->stop, at);
}

static bool find_active(subgroup *s, const instruction *in, runner *r, uint64_t *active) {
    uint64_t set = 0;
    bool is_undecided = false;
    for (const bank *b = s->banks; b < s->banks + s->bank_count; b++) {
        set |= (uint64_t)(s->machine->rows->lanes_set(&b->rows[in->guard.slot]) ^ in->guard_flip)
               << b->lane_shift;
        is_undecided |= maybe_tainted(b, in->guard, bank_lanes(b, r->lanes)) != 0;
    }
    if (is_undecided && !skip_undecided(s, in, &r->lanes))
        return false;
    r->stop = is_undecided ? 0 : r->stop;
    *active = r->lanes & set;
    return true;
}

static bool is_spinning(subgroup *s) {
    bool spins = s->has_waited_in_vain || (s->polls && s->polls == s->earlier_polls);
    s->earlier_polls = s->polls ? s->polls : s->earlier_polls;
    s->polls = 0;
    s->has_waited_in_vain = false;
    return spins;
}

static void spin(subgroup *s, runner *r, uint64_t lanes, uint32_t at) {
    leave_behind(s, r, lanes, at, PATH_SPINNING);
    s->machine->has_spun = true;
    r->stop = 0;
}

static bool branch(subgroup *s, const instruction *in, runner *r, uint64_t taking) {
    machine *m = s->machine;
    if (in->target >= r->at) {
        if (taking == r->lanes)
            r->at = in->target;
        else
            leave_behind(s, r, taking, in->target, PATH_READY);
        return true;
    }
    m->last_loop = in;
    if (m->steps > m->most_steps) {
        m->stop = STOP_STEPS;
        return false;
    }
    leave_behind(s, r, r->lanes & ~taking, r->at, PATH_READY);
    r->at = in->target;
    if (is_spinning(s))
        spin(s, r, taking, in->target);
    return true;
}

static void end_lanes(subgroup *s, runner *r, uint64_t lanes) {
    r->lanes &= ~lanes;
    s->live &= ~lanes;
    s->group->live_threads -= (uint32_t)__builtin_popcountll(lanes);
    s->machine->has_changed = true;
    r->stop = 0;
    barriers_after_exit(s->group);
}

/* Anything but a lanewise instruction. The runner has moved on to the next. */
static bool run_other(subgroup *s, const instruction *in, runner *r, uint64_t active) {
    bool has_run = true;
    switch (in->run) {
    case RUN_BRANCH: return branch(s, in, r, active);
    case RUN_EXIT: end_lanes(s, r, active); return flights_check_end(s, active);
    case RUN_BARRIER:
        r->lanes &= ~active;
        r->stop = 0;
        r->ends_turn = in->operation != BARRIER_ARRIVE && active == s->live;
        return barrier_arrive(s, in, active);
    case RUN_CLUSTER_WAIT:
        if (!cluster_lets_pass(s, active))
            spin(s, r, active, r->at - 1);
        return true;
    default: break;
    }
    if (contention_may_end_turn(s->machine, in) && contention_give_way(s, in)) {
        r->stop = 0;
        r->ends_turn = true;
    }
    if (!in->gathers)
        return lanes_execute(s, in, active);
    if (!gather_try(s, in, active, &has_run))
        return false;
    if (!has_run) {
        leave_behind(s, r, active, r->at - 1, PATH_GATHERING);
        r->stop = 0;
    }
    return true;
}

static bool run_path(subgroup *s, runner *r) {
    machine *m = s->machine;
    const instruction *code = m->program->code.items;
    bool ok = true;
    do {
        uint64_t lanes = r->lanes, active = lanes, steps = 1;
        const instruction *in = &code[r->at];
        for (; in->run == RUN_LANEWISE && !in->guard.bits && in + 1 < code + r->stop; in++, steps++)
            run_lanewise(s, in, lanes);
        r->at = in->position + 1;
        m->steps += steps;
        m->thread_steps += steps * (uint64_t)__builtin_popcountll(lanes);
        ok = !in->guard.bits || find_active(s, in, r, &active);
        if (m->tally)
            tally_steps(s, in, steps, lanes, active);
        if (ok && in->run == RUN_LANEWISE)
            run_lanewise(s, in, active);
        else if (ok && active)
            ok = run_other(s, in, r, active);
    } while (ok && r->lanes && r->at < r->stop);
    path_add(s, r->lanes, r->at, PATH_READY);
    return ok;
}

/* Takes the lowest ready path. Lanes stay behind others that spin, so as to meet them again. */
static bool choose_path(subgroup *s, runner *out) {
    const path *lowest = NULL;
    uint32_t next = (uint32_t)s->machine->program->code.count + 1, spinning = UINT32_MAX;
    for (const path *p = s->paths; p < s->paths + s->path_count; p++) {
        if (p->state == PATH_SPINNING && !s->machine->may_overtake)
            spinning = MIN(spinning, p->at);
        if (p->state != PATH_READY)
            continue;
        if (lowest)
            next = MIN(next, MAX(p->at, lowest->at));
        lowest = !lowest || p->at < lowest->at ? p : lowest;
    }
    if (!lowest || lowest->at >= spinning)
        return false;
    *out = (runner){lowest->lanes, lowest->at, .stop = next};
    paths_remove(s, out->lanes);
    return true;
}

static void wake_spinners(subgroup *s) {
    for (size_t i = 0; i < s->path_count; i++) {
        path p = s->paths[i];
        if (p.state == PATH_SPINNING) {
            paths_remove(s, p.lanes);
            path_add(s, p.lanes, p.at, PATH_READY);
            i = (size_t)-1;
        }
    }
}

bool subgroup_take_turn(subgroup *s) {
    if (s->resting) {
        s->resting--;
        s->machine->steps++; /* a round without any would be a deadlock */
        return true;
    }
    wake_spinners(s);
    for (runner r = {0}; !r.ends_turn;) {
        bool has_gathered = false;
        if (!gather_settle(s, &has_gathered))
            return false;
        if (has_gathered)
            continue;
        if (!choose_path(s, &r))
            return true;
        if (!run_path(s, &r))
            return false;
    }
    return true;
}
