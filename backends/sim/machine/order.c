#include "backends/sim/machine/order.h"

#include <stdlib.h>

/* A search that takes longer than this is likely to be followed by many from the same node. */
enum { LONG_SEARCH = 256, RECENT_JOINS = 4 };
/* Beside a thread's number, in the keys of a summary. */
enum { WHOLE_SUBGROUP = 1 << 10, WHOLE_GROUP = 1 << 11, BULK_WRITE = 1 << 12 };

order_token order_add(order_graph *graph, order_node node) {
    if (!graph->nodes.count)
        ARRAY_PUSH(&graph->nodes, (order_node){0});
    ARRAY_PUSH(&graph->nodes, node);
    return (order_token)graph->nodes.count - 1;
}

static bool has_parent(const order_node *node, order_token parent) {
    return node->parents[0] == parent || node->parents[1] == parent;
}

order_token order_join(order_graph *graph, order_token a, order_token b) {
    if (!a || !b || a == b)
        return a ? a : b;
    const order_node *nodes = graph->nodes.items;
    order_token newer = MAX(a, b), older = MIN(a, b);
    if (nodes[newer].spaces == ORDERS_ALL && has_parent(&nodes[newer], older))
        return newer;
    for (size_t at = graph->nodes.count - 1; at > newer && at + RECENT_JOINS > graph->nodes.count;
         at--)
        if (!nodes[at].lanes && has_parent(&nodes[at], a) && has_parent(&nodes[at], b))
            return (order_token)at;
    return order_add(graph, (order_node){.time = MAX(nodes[a].time, nodes[b].time),
                                         .parents = {a, b},
                                         .spaces = ORDERS_ALL});
}

void order_graph_free(order_graph *graph) {
    free(graph->nodes.items);
    free(graph->work.items);
    for (size_t i = 0; i < COUNT_OF(graph->summaries); i++)
        number_map_free(&graph->summaries[i].times);
    *graph = (order_graph){0};
}

static bool node_tells(const order_node *node, const viewpoint *view, stamp access) {
    if (access.kind == ACCESS_BULK)
        return node->bulk_time == access.time;
    if (!node->lanes || node->group != access.group || !(node->spaces & view->space))
        return false;
    uint32_t lane = access.thread - node->first_thread;
    return access.time < node->group_synced[view->space == ORDERS_GLOBAL] ||
           (access.thread & GROUP_COPY && access.time < node->copies_synced) ||
           (lane < view->width &&
            access.time < (node->lanes >> lane & 1 ? node->time : node->subgroup_synced));
}

/* Walks the nodes that can be reached from `root`, and are newer than `time`. */
static void start_search(order_graph *graph, order_token root) {
    graph->searches++;
    graph->work.count = 0;
    ARRAY_PUSH(&graph->work, root);
}

static order_token next_node(order_graph *graph, uint32_t space, uint32_t time) {
    while (graph->work.count) {
        order_token token = graph->work.items[--graph->work.count];
        order_node *node = &graph->nodes.items[token];
        if (node->search == graph->searches || node->time <= time || !(node->spaces & space))
            continue;
        node->search = graph->searches;
        ARRAY_PUSH(&graph->work, MIN(node->parents[0], node->parents[1]));
        ARRAY_PUSH(&graph->work, MAX(node->parents[0], node->parents[1]));
        return token;
    }
    return 0;
}

static uint64_t summary_key(uint32_t group, uint32_t who) {
    return (uint64_t)group << 16 | who;
}

static void note_time(order_summary *summary, uint32_t group, uint32_t who, uint32_t time) {
    uint64_t *known = number_map_place(&summary->times, summary_key(group, who));
    *known = MAX(*known, time);
}

static const order_summary *summarise(order_graph *graph, order_token root, uint32_t space) {
    order_summary *summary = &graph->summaries[graph->summary_count++ % COUNT_OF(graph->summaries)];
    number_map_free(&summary->times);
    *summary = (order_summary){.root = root, .space = space};
    start_search(graph, root);
    for (order_token token; (token = next_node(graph, space, 0));) {
        const order_node *node = &graph->nodes.items[token];
        if (node->bulk_time)
            note_time(summary, node->bulk_time, BULK_WRITE, 1);
        if (!node->lanes)
            continue;
        note_time(summary, node->group, WHOLE_GROUP, node->group_synced[space == ORDERS_GLOBAL]);
        if (node->copies_synced)
            note_time(summary, node->group, GROUP_COPY, node->copies_synced);
        note_time(summary, node->group, WHOLE_SUBGROUP + node->first_thread, node->subgroup_synced);
        for (uint64_t rest = node->lanes; rest; rest &= rest - 1)
            note_time(summary, node->group, node->first_thread + (uint32_t)__builtin_ctzll(rest),
                      node->time);
    }
    return summary;
}

static bool summary_tells(const order_summary *summary, const viewpoint *view, stamp access) {
    if (access.kind == ACCESS_BULK)
        return number_map_get(&summary->times, summary_key(access.time, BULK_WRITE));
    const uint32_t circles[] = {WHOLE_GROUP, MIN(access.thread, GROUP_COPY),
                                WHOLE_SUBGROUP + (access.thread & -view->width)};
    for (size_t i = 0; i < COUNT_OF(circles); i++)
        if (access.time < number_map_get(&summary->times, summary_key(access.group, circles[i])))
            return true;
    return false;
}

static const order_summary *summary_of(const order_graph *graph, order_token root, uint32_t space) {
    for (size_t i = 0; i < COUNT_OF(graph->summaries); i++)
        if (graph->summaries[i].root == root && graph->summaries[i].space == space)
            return &graph->summaries[i];
    return NULL;
}

static bool root_tells(order_graph *graph, order_token root, const viewpoint *view, stamp access) {
    size_t entry =
        (access.kind == ACCESS_BULK ? access.time : access.thread / ROW_LANES + access.group) %
        COUNT_OF(graph->answers);
    if (graph->answers[entry].root == root && view->space == ORDERS_SHARED &&
        node_tells(&graph->nodes.items[graph->answers[entry].node], view, access))
        return true;
    const order_summary *summary = summary_of(graph, root, view->space);
    if (summary)
        return summary_tells(summary, view, access);
    start_search(graph, root);
    for (int count = 0; count < LONG_SEARCH; count++) {
        order_token token = next_node(graph, view->space, access.time);
        if (!token)
            return false;
        summary = summary_of(graph, token, view->space);
        if (summary && summary_tells(summary, view, access))
            return true;
        if (node_tells(&graph->nodes.items[token], view, access)) {
            graph->answers[entry].root = view->space == ORDERS_SHARED ? root : 0;
            graph->answers[entry].node = token;
            return true;
        }
    }
    return summary_tells(summarise(graph, root, view->space), view, access);
}

bool order_graph_tells(order_graph *graph, const viewpoint *view, stamp access) {
    return (view->known[0] && root_tells(graph, view->known[0], view, access)) ||
           (view->known[1] && root_tells(graph, view->known[1], view, access));
}
