/* What the families of generated cases share. */
#pragma once

#include "harness/cases/landmarks.h"
#include "harness/cases/repair.h"
#include "harness/cases/shapes.h"

/* Costs are those of case_cost. */
typedef struct {
    double small;  /* what most cases stay under */
    double large;  /* the few in which every size is large */
    double total;  /* of a dtype's cases, beyond which the dearest are thinned out */
    size_t least;  /* cases in all, reached with random ones */
    size_t most;   /* cases for a dtype; 0 for no limit */
    size_t random; /* cases with every size drawn */
    size_t builds;
} effort_level;

typedef struct {
    const shape_request *request;
    const op_spec *op;
    effort_level level;
    repairer repair;
    landmark_list landmarks;
    pcg random;
    test_case start;         /* the fixed parameters, with the dtype at hand */
    unsigned sizes, options; /* the free ones */
    unsigned patterns, plain_patterns;
    size_t turn;
    double least_cost; /* of any case that the kernel admits */
    case_list cases;
} generator;

static inline int64_t generator_below(generator *g, int64_t bound) {
    return (int64_t)pcg_below(&g->random, (uint64_t)bound);
}

/* The patterns of `set` in turn. */
op_pattern generator_next_pattern(generator *g, unsigned set);
/* Makes the assignments that leave the user's choices alone. */
void generator_assign(generator *g, test_case *c, const assignments *list);
/* Gives each free option one of its trials, half of the time. */
void generator_draw_options(generator *g, test_case *c);
/* Sizes that are small, and differ from each other so that swapped dimensions show. */
test_case generator_small_case(generator *g);
test_case generator_uniform_case(generator *g, int64_t size);
/* The free size by which kernels most often choose a path: the one that sums run along, else
 * the last. -1 if none is free. */
int generator_width(const generator *g);

/* Gives a complete case the pattern `exact` where its sum is so long that a serial f32 loop would
 * drift past the limit, or that the limit would tell nothing. False if the case must go. */
bool generator_spare_long_sum(const generator *g, test_case *c);
/* Adds the nearest admitted case, made as cheap as `budget` by shrinking what is not in `keep`. */
void generator_offer(generator *g, test_case c, unsigned keep, double budget);

/* families.c: the cases of one dtype, at least `least` of them where sizes are free. */
void generator_add_families(generator *g, size_t least);
/* variety.c: the cases without which a check is none, whatever they cost: several values of each
 * free size and option, every pattern, and each input as the mask. */
void generator_ensure_variety(generator *g);
/* declared.c: strides and sizes of 0, where the kernel allows them. Lines on what cannot be tried
 * go to `notes`, which may be NULL. */
void generator_add_declared(generator *g, text *notes);
/* extremes.c: the few dear cases that only one dtype gets. Lines on those left out go to `notes`.
 */
void generator_add_extremes(generator *g, text *notes);
/* several_groups.c: for a simulated device, a case for each axis of a grid along which no cheap one
 * has several groups. A line on one that is too dear goes to `notes`. */
void generator_add_several_groups(generator *g, text *notes);
/* wide_indices.c: a case whose indices pass 16 bits, where no other size of the op leads there. */
void generator_add_wide_indices(generator *g);
/* far_cases.c: for a simulated device, the cases of which it runs only the ends. */
void generator_add_far_cases(generator *g);
