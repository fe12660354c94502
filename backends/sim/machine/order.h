/* Which accesses are known to have happened before which others.
 *
 * The machine has one clock, which moves on whenever threads synchronise, and each access is
 * stamped with it. A whole group's or subgroup's barrier just notes the time. Everything else, such
 * as a fence, makes a node in a graph that says what had happened by then; a thread that learns of
 * a node knows all that can be reached from it. */
#pragma once

#include "backends/sim/program/instruction.h"
#include "base/memory.h"
#include "base/number_map.h"

typedef enum {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_VOLATILE_READ,
    ACCESS_STRONG_READ,
    ACCESS_ASYNC_READ, /* by the copy engine or the matrix units, until it is waited for */
    ACCESS_WRITE,
    ACCESS_VOLATILE_WRITE,
    ACCESS_STRONG_WRITE,
    ACCESS_ATOMIC,
    ACCESS_GROUP_ATOMIC, /* atomic only among the threads of one group, or of one cluster */
    ACCESS_COPY,         /* a write that lands when its thread waits for it */
    ACCESS_BULK,         /* a write by the copy engine, of which only a barrier in memory tells */
} access_kind;

#define IN_FLIGHT UINT32_MAX

/* A group's copy is none of its threads' doing, so only the group's barriers and waits for events
 * order it. Its stamps have threads from GROUP_COPY on, and its viewpoint has NO_THREAD. */
enum { GROUP_COPY = 1 << 13, NO_THREAD = 1 << 14 };

typedef struct {
    uint32_t time; /* from 1; or IN_FLIGHT */
    uint32_t group;
    uint32_t at;     /* the instruction's position */
    uint16_t thread; /* in its group */
    uint16_t kind;   /* an access_kind */
} stamp;

/* A node of the graph; 0 for none. */
typedef uint32_t order_token;

typedef struct {
    uint32_t time; /* it tells only of what came before */
    order_token parents[2];
    uint32_t spaces; /* ORDERS_...: it and its parents tell only of these */
    /* What it tells itself: all accesses of `lanes`, and older ones of their subgroup and group. */
    uint32_t group, first_thread;
    uint64_t lanes;
    uint32_t subgroup_synced, group_synced[2], copies_synced;
    uint32_t bulk_time; /* or else of this one write by the copy engine */
    uint32_t search;    /* the latest that came by */
} order_node;

/* All that one node tells, gathered for many questions. */
typedef struct {
    order_token root;
    uint32_t space;
    number_map times;
} order_summary;

typedef struct {
    ARRAY(order_node) nodes;
    ARRAY(order_token) work;
    uint32_t searches;
    struct {
        order_token root, node;
    } answers[32];
    order_summary summaries[4];
    size_t summary_count;
} order_graph;

/* What one thread knows of one kind of memory. */
typedef struct {
    uint32_t group, thread, width, space;
    uint32_t group_synced, subgroup_synced, copies_synced;
    uint32_t met;       /* when its subgroup last exchanged values: its reads have ended by then */
    uint32_t group_met; /* its group's last barrier, whichever memory that ordered */
    order_token known[2];
} viewpoint;

order_token order_add(order_graph *graph, order_node node);
order_token order_join(order_graph *graph, order_token a, order_token b);
void order_graph_free(order_graph *graph);
bool order_graph_tells(order_graph *graph, const viewpoint *view, stamp access);

static inline bool access_is_read(access_kind kind) {
    return kind < ACCESS_WRITE;
}

static inline bool order_knows(order_graph *graph, const viewpoint *view, stamp access) {
    if (access.group == view->group && access.kind != ACCESS_BULK && access.time != IN_FLIGHT) {
        if (access.time < view->group_synced || access.thread == view->thread)
            return true;
        if (access.thread & GROUP_COPY && access.time < view->copies_synced)
            return true;
        if ((access.thread ^ view->thread) < view->width &&
            access.time < (access_is_read(access.kind) ? view->met : view->subgroup_synced))
            return true;
    }
    return (view->known[0] || view->known[1]) && order_graph_tells(graph, view, access);
}
