/* What a batch reads of a paged cache, and the outputs that follow. Tables and lengths may come
 * from files, so none is trusted to be in range. */
#include "reference/paged.h"

#include <stdlib.h>
#include <string.h>

/* Keys [first, end) of a sequence. */
typedef struct {
    int64_t seq, first, end;
} keys;

static int64_t first_token(const op_case *c, const paged *p, int64_t seq) {
    return p->q_max == 1 ? seq : read_index(c, p->q_starts, seq, p->tokens);
}

static int64_t first_entry(const op_case *c, const paged *p, int64_t seq) {
    return p->csr ? read_index(c, p->indptr, seq, p->seqs * p->max_pages) : seq * p->max_pages;
}

static int64_t length_of(const op_case *c, const paged *p, int64_t seq) {
    if (!p->csr)
        return read_index(c, p->lens, seq, p->max_pages * p->page_size);
    int64_t pages = least(first_entry(c, p, seq + 1) - first_entry(c, p, seq), p->max_pages);
    int64_t tail = read_index(c, p->last_page_len, seq, p->page_size);
    return pages > 0 ? (pages - 1) * p->page_size + tail : 0;
}

static int64_t slot_of(const op_case *c, const paged *p, int64_t seq, int64_t key) {
    int64_t entry = first_entry(c, p, seq) + key / p->page_size;
    int64_t page = read_index(c, p->csr ? p->indices : p->table, entry, p->pages - 1);
    return page * p->page_size + key % p->page_size;
}

