#include "backends/sim/machine/barriers.h"

#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/paths.h"
#include "backends/sim/machine/stale_lines.h"
#include "backends/sim/machine/taint.h"
#include "backends/sim/program/places.h"

#define FOR_EACH_SUBGROUP(s, g)                                                                    \
    for (subgroup *s = (g)->subgroups; s < (g)->subgroups + (g)->subgroup_count; s++)

static uint32_t threads_in_group(const machine *m) {
    return m->grid->local[0] * m->grid->local[1] * m->grid->local[2];
}

/* A barrier with a count takes whole subgroups, however many of their lanes have ended. */
static bool is_complete(const group *g, uint32_t number) {
    const group_barrier *barrier = &g->barriers[number];
    const machine *m = g->subgroups->machine;
    uint32_t arrived = 0;
    if (!barrier->expected)
        return barrier->arrived >=
               (m->program->needs_all_at_barriers ? threads_in_group(m) : g->live_threads);
    FOR_EACH_SUBGROUP (s, g)
        if (s->at_barrier[number] && !(s->live & ~s->at_barrier[number]))
            arrived += (uint32_t)s->machine->program->subgroup_size;
    return arrived >= barrier->expected;
}

static void give_votes(subgroup *s, const instruction *in, const group_barrier *barrier,
                       uint64_t lanes) {
    bool holds = in->operation == BARRIER_ALL_VOTE ? barrier->true_votes == barrier->arrived
                                                   : barrier->true_votes;
    uint32_t value = in->operation == BARRIER_COUNT_VOTES ? barrier->true_votes : -(uint32_t)holds;
    FOR_EACH_SET (lane, lanes)
        lane_write(&s->banks[lane / ROW_LANES], in->results[0], lane % ROW_LANES, value,
                   barrier->undefined_vote);
}

static void release_subgroup(subgroup *s, uint32_t number) {
    const group_barrier *barrier = &s->group->barriers[number];
    for (size_t i = 0; i < s->path_count; i++) {
        path waiting = s->paths[i];
        uint64_t lanes = waiting.lanes & s->at_barrier[number];
        const instruction *in = &s->machine->program->code.items[waiting.at];
        if (waiting.state != PATH_AT_BARRIER || !lanes ||
            lane_value(&s->banks[first_lane(lanes) / ROW_LANES], in->sources[0],
                       first_lane(lanes) % ROW_LANES) %
                    GROUP_BARRIERS !=
                number)
            continue;
        if (in->result_count)
            give_votes(s, in, barrier, lanes);
        lanes_learn(s, lanes, barrier->token);
        paths_remove(s, lanes);
        path_add(s, lanes, waiting.at + 1, PATH_READY);
        i = (size_t)-1;
    }
    s->at_barrier[number] = 0;
}

static void open_if_complete(group *g, uint32_t number) {
    group_barrier *barrier = &g->barriers[number];
    if (!barrier->first || !is_complete(g, number))
        return;
    if (barrier->first->is_group_copy)
        g->copy.is_known = false;
    else if (barrier->first->flags == ORDERS_COPIES)
        g->copies_synced = ++g->subgroups->machine->now;
    else if (!barrier->expected)
        group_sync(g, barrier->first->flags);
    FOR_EACH_SUBGROUP (s, g)
        release_subgroup(s, number);
    *barrier = (group_barrier){0};
}

static bool are_one_barrier(const program *p, const instruction *a, const instruction *b) {
    return a == b ||
           (a->place == b->place && a->operation != BARRIER_WAIT_AT_THIS && !p->is_debug_build);
}

static bool report_lone_copy(machine *m, const instruction *copy, phrase caller, phrase other) {
    return machine_fault(m, HAZARD_BARRIER, copy,
                         "%s calls this asynchronous copy, but %s does not\nthe copy is the whole "
                         "group's: all threads must call it, with the same arguments",
                         caller.text, other.text);
}

static bool report_two_barriers(machine *m, const instruction *theirs, phrase they,
                                const instruction *ours, phrase we) {
    if (theirs->is_group_copy)
        return report_lone_copy(m, theirs, they, we);
    if (ours->is_group_copy)
        return report_lone_copy(m, ours, we, they);
    text other = {0};
    text_append(&other, ours->place == theirs->place
                            ? "another on this line, or in another call or round of it"
                            : "another, at ");
    if (ours->place != theirs->place)
        place_format_with_root(m->program, ours->place, &other);
    machine_fault(m, HAZARD_BARRIER, theirs,
                  "%s waits at this barrier, but %s at %s\nall threads of a group must reach the "
                  "same barriers in the same order",
                  they.text, we.text, text_string(&other));
    text_free(&other);
    return false;
}

