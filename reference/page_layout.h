/* Where an element of a paged cache lies. */
#pragma once

#include "reference/op.h"

/* Unless `k_pack` is 0, a page has the order of vLLM's own kernel: keys as [kv_heads, dim / k_pack,
 * page_size, k_pack], and values as [kv_heads, dim, page_size]. */
#define K_PACK_OPTION                                                                              \
    { "k_pack", OP_OPTION, "0", .trials = "k_pack = 4; k_pack = 8; k_pack = 16", .extra = true }
#define K_PACK_RULE "dim % max(k_pack, 1) == 0"

typedef struct {
    int64_t page_size, kv_heads, dim;
    int64_t pack; /* 0 for [page_size, kv_heads, dim]; else the channels that lie side by side */
} page_layout;

static inline page_layout page_layout_of(int64_t page_size, int64_t kv_heads, int64_t dim,
                                         int64_t k_pack, bool of_keys) {
    return (page_layout){page_size, kv_heads, dim, of_keys ? k_pack : k_pack > 0};
}

/* `slot` counts across pages. */
static inline int64_t page_index(page_layout l, int64_t slot, int64_t head, int64_t channel) {
    if (!l.pack)
        return (slot * l.kv_heads + head) * l.dim + channel;
    int64_t run = ((slot / l.page_size * l.kv_heads + head) * l.dim + channel) / l.pack;
    return (run * l.page_size + slot % l.page_size) * l.pack + channel % l.pack;
}

static inline int64_t page_channel_at(page_layout l, int64_t index) {
    return (l.pack ? index / (l.pack * l.page_size) * l.pack + index % l.pack : index) % l.dim;
}

/* How many channels, from a multiple of this number on, follow each other in memory. */
static inline int64_t page_run(page_layout l) {
    return l.pack ? l.pack : l.dim;
}