static int64_t sequence_of(const op_case *c, const paged *p, int64_t token) {
    int64_t low = 0, high = p->seqs - 1;
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (first_token(c, p, middle) <= token)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static keys keys_seen(const op_case *c, const paged *p, int64_t seq, int64_t token) {
    int64_t length = length_of(c, p, seq);
    int64_t end = least(length, length - (first_token(c, p, seq + 1) - 1 - token));
    end = end < 0 ? 0 : end;
    return (keys){seq, p->window && end > p->window ? end - p->window : 0, end};
}

/* The reference */

/* Heads of one token that share a KV head, and so read each key once. */
typedef struct {
    int64_t first_row, rows, kv_head;
    keys seen;
    int64_t pitch;             /* of the two below: the keys, and room for a sink */
    double *weights, *squares; /* [rows, pitch] */
    double *line;              /* a key or a value */
} bundle;

static void read_line(const op_case *c, const paged *p, const bundle *b, int input, int64_t key) {
    int64_t slot = slot_of(c, p, b->seen.seq, b->seen.first + key);
    page_layout l = paged_layout(p, input);
    for (int64_t d = 0; d < l.dim; d += page_run(l))
        op_read(c, input, page_index(l, slot, b->kv_head, d), page_run(l), b->line + d);
}

static void multiply_keys(const op_case *c, const paged *p, const bundle *b) {
    int64_t dim = p->key_dim;
    double *queries = op_alloc(b->rows * dim);
    op_read(c, p->q, b->first_row * dim, b->rows * dim, queries);
    for (int64_t key = 0; key < b->pitch - 1; key++) {
        read_line(c, p, b, p->k, key);
        for (int64_t row = 0; row < b->rows; row++) {
            double sum = 0, squares = 0;
            for (int64_t d = 0; d < dim; d++) {
                double term = queries[row * dim + d] * b->line[d];
                sum += term, squares += term * term;
            }
            b->weights[row * b->pitch + key] = sum;
            b->squares[row * b->pitch + key] = squares;
        }
    }
    free(queries);
}

static void mix_values(const op_case *c, const paged *p, const bundle *b, double *sums,
                       double *scales) {
    int64_t dim = p->value_dim;
    for (int64_t key = 0; key < b->pitch - 1; key++) {
        read_line(c, p, b, p->v, key);
        for (int64_t row = 0; row < b->rows; row++) {
            double weight = b->weights[row * b->pitch + key];
            double square = weight * weight + 2 * subnormal_square(c, weight);
            for (int64_t d = 0; d < dim; d++) {
                sums[row * dim + d] += weight * b->line[d];
                scales[row * dim + d] += square * b->line[d] * b->line[d];
            }
        }
    }
    for (int64_t i = 0; i < b->rows * dim; i++) {
        sums[i] *= p->value_factor;
        scales[i] = sqrt(scales[i]) * fabs(p->value_factor);
    }
}

/* The bundle's outputs go to the rows from `at` on. */
static void attend(const op_case *c, const paged *p, bundle b, const op_output *outputs,
                   int64_t at) {
    int64_t dim = p->value_dim;
    b.pitch = b.seen.end - b.seen.first + 1;
    b.weights = op_alloc(2 * b.rows * b.pitch + p->key_dim);
    b.squares = b.weights + b.rows * b.pitch;
    b.line = b.squares + b.rows * b.pitch;
    multiply_keys(c, p, &b);
    for (int64_t row = 0; row < b.rows; row++) {
        double sink = -INFINITY;
        if (p->sinks != NO_INPUT)
            op_read(c, p->sinks, (b.first_row + row) % p->heads, 1, &sink);
        weighing w = weigh_keys(c, &p->scores, sink, b.weights + row * b.pitch,
                                b.squares + row * b.pitch, b.pitch - 1);
        put_lse(&p->scores, w, &outputs[1], at + row);
        for (int64_t d = 0; d < dim; d++)
            outputs[0].noise[(at + row) * dim + d] = w.noise;
    }
    mix_values(c, p, &b, outputs[0].value + at * dim, outputs[0].scale + at * dim);
    free(b.weights);
}

void paged_compute(const op_case *c, const paged *p, int64_t first, int64_t end,
                   const op_output *outputs) {
    enum { MOST_ROWS = 16 };
    int64_t group = p->heads / p->kv_heads;
    for (int64_t row = first; row < end;) {
        int64_t token = row / p->heads;
        bundle b = {.first_row = row,
                    .rows = least(least(end - row, MOST_ROWS), group - row % group),
                    .kv_head = row % p->heads / group,
                    .seen = keys_seen(c, p, sequence_of(c, p, token), token)};
        attend(c, p, b, outputs, row - first);
        row += b.rows;
    }
}

/* What is used */

/* A server frees the pages behind the window, but the rest of the window's first page stays. */
static keys keys_kept(const op_case *c, const paged *p, int64_t seq) {
    int64_t first = keys_seen(c, p, seq, first_token(c, p, seq)).first;
    return (keys){seq, first - first % p->page_size, length_of(c, p, seq)};
}

static void mark_used_page(page_layout l, int64_t slot, int64_t slots, bool *unused) {
    int64_t width = l.kv_heads * l.dim, run = l.pack ? l.pack : width;
    for (int64_t at = 0; at < width; at += run)
        memset(unused + slot * width + at * l.page_size, false, (size_t)(slots * run));
}

static void mark_unused_slots(const op_case *c, const paged *p, int input, bool *unused) {
    int64_t width = p->kv_heads * p->key_dim;
    memset(unused, true, (size_t)(p->pages * p->page_size * width));
    for (int64_t seq = 0; seq < p->seqs; seq++) {
        keys kept = keys_kept(c, p, seq);
        for (int64_t key = kept.first; key < kept.end; key += p->page_size)
            mark_used_page(paged_layout(p, input), slot_of(c, p, seq, key),
                           least(p->page_size, kept.end - key), unused);
    }
}

void paged_unused(const op_case *c, const paged *p, int input, bool *unused) {
    if (input == p->k || input == p->v)
        mark_unused_slots(c, p, input, unused);
    if (p->csr && input == p->indices)
        mark_unused_indices(c, p->indptr, p->indices, unused);
    for (int64_t seq = 0; input == p->table && seq < p->seqs; seq++) {
        int64_t used = p->csr ? 0 : (length_of(c, p, seq) + p->page_size - 1) / p->page_size;
        memset(unused + seq * p->max_pages + used, true, (size_t)(p->max_pages - used));
    }
}

void paged_count_work(const op_case *c, const paged *p, op_work *work) {
    double pairs = 0;
    for (int64_t token = 0; token < p->tokens; token++) {
        keys seen = keys_seen(c, p, sequence_of(c, p, token), token);
        pairs += (double)(seen.end - seen.first);
    }
    work->flops = 2 * pairs * (double)(p->heads * (p->key_dim + p->value_dim));
}
