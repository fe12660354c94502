/* Draws a batch as a server has it: uneven sequences, on pages that are shuffled and shared. */
#include "reference/far_end.h"
#include "reference/paged.h"
#include "reference/shuffle.h"

typedef struct {
    int64_t index, first_token, queries;
} sequence;

static uint64_t random_for(const op_case *c, int input, int64_t index) {
    return op_mix(op_mix(c->seed, (uint64_t)input), (uint64_t)index);
}

static int64_t between(int64_t low, int64_t high, uint64_t random) {
    return low + (int64_t)((random >> 8) % (uint64_t)(high - low + 1));
}

static int64_t clamped(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : least(value, high);
}

/* Sequences */

/* None, one, the most or any, as far as that lets the later sequences hold the other tokens. */
static int64_t draw_queries(const op_case *c, const paged *p, sequence s) {
    uint64_t random = random_for(c, p->q, s.index);
    int64_t left = p->tokens - s.first_token, room = (p->seqs - 1 - s.index) * p->q_max;
    int64_t wishes[] = {0, 1, 1, p->q_max, p->q_max, between(1, p->q_max, random)};
    return clamped(wishes[least((int64_t)(random & 7), 5)], left - room, left);
}

static sequence next_sequence(const op_case *c, const paged *p, sequence s) {
    sequence next = {s.index + 1, s.first_token + s.queries, 0};
    next.queries = draw_queries(c, p, next);
    return next;
}

static sequence sequence_at(const op_case *c, const paged *p, int64_t index) {
    if (p->q_max == 1)
        return (sequence){index, index, 1};
    sequence s = {.index = -1};
    while (s.index < index)
        s = next_sequence(c, p, s);
    return s;
}

/* In a vast cache, the sequences of the first and the last token end with its last slot. */
static bool ends_far(const op_case *c, const paged *p, sequence s) {
    return is_vast(c->inputs[p->k].count) && s.queries &&
           (s.first_token == 0 || s.first_token + s.queries == p->tokens);
}

/* One sequence reaches the table's last page. Others are often as short as can be, or end beside
 * the end of a page. */
static int64_t draw_any_length(const op_case *c, const paged *p, sequence s) {
    uint64_t random = random_for(c, p->lens, s.index);
    int64_t low = s.queries > p->min_len ? s.queries : p->min_len;
    int64_t high = p->max_pages * p->page_size, any = between(low, high, random);
    if ((uint64_t)s.index == c->seed % (uint64_t)p->seqs)
        return clamped(high - between(0, p->page_size - 1, random), low, high);
    if (p->min_len == 0 && (random >> 3 & 3) == 0)
        return 0;
    switch (random & 7) {
    case 0: return low;
    case 1: return high;
    case 2:
    case 3: return clamped(any - any % p->page_size + (int64_t)((random >> 5) % 3) - 1, low, high);
    default: return any;
    }
}

static int64_t pages_for(const paged *p, int64_t length) {
    return (length + p->page_size - 1) / p->page_size;
}

static int64_t draw_length(const op_case *c, const paged *p, sequence s) {
    int64_t length = draw_any_length(c, p, s);
    return ends_far(c, p, s) ? pages_for(p, length ? length : 1) * p->page_size : length;
}

/* Pages */

/* The last pages of sequences are set aside, so that no full page covers their unused slots. */
typedef struct {
    shuffle order;
    int64_t lowest; /* 1 where page 0 stays unused, as servers keep it for padding */
    int64_t full, last;
} pool;

static pool pool_new(const op_case *c, const paged *p) {
    int64_t lowest = p->pages > 2 && c->seed >> 20 & 1, size = p->pages - lowest;
    int64_t last = least(p->seqs, size / 2);
    return (pool){shuffle_new(c->seed, size), lowest, size - last, last};
}

/* Every fourth sequence shares a prefix with the one before. A small pool is shared by all. */
static int64_t page_of(const op_case *c, const paged *p, const pool *pages, sequence s,
                       int64_t length, int64_t entry) {
    int64_t seq = s.index, owner = seq - (seq % 4 == 1 && entry < p->max_pages / 2);
    bool is_last = entry == (length - 1) / p->page_size && pages->last;
    if (is_last && ends_far(c, p, s))
        return p->pages - 1;
    int64_t rank = is_last ? pages->full + seq % pages->last
                           : (owner * (p->max_pages - 1) + entry) % pages->full;
    return pages->lowest + shuffle_at(&pages->order, rank);
}

