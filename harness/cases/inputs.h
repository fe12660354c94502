/* A case's inputs: the same bits on any machine and at any thread count. */
#pragma once

#include "harness/cases/drawing.h"
#include "harness/model/job.h"

/* Writes c->input_bytes bytes, laid out as the case's tensors say. Only files and a user's op can
 * fail; for such an op, `memory` must be a shared mapping. */
bool inputs_generate(const test_case *c, const input_pins *pins, void *memory, tl_error *err);
/* Writes only elements [first, end) of one input, unless inputs_depend_on_each_other. An input with
 * a structure is written whole. It calls the op's `adjust_input` without isolating it. */
void inputs_generate_part(const test_case *c, const input_pins *pins, int tensor, int64_t first,
                          int64_t end, void *memory);
/* How inputs differ from the case's own, while they stay as valid as those. */
typedef struct {
    struct {
        int64_t first, end;
    } stretches[MAX_TENSORS]; /* of each input, the elements that get other values */
    /* The result will be cut and joined with the case's own inputs. So where values depend on each
     * other, as in a file or after a user's `adjust`, only their last bit changes. */
    bool for_splicing;
    /* Unless 0, which of several variants this is. Nobody judges what a kernel makes of those, so
     * even integers from a file change. */
    int turn;
} input_changes;

/* Like inputs_generate. Pinned inputs stay, and so do a user's op's integers from a file. */
bool inputs_generate_changed(const test_case *c, const input_pins *pins,
                             const input_changes *changes, void *memory, tl_error *err);
/* The same bytes, where `memory` has the inputs with the changes `held`. It draws only the
 * stretches that differ, and may be called only if inputs_can_amend. */
bool inputs_amend(const test_case *c, const input_pins *pins, const input_changes *held,
                  const input_changes *changes, void *memory, tl_error *err);
bool inputs_can_amend(const test_case *c, const input_changes *held, const input_changes *changes);
