#include "backends/sim/counting/tally.h"

#include <stdlib.h>

void tally_begin_launch(machine *m, const grid *launched, const function_info *info,
                        bool has_unoptimised_arrays) {
    tally *t = m->tally;
    const program *p = launched->program;
    ARRAY_PUSH(&t->launches,
               (launch_tally){
                   .program = p,
                   .info = info,
                   .has_unoptimised_arrays = has_unoptimised_arrays,
                   .threads = (int64_t)launched->local[0] * launched->local[1] * launched->local[2],
                   .shared_bytes = launched->shared_end - FIRST_SHARED_OFFSET,
                   .groups = m->groups,
                   .groups_run = m->groups_run,
                   .sites = arena_alloc(&t->pool, p->code.count, sizeof(site)),
                   .buffers = arena_alloc(&t->pool, m->buffers.count + 1, sizeof(buffer_use)),
                   .buffer_count = m->buffers.count});
    for (size_t i = 0; i < m->buffers.count; i++) {
        const array_facts *facts = &m->buffers.items[i].facts;
        tally_launch(t)->buffers[i] =
            (buffer_use){.name = facts->name ? arena_string(&t->pool, facts->name) : NULL,
                         .bytes = (int64_t)facts->bytes};
    }
}

void tally_end_launch(machine *m) {
    tally *t = m->tally;
    launch_tally *ended = tally_launch(t);
    ended->groups = m->groups - ended->groups;
    ended->groups_run = m->groups_run - ended->groups_run;
    number_map_free(&t->target_of_address);
    number_map_free(&t->partings_of_subgroup);
    t->targets.count = t->parted.count = 0;
}

static partings *partings_of(tally *t, const subgroup *s) {
    uint64_t *position = number_map_place(&t->partings_of_subgroup, (uintptr_t)s);
    if (!*position) {
        ARRAY_PUSH(&t->parted, (partings){0});
        *position = t->parted.count;
    }
    return &t->parted.items[*position - 1];
}

static void count_work(counts *did, work_kind work) {
    did->instructions += work != WORK_NONE;
    did->divisions += work == WORK_DIVISION;
    did->special_functions += work == WORK_SPECIAL;
    did->f64_instructions += work == WORK_F64;
    did->matrix_instructions += work == WORK_MATRIX;
}

/* A lane that waits is charged to the branch that made it wait. */
void tally_steps(const subgroup *s, const instruction *last, uint64_t count, uint64_t lanes,
                 uint64_t active) {
    tally *t = s->machine->tally;
    site *sites = tally_launch(t)->sites;
    int64_t issued = 0;
    for (const instruction *in = last + 1 - count; in <= last; in++) {
        count_work(&sites[in->position].did, in->work);
        issued += in->work != WORK_NONE;
    }
    bool is_choice = last->run == RUN_BRANCH && last->guard.bits,
         diverges = is_choice && active && active != lanes;
    counts *did = &sites[last->position].did;
    did->barriers += last->run == RUN_BARRIER && active;
    did->branches += is_choice;
    did->divergent_branches += diverges;
    if (!diverges && lanes == s->live)
        return;
    partings *parted = partings_of(t, s);
    FOR_EACH_SET (lane, s->live & ~lanes)
        sites[parted->at[lane]].did.idle_lanes += issued;
    FOR_EACH_SET (lane, diverges ? lanes : 0)
        parted->at[lane] = last->position;
}

void tally_free(tally *t) {
    if (!t)
        return;
    free(t->launches.items);
    free(t->targets.items);
    free(t->parted.items);
    arena_free(&t->pool);
    free(t);
}
