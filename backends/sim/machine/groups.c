#include "backends/sim/machine/groups.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/taint.h"
#include "base/sparse.h"

#include <stdlib.h>
#include <string.h>

static uint32_t group_threads(const grid *launched) {
    return launched->local[0] * launched->local[1] * launched->local[2];
}

static size_t bank_rows(const program *p) {
    return p->row_count + SPARE_ROWS;
}

static void bank_create(bank *b, subgroup *s, int lane_shift) {
    const program *p = s->machine->program;
    size_t count = bank_rows(p);
    *b = (bank){.rows = aligned_alloc(sizeof(row), count * sizeof(row)),
                .tainted = xcalloc(count, sizeof(uint32_t)),
                .blank = xcalloc(count, sizeof(uint32_t)),
                .names = xcalloc(count, sizeof(*b->names)),
                .taints = xmalloc(count * sizeof(*b->taints)),
                .of = s,
                .lane_shift = lane_shift};
    if (!b->rows)
        memory_run_out();
    memset(b->rows, 0, count * sizeof(row));
    for (size_t i = 0; i < p->constants.count; i++)
        fill_row(&b->rows[i], p->constants.items[i]);
}

static void shared_create(machine *m, group *g) {
    const grid *launched = m->grid;
    g->shared_data = xcalloc(launched->shared_end, 1);
    g->shared_states = xmalloc(launched->shared_end);
    g->shared_origins = xmalloc(launched->shared_end * sizeof(origin));
    g->shared = xcalloc(launched->shared.count, sizeof(memory_object));
    for (size_t i = 0; i < launched->shared.count; i++) {
        size_t offset = launched->shared.items[i].address % SHARED_MIDDLE;
        g->shared[i] = (memory_object){.facts = facts_of_array(&launched->shared.items[i]),
                                       .data = g->shared_data + offset,
                                       .states = g->shared_states + offset,
                                       .origins = g->shared_origins + offset,
                                       .owner = g};
        cells_recall_habits(m, &g->shared[i]);
    }
}

static void group_create(machine *m, cluster *c, uint32_t rank) {
    uint32_t width = (uint32_t)m->program->subgroup_size;
    group *g = &c->groups[rank];
    *g = (group){
        .cluster = c, .rank = rank, .subgroup_count = CEIL_DIV(group_threads(m->grid), width)};
    g->subgroups = xcalloc(g->subgroup_count, sizeof(subgroup));
    for (uint32_t i = 0; i < g->subgroup_count; i++) {
        subgroup *s = &g->subgroups[i];
        s->machine = m;
        s->group = g;
        s->first_thread = i * width;
        s->bank_count = CEIL_DIV(width, ROW_LANES);
        for (size_t k = 0; k < s->bank_count; k++)
            bank_create(&s->banks[k], s, (int)k * ROW_LANES);
    }
    shared_create(m, g);
}

cluster *cluster_new(machine *m) {
    const uint32_t *shape = m->program->cluster;
    cluster *c = xcalloc(1, sizeof(*c));
    c->count = (size_t)shape[0] * shape[1] * shape[2];
    c->groups = xcalloc(c->count, sizeof(group));
    for (uint32_t rank = 0; rank < c->count; rank++)
        group_create(m, c, rank);
    return c;
}

void cluster_free(machine *m, cluster *c) {
    for (group *g = c->groups; g < c->groups + c->count; g++) {
        for (subgroup *s = g->subgroups; s < g->subgroups + g->subgroup_count; s++) {
            for (bank *b = s->banks; b < s->banks + s->bank_count; b++) {
                free(b->rows);
                free(b->tainted);
                free(b->blank);
                free(b->names);
                free(b->taints);
            }
            free(s->flights.items);
        }
        for (size_t i = 0; i < m->grid->shared.count; i++)
            memory_object_free(&g->shared[i]);
        free(g->subgroups);
        free(g->shared);
        free(g->shared_data);
        free(g->shared_states);
        free(g->shared_origins);
        free(g->later.entries.items);
        free(g->memory_barriers.items);
    }
    free(c->groups);
    free(c);
}

/* Special registers */

static uint32_t along(uint64_t number, const uint32_t sizes[3], int axis) {
    for (int inner = 0; inner < axis; inner++)
        number /= sizes[inner];
    return (uint32_t)(number % sizes[axis]);
}

static uint32_t value_for_lane(const bank *b, special_register special, uint64_t lane) {
    uint32_t own = 1U << lane;
    switch (special.kind) {
    case SPECIAL_THREAD:
        return along(thread_of(b, lane), b->of->machine->grid->local, special.axis);
    case SPECIAL_LANE: return (uint32_t)b->lane_shift + (uint32_t)lane;
    case SPECIAL_LANES_EQUAL: return own;
    case SPECIAL_LANES_BELOW: return own - 1;
    case SPECIAL_LANES_UP_TO: return own | (own - 1);
    case SPECIAL_LANES_ABOVE: return ~(own | (own - 1));
    default: return ~(own - 1);
    }
}