static void draw_integers(const op_case *c, const paged *p, const op_stretch *stretch) {
    int64_t width = stretch->tensor == p->table ? p->max_pages : 1;
    sequence s = sequence_at(c, p, stretch->first / width);
    pool pages = pool_new(c, p);
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t index = stretch->first + i;
        if (index / width > s.index)
            s = next_sequence(c, p, s);
        int64_t value = stretch->tensor == p->q_starts ? s.first_token : draw_length(c, p, s);
        if (stretch->tensor == p->table)
            value = page_of(c, p, &pages, s, value, index % width);
        if (stretch->tensor == p->last_page_len && value)
            value = (value - 1) % p->page_size + 1;
        stretch->values[i] = (double)value;
    }
}

/* The pages that the table has, in compressed rows. */
static void draw_lists(const op_case *c, const paged *p, const op_stretch *stretch) {
    bool is_by_entry = stretch->tensor == p->indices;
    pool pages = pool_new(c, p);
    sequence s = sequence_at(c, p, 0);
    int64_t start = 0, length = p->seqs ? draw_length(c, p, s) : 0;
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t index = stretch->first + i;
        while (s.index < p->seqs &&
               (is_by_entry ? index >= start + pages_for(p, length) : index > s.index)) {
            start += pages_for(p, length);
            s = next_sequence(c, p, s);
            length = draw_length(c, p, s);
        }
        if (!is_by_entry)
            stretch->values[i] = (double)start;
        else if (s.index < p->seqs)
            stretch->values[i] = (double)page_of(c, p, &pages, s, length, index - start);
    }
}

/* Patterns */

/* Queries take turns to pick one of the leading keys, or none of them. */
static void pick_leading_keys(const paged *p, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t channel = (stretch->first + i) % p->key_dim,
                row = (stretch->first + i) / p->key_dim;
        bool picks = (row / p->heads + row % p->heads) % (LEADERS + 1) == channel;
        if (channel < LEADERS)
            stretch->values[i] = picks ? LEADING_QUERY : -fabs(stretch->values[i]);
    }
}

static void add_leading_keys(const op_case *c, const paged *p, const op_stretch *stretch) {
    enum { LED_SEQUENCES = 16 };
    pool pages = pool_new(c, p);
    for (sequence s = sequence_at(c, p, 0); s.index < least(p->seqs, LED_SEQUENCES);
         s = next_sequence(c, p, s)) {
        int64_t length = draw_length(c, p, s);
        for (int64_t channel = 0; length && channel < least(LEADERS, p->key_dim); channel++) {
            int64_t at = leading_position(c, s.index * LEADERS + channel, length);
            int64_t slot = page_of(c, p, &pages, s, length, at / p->page_size) * p->page_size +
                           at % p->page_size;
            for (int64_t head = 0; head < p->kv_heads; head++) {
                int64_t i = page_index(paged_layout(p, p->k), slot, head, channel) - stretch->first;
                if (i >= 0 && i < stretch->count)
                    stretch->values[i] = leading_key(p->key_dim);
            }
        }
    }
}

static void shift_keys(const op_case *c, const paged *p, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t channel = page_channel_at(paged_layout(p, p->k), stretch->first + i);
        op_stretch one = {p->k, channel, 1, stretch->values + i, stretch->random + i};
        shift_scores(c, &one, p->key_dim, false);
    }
}

void paged_adjust_input(const op_case *c, const paged *p, const op_stretch *stretch) {
    int input = stretch->tensor;
    if (input == p->table || input == p->lens || input == p->q_starts || input == p->last_page_len)
        draw_integers(c, p, stretch);
    if (input == p->indptr || input == p->indices)
        draw_lists(c, p, stretch);
    if (c->pattern == PATTERN_SHIFTED && input == p->q)
        shift_scores(c, stretch, p->key_dim, true);
    if (c->pattern == PATTERN_SHIFTED && input == p->k)
        shift_keys(c, p, stretch);
    if (c->pattern == PATTERN_LARGE && input == p->q)
        pick_leading_keys(p, stretch);
    if (c->pattern == PATTERN_LARGE && input == p->k)
        add_leading_keys(c, p, stretch);
    if (input == p->q && (p->key_dim <= SHORT_ROW || c->pattern == PATTERN_ZEROS))
        stretch_keep_from_zero(stretch);
}
