/* A batch of uneven sequences, whose lengths only the device knows. Their turns are laid end to end and
 * cut into equal shares, one for each group. A sequence leaves a part in each share that it falls into. */
#pragma once

#include "parts.inc"

/* Each sequence begins with SETUP turns without keys, which stand for what it costs to start one. */
#define COST_OF(seq) cost_of(load(lens, seq), QUERIES_OF(seq), window)
int cost_of(int length, int queries, int window) {
    return SETUP + (queries == 0 ? 0 : cdiv(length - first_key(length - queries + 1, window), KEYS));
}

/* A share has `length` turns. The sequence `seq` starts at turn `start` of the batch. */
struct walk {
    int share, length, seq, start;
};

/* Puts `w` at or before the first sequence of its share. The kernel has `shared int costs[WG]`. */
#define FIND_SHARE(w, shares) \
    { \
        int each = cdiv(seqs, WG), own = 0, all = 0; \
        for (int i = local_id(0) * each; i < min((local_id(0) + 1) * each, seqs); i++) \
            own += COST_OF(i); \
        barrier(); \
        costs[local_id(0)] = own; \
        barrier(); \
        unroll for (int i = 0; i < WG; i++) \
            all += costs[i]; \
        w.length = max(cdiv(all, shares), 2 * SETUP); \
        w.seq = 0, w.start = 0, all = 0; \
        unroll for (int i = 0; i < WG; i++) { \
            all += costs[i]; \
            w.seq += all <= w.share * w.length ? each : 0; \
            w.start = all <= w.share * w.length ? all : w.start; \
        } \
    }

bool goes_on(walk w, int seqs) { return w.seq < seqs && w.start < (w.share + 1) * w.length; }
bool is_reached(walk w, int cost) { return w.start + cost > w.share * w.length; }
bool is_first(walk w) { return w.start >= w.share * w.length; }
bool is_whole_sequence(walk w, int cost) { return is_first(w) && w.start + cost <= (w.share + 1) * w.length; }
int first_turn(walk w) { return max(w.share * w.length - w.start - SETUP, 0); }
int end_turn(walk w, int cost) { return min((w.share + 1) * w.length - w.start, cost) - SETUP; }

#define NOTE_PARTS(w, cost) \
    store(parts, 2 * w.seq, w.start / w.length + w.seq); \
    store(parts, 2 * w.seq + 1, (w.start + (cost) - 1) / w.length + w.seq);