/* False for one that differs from lane to lane. */
static bool value_for_all(const subgroup *s, special_register special, uint32_t *value) {
    const grid *launched = s->machine->grid;
    const group *g = s->group;
    int axis = special.axis;
    uint32_t cluster_size = launched->program->cluster[axis];
    switch (special.kind) {
    case SPECIAL_GROUP_SIZE: *value = launched->local[axis]; break;
    case SPECIAL_GROUP: *value = g->index[axis]; break;
    case SPECIAL_GROUPS: *value = (uint32_t)launched->groups[axis]; break;
    case SPECIAL_CLUSTER: *value = g->index[axis] / cluster_size; break;
    case SPECIAL_CLUSTERS: *value = (uint32_t)launched->groups[axis] / cluster_size; break;
    case SPECIAL_IN_CLUSTER: *value = g->index[axis] % cluster_size; break;
    case SPECIAL_CLUSTER_SIZE: *value = cluster_size; break;
    case SPECIAL_SUBGROUP: *value = (uint32_t)(s - g->subgroups); break;
    case SPECIAL_UNIT: *value = g->serial % COMPUTE_UNITS; break;
    case SPECIAL_UNITS: *value = COMPUTE_UNITS; break;
    case SPECIAL_RANK: *value = g->rank; break;
    case SPECIAL_RANKS: *value = (uint32_t)g->cluster->count; break;
    case SPECIAL_DYNAMIC_SHARED:
        *value = (uint32_t)launched->shared.items[DYNAMIC_SHARED_ARRAY].bytes;
        break;
    case SPECIAL_ALL_SHARED: *value = launched->shared_end - FIRST_SHARED_OFFSET; break;
    default: return false;
    }
    return true;
}

static void bank_start(bank *b, bool is_new) {
    const program *p = b->of->machine->program;
    for (size_t i = 0; i < p->specials.count; i++) {
        row *out = &b->rows[p->first_row[AREA_SPECIAL] + i];
        uint32_t value = 0;
        if (value_for_all(b->of, p->specials.items[i], &value))
            fill_row(out, value);
        else if (is_new)
            FOR_EACH_SET (lane, UINT32_MAX)
                out->lane[lane] = value_for_lane(b, p->specials.items[i], lane);
    }
    uint32_t first = p->first_row[AREA_PRIVATE];
    rows_forget(b, first, p->row_count - first, UINT32_MAX);
}

static void subgroup_start(subgroup *s, bool is_new) {
    uint32_t count = MIN(group_threads(s->machine->grid) - s->first_thread,
                         (uint32_t)s->machine->program->subgroup_size);
    s->live = UINT64_MAX >> (WIDEST_SUBGROUP - count);
    s->paths[0] = (path){s->live, 0, PATH_READY};
    s->path_count = 1;
    s->synced = s->met = 0;
    if (s->has_tokens)
        memset(s->tokens, 0, sizeof(s->tokens));
    s->has_tokens = s->has_waited_in_vain = s->is_parked = false;
    memset(s->at_barrier, 0, sizeof(s->at_barrier));
    s->at_cluster_barrier = s->past_cluster_barrier = s->polls = s->earlier_polls = 0;
    s->flights.count = s->resting = 0;
    for (bank *b = s->banks; b < s->banks + s->bank_count; b++)
        bank_start(b, is_new);
}

static void shared_start(machine *m, group *g) {
    /* Cooperative groups clear just the bits that they need of the reserved part. */
    memset(g->shared_states, BYTE_DEFINED, FIRST_SHARED_OFFSET);
    memset(g->shared_states + FIRST_SHARED_OFFSET, BYTE_UNSET,
           m->grid->shared_end - FIRST_SHARED_OFFSET);
    group_forget_shared_accesses(g);
    g->memory_barriers.count = 0;
    for (memory_object *array = g->shared; array < g->shared + m->grid->shared.count; array++) {
        if (array->is_unsettled) /* copies may have been left in flight */
            cells_free(array);
        array->is_unsettled = g->cluster->count > 1;
    }
}

static void group_start(machine *m, group *g, uint64_t cluster_number) {
    const uint64_t *groups = m->grid->groups;
    const uint32_t *shape = m->program->cluster;
    const uint32_t clusters[] = {(uint32_t)(groups[0] / shape[0]), (uint32_t)(groups[1] / shape[1]),
                                 (uint32_t)(groups[2] / shape[2])};
    bool is_new = !g->started;
    for (int axis = 0; axis < 3; axis++)
        g->index[axis] =
            along(cluster_number, clusters, axis) * shape[axis] + along(g->rank, shape, axis);
    g->serial = (uint32_t)m->group_numbers.count;
    ARRAY_PUSH(&m->group_numbers,
               g->index[0] + groups[0] * (g->index[1] + groups[1] * g->index[2]));
    g->live_threads = group_threads(m->grid);
    g->started = g->met = g->proxy_fenced = g->synced[0] = g->synced[1] = m->now;
    g->copies_synced = g->made_available = g->heard = g->visible_until = 0;
    memset(g->tokens, 0, sizeof(g->tokens));
    memset(g->barriers, 0, sizeof(g->barriers));
    shared_start(m, g);
    for (subgroup *s = g->subgroups; s < g->subgroups + g->subgroup_count; s++)
        subgroup_start(s, is_new);
}

void cluster_start(machine *m, cluster *c, uint64_t number) {
    c->gathering = c->completed = 0;
    for (group *g = c->groups; g < c->groups + c->count; g++)
        group_start(m, g, number);
    m->now++;
}