static bool check_arrival(subgroup *s, const instruction *in, uint32_t number, uint32_t expected,
                          uint64_t lanes) {
    machine *m = s->machine;
    const group_barrier *barrier = &s->group->barriers[number];
    bool is_elsewhere = !expected && !are_one_barrier(m->program, barrier->first, in);
    if (!is_elsewhere && expected == barrier->expected && !(s->at_barrier[number] & lanes))
        return true;
    phrase we = thread_phrase(m, s->group->serial, s->first_thread + (uint32_t)first_lane(lanes));
    phrase they = thread_phrase(m, s->group->serial, barrier->first_thread);
    if (is_elsewhere)
        return report_two_barriers(m, barrier->first, they, in, we);
    if (expected == barrier->expected)
        return machine_fault(m, HAZARD_BARRIER, in,
                             "%s arrives at barrier %u again before it has opened", we.text,
                             number);
    return machine_fault(
        m, HAZARD_BARRIER, in,
        "%s expects %u threads at barrier %u, but %s expects %u, at %s (0 means all)", we.text,
        expected, number, they.text, barrier->expected, place_phrase(m, barrier->first).text);
}

/* The sources after its first two count the rounds of the loops around it, from the inside out. */
static bool check_rounds(subgroup *s, const instruction *in, group_barrier *barrier,
                         uint64_t lanes) {
    const operand *counters = in->sources + 2;
    machine *m = s->machine;
    for (size_t i = 0; in->operation == BARRIER_WAIT_AT_THIS && i + 2 < in->source_count; i++) {
        FOR_EACH_SET (lane, lanes) {
            const bank *b = &s->banks[lane / ROW_LANES];
            uint32_t round = (uint32_t)lane_value(b, counters[i], lane % ROW_LANES);
            if (s->first_thread + lane == barrier->first_thread)
                barrier->rounds[i] = round;
            if (round != barrier->rounds[i] &&
                !maybe_tainted(b, counters[i], 1U << lane % ROW_LANES))
                return machine_fault(
                    m, HAZARD_BARRIER, in,
                    "%s reaches this %s in round %u of a loop, but %s in round %u\nin this "
                    "language all threads of a group must reach it in the same round of "
                    "each loop around it",
                    thread_phrase(m, s->group->serial, barrier->first_thread).text,
                    in->is_group_copy ? "asynchronous copy" : "barrier", barrier->rounds[i],
                    lane_phrase(b, lane % ROW_LANES).text, round);
        }
    }
    return true;
}

static void count_votes(subgroup *s, const instruction *in, group_barrier *barrier,
                        uint64_t lanes) {
    FOR_EACH_SET (lane, lanes) {
        const bank *b = &s->banks[lane / ROW_LANES];
        barrier->true_votes += lane_value(b, in->sources[2], lane % ROW_LANES) != 0;
        if (!barrier->undefined_vote)
            barrier->undefined_vote = origin_of(b, in, in->sources[2], lane % ROW_LANES);
    }
}

bool barrier_arrive(subgroup *s, const instruction *in, uint64_t lanes) {
    uint64_t first = (uint64_t)first_lane(lanes);
    const bank *b = &s->banks[first / ROW_LANES];
    uint32_t number = lane_value(b, in->sources[0], first % ROW_LANES) % GROUP_BARRIERS;
    uint32_t expected = (uint32_t)lane_value(b, in->sources[1], first % ROW_LANES);
    uint32_t at = in->position;
    group_barrier *barrier = &s->group->barriers[number];
    if (!barrier->first)
        *barrier = (group_barrier){in, s->first_thread + (uint32_t)first, .expected = expected};
    if (!check_arrival(s, in, number, expected, lanes) || !check_rounds(s, in, barrier, lanes))
        return false;
    s->at_barrier[number] |= lanes;
    barrier->arrived += (uint32_t)__builtin_popcountll(lanes);
    if (in->result_count)
        count_votes(s, in, barrier, lanes);
    if (expected) {
        lanes_sync(s, lanes);
        barrier->token =
            order_join(&s->machine->order, barrier->token, lanes_release(s, lanes, ORDERS_ALL));
    }
    if (in->operation == BARRIER_ARRIVE)
        path_add(s, lanes, at + 1, PATH_READY);
    else
        path_add(s, lanes, at, PATH_AT_BARRIER);
    open_if_complete(s->group, number);
    return true;
}

