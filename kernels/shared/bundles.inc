/* The k largest elements of a row, in about one reading of it. A row is dealt into bundles of LAYERS
 * chunks, and a first pass finds each bundle's maximum. The k largest elements all lie in the k bundles
 * with the largest maxima, whatever the values. So a group of WG threads only has to choose twice among
 * a few keys, which it holds in registers: OWN_BUNDLES and OWN_CHUNKS in each thread. */
#pragma once

#include "chunks.inc"
#include "order.inc"
#include "sum_before.inc"

#define OWN_ELEMENTS (OWN_CHUNKS * CHUNK)

int bundle_count(int cols) { return cdiv(cols, LAYERS * CHUNK); }
/* Neighbouring bundles have neighbouring chunks. */
int col_in_bundle(int bundle, int layer, int cols) { return (layer * bundle_count(cols) + bundle) * CHUNK; }
/* 0 is below every value's key. */
uint key_at(chunk v, int i, int col, int cols) {
    return col + i < cols ? short_key(element_of(v, i)) : 0u;
}
uint largest_key(chunk v) {
    uint most = 0u;
    EACH(i, CHUNK) most = max(most, short_key(element_of(v, i)));
    return most;
}

/* Runs the statement `take` for the `wanted` largest of the group's keys, each `keys[i]`, with a `place`
 * of its own under `wanted`. It settles a bit of the least key in each step, until no more is needed. */
#define CHOOSE(keys, count, wanted, take) \
    { \
        uint least = 0u; \
        float reached = 0.0f; \
        for (int bit = KEY_BITS - 1; bit >= 0 && reached != float(wanted); bit--) { \
            int own = 0; \
            EACH(i, count) own += keys[i] >= (least | 1u << bit) ? 1 : 0; \
            reached = group_sum(float(own)); \
            least |= reached >= float(wanted) ? 1u << bit : 0u; \
        } \
        uint own = 0u, before; /* the low half counts larger keys, and the high half equal ones */ \
        EACH(i, count) own += keys[i] > least ? 1u : keys[i] == least ? 0x10000u : 0u; \
        SUM_BEFORE(before, own, counts) \
        int next_larger = int(before & 0xFFFFu); \
        int next_equal = int(group_sum(float(own & 0xFFFFu))) + int(before >> 16); \
        EACH(i, count) { \
            int place = keys[i] > least ? next_larger : next_equal; \
            if (keys[i] >= least && place < (wanted)) { \
                take; \
            } \
            next_larger += keys[i] > least ? 1 : 0; \
            next_equal += keys[i] == least ? 1 : 0; \
        } \
        barrier(); \
    }

/* Puts the first `count` of best_keys, and their best_cols, into descending order. It is a bitonic sort
 * whose comparisons all point one way, so that it needs no padding. */
#define SORT_BEST(count) \
    { \
        int run = 1, gap = 1; \
        do { \
            EACH(i, (MOST / 2 + WG - 1) / WG) { \
                int pair = local_id(0) + i * WG, low = 2 * pair - (pair & (gap - 1)); \
                int high = low ^ (gap == run ? 2 * run - 1 : gap); \
                if (high < (count) && best_keys[low] < best_keys[high]) { \
                    uint low_key = best_keys[low]; \
                    int low_col = best_cols[low]; \
                    best_keys[low] = best_keys[high], best_cols[low] = best_cols[high]; \
                    best_keys[high] = low_key, best_cols[high] = low_col; \
                } \
            } \
            barrier(); \
            run *= gap == 1 ? 2 : 1; \
            gap = gap == 1 ? run : gap / 2; \
        } while (run < (count)); \
    }

/* Fills the shared arrays `uint best_keys[MOST]` and `int best_cols[MOST]` with the k largest elements of
 * a row, in descending order. MOST is a power of two. The kernel also has `shared uint counts[2 * WG]`,
 * and the buffer `maxima` with the largest key of each bundle. */
#define FIND_BEST(x, row, cols, k) \
    { \
        int bundles = bundle_count(cols), chosen = min(k, bundles); \
        uint tops[OWN_BUNDLES], keys[OWN_ELEMENTS]; \
        EACH(i, OWN_BUNDLES) { \
            int bundle = local_id(0) + i * WG; \
            uint top = load(maxima, row * bundles + min(bundle, bundles - 1)); \
            tops[i] = bundle < bundles ? top : 0u; \
        } \
        CHOOSE(tops, OWN_BUNDLES, chosen, best_cols[place] = local_id(0) + i * WG) \
        int starts[OWN_CHUNKS]; \
        EACH(j, OWN_CHUNKS) { \
            int nth = (local_id(0) + j * WG) / LAYERS, layer = (local_id(0) + j * WG) % LAYERS; \
            starts[j] = nth < chosen ? col_in_bundle(best_cols[nth], layer, cols) : cols; \
            chunk v = LOAD_IN_ROW(x, row * cols, starts[j], cols, -INFINITY); \
            EACH(i, CHUNK) keys[j * CHUNK + i] = key_at(v, i, starts[j], cols); \
        } \
        CHOOSE(keys, OWN_ELEMENTS, k, (best_keys[place] = keys[i], best_cols[place] = starts[i / CHUNK] + i % CHUNK)) \
        SORT_BEST(k) \
    }
