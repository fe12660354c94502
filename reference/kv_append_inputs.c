/* Draws where new tokens go: slots as vLLM has them, or places in sequences as FlashInfer has. */
#include "reference/kv_append.h"

#include "reference/far_end.h"
#include "reference/rounding.h"
#include "reference/shuffle.h"

/* Slots */

/* Distinct slots all over the cache, among which is often its first or its last. About one token in
 * six is padding, but never the one that has such a slot. */
static void draw_slots(const op_case *c, const op_stretch *stretch) {
    int64_t slots = op_int(c, PAGES) * op_int(c, PAGE_SIZE);
    int64_t chosen = (int64_t)(op_mix(c->seed, 3) % (uint64_t)op_int(c, TOKENS));
    shuffle order = shuffle_new(c->seed, slots);
    int64_t turns[] = {0, slots - shuffle_at(&order, chosen),
                       slots - shuffle_at(&order, chosen) - 1};
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t token = stretch->first + i;
        int64_t slot = (shuffle_at(&order, token) + turns[c->seed % 3]) % slots;
        stretch->values[i] = token != chosen && stretch->random[i] % 6 == 0 ? -1 : (double)slot;
    }
}

/* The last token gets the last slot, and the first token the one before it. */
static void draw_far_slots(const op_case *c, const op_stretch *stretch) {
    int64_t slots = op_int(c, PAGES) * op_int(c, PAGE_SIZE), last = op_int(c, TOKENS) - 1;
    shuffle order = shuffle_new(c->seed, slots > 2 ? slots - 2 : 1);
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t token = stretch->first + i;
        stretch->values[i] =
            (double)(token == last                 ? slots - 1
                     : token == 0                  ? slots - 2
                     : stretch->random[i] % 6 == 0 ? -1
                                                   : shuffle_at(&order, token - 1));
    }
}

/* Sequences */

/* It owns `pages` entries of `indices`, and its `tokens` new tokens end its `length`. */
typedef struct {
    int64_t index, first_token, tokens, first_entry, pages, length;
} sequence;

/* Either end, or any number between them. */
static int64_t draw_between(int64_t low, int64_t high, uint64_t random) {
    if (low >= high || (random & 3) == 0)
        return low;
    return (random & 3) == 1 ? high : low + (int64_t)((random >> 2) % (uint64_t)(high - low + 1));
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Leaves each later sequence a token and a page, and them all the room for their tokens. In a vast
 * cache the last one fills all pages that are left. */
static sequence next_sequence(const op_case *c, sequence before) {
    sequence s = {.index = before.index + 1,
                  .first_token = before.first_token + before.tokens,
                  .first_entry = before.first_entry + before.pages};
    int64_t later = op_int(c, SEQS) - 1 - s.index, size = op_int(c, PAGE_SIZE);
    int64_t tokens = op_int(c, TOKENS) - s.first_token, pages = op_int(c, PAGES) - s.first_entry;
    uint64_t key = op_mix(~c->seed, (uint64_t)s.index);
    if (later < 0)
        return s;
    bool fills = !later && is_vast(c->inputs[K].count);
    s.pages = fills ? pages
              : later
                  ? draw_between(1, least(pages - later, 2 * pages / (later + 1)), op_mix(key, 0))
                  : draw_between((tokens + size - 1) / size, pages, op_mix(key, 0));
    int64_t room = s.pages * size, fewest = most(1, tokens - (pages - s.pages) * size);
    int64_t wish = draw_between(1, 2 * tokens / (later + 1), op_mix(key, 1));
    s.tokens = later ? most(fewest, least(wish, least(room, tokens - later))) : tokens;
    s.length = fills ? room : draw_between(most(s.tokens, room - size + 1), room, op_mix(key, 2));
    return s;
}

static void draw_by_sequence(const op_case *c, const op_stretch *stretch) {
    bool is_by_token = stretch->tensor == BATCH_INDICES || stretch->tensor == POSITIONS;
    sequence s = {.index = -1};
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t at = stretch->first + i, value;
        while (is_by_token ? at >= s.first_token + s.tokens : at > s.index)
            s = next_sequence(c, s);
        switch (stretch->tensor) {
        case INDPTR: value = s.first_entry; break;
        case LAST_PAGE_LEN: value = s.length - (s.pages - 1) * op_int(c, PAGE_SIZE); break;
        case BATCH_INDICES: value = s.index; break;
        default: value = s.length - s.tokens + at - s.first_token;
        }
        stretch->values[i] = (double)value;
    }
}

/* Shuffled pages. Those of a vast cache end with its last. */
static void draw_indices(const op_case *c, const op_stretch *stretch) {
    int64_t pages = op_int(c, PAGES);
    shuffle order = shuffle_new(c->seed, pages);
    int64_t turn = is_vast(c->inputs[K].count) ? pages - 1 - shuffle_at(&order, pages - 1) : 0;
    for (int64_t i = 0; i < stretch->count; i++)
        stretch->values[i] = (double)((shuffle_at(&order, stretch->first + i) + turn) % pages);
}

void kv_append_adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == SLOTS)
        (is_vast(c->inputs[K].count) ? draw_far_slots : draw_slots)(c, stretch);
    else if (stretch->tensor == INDICES)
        draw_indices(c, stretch);
    else if (stretch->tensor >= INDPTR)
        draw_by_sequence(c, stretch);
}