void barriers_after_exit(group *g) {
    for (uint32_t number = 0; number < GROUP_BARRIERS; number++)
        open_if_complete(g, number);
}

static uint32_t first_ended_thread(const group *g) {
    const subgroup *s = g->subgroups;
    while (__builtin_popcountll(s->live) == s->machine->program->subgroup_size)
        s++;
    return s->first_thread + (uint32_t)first_lane(~s->live);
}

bool barrier_fault(subgroup *s, const path *waiting) {
    machine *m = s->machine;
    const instruction *code = m->program->code.items;
    phrase we =
        thread_phrase(m, s->group->serial, s->first_thread + (uint32_t)first_lane(waiting->lanes));
    if (code[waiting->at].is_group_copy && s->group->live_threads < threads_in_group(m))
        return report_lone_copy(m, &code[waiting->at], we,
                                thread_phrase(m, s->group->serial, first_ended_thread(s->group)));
    if (m->program->needs_all_at_barriers && s->group->live_threads < threads_in_group(m))
        return machine_fault(
            m, HAZARD_BARRIER, &code[waiting->at],
            "%s waits at this barrier, but %s has ended without coming to it\nin this language all "
            "threads of a group must reach a barrier: guard the accesses instead of returning "
            "early, and give a loop with a barrier as many rounds in every thread",
            we.text, thread_phrase(m, s->group->serial, first_ended_thread(s->group)).text);
    FOR_EACH_SUBGROUP (other, s->group)
        for (const path *p = other->paths; p < other->paths + other->path_count; p++)
            if (p->at != waiting->at)
                return machine_fault(
                    m, HAZARD_BARRIER, &code[waiting->at],
                    "%s waits at a barrier that never opens, for %s waits at %s", we.text,
                    thread_phrase(m, s->group->serial,
                                  other->first_thread + (uint32_t)first_lane(p->lanes))
                        .text,
                    place_phrase(m, &code[p->at]).text);
    return machine_fault(
        m, HAZARD_BARRIER, &code[waiting->at],
        "%s waits at a barrier that never opens, for it expects more threads than come", we.text);
}

/* The cluster's */

static void open_cluster_if_complete(cluster *c) {
    for (group *g = c->groups; g < c->groups + c->count; g++)
        FOR_EACH_SUBGROUP (s, g)
            if (s->live & ~s->at_cluster_barrier)
                return;
    for (group *g = c->groups; g < c->groups + c->count; g++) {
        FOR_EACH_SUBGROUP (s, g) {
            s->past_cluster_barrier = s->at_cluster_barrier;
            s->at_cluster_barrier = 0;
        }
    }
    c->completed = c->gathering;
    c->groups->subgroups->machine->has_changed = true;
}

bool cluster_arrive(subgroup *s, const instruction *in, uint64_t lanes) {
    cluster *c = s->group->cluster;
    if (lanes & (s->at_cluster_barrier | s->past_cluster_barrier))
        return machine_fault(
            s->machine, HAZARD_BARRIER, in,
            "%s arrives at the cluster's barrier again without having waited there",
            lane_phrase(s->banks, (uint64_t)first_lane(lanes)).text);
    order_token told = in->order == ORDER_RELEASE ? lanes_release(s, lanes, ORDERS_ALL)
                                                  : lanes_fenced(s, lanes, TOKEN_FENCED);
    c->gathering = order_join(&s->machine->order, c->gathering, told);
    s->at_cluster_barrier |= lanes;
    open_cluster_if_complete(c);
    return true;
}

bool cluster_lets_pass(subgroup *s, uint64_t lanes) {
    if (lanes & ~s->past_cluster_barrier)
        open_cluster_if_complete(s->group->cluster); /* the missing threads may have ended */
    if (lanes & ~s->past_cluster_barrier)
        return false;
    s->past_cluster_barrier &= ~lanes;
    lanes_learn(s, lanes, s->group->cluster->completed);
    stale_lines_drop(s->group);
    return true;
}
