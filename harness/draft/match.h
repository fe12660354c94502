/* Guessing what a kernel's parameters mean, and how it is launched. What cannot be guessed becomes
 * a name that starts with TODO_, which no header accepts. */
#pragma once

#include "harness/draft/signature.h"
#include "harness/model/op.h"

typedef struct {
    const char *value; /* as the header spells it; NULL where it says nothing */
    const char *doubt; /* why it needs a look; NULL if it does not */
} guess;

typedef struct {
    const signature_file *file;
    const signature *sig;
    const op_spec *op;

    guess *args, *template_args; /* one for each parameter; without casts */
    int takers[MAX_TENSORS];     /* the parameter that gets each tensor, or -1 */
    unsigned optional;           /* a bit for each input that a kernel may lack */
    int overwritten;             /* the input that stands for the first output, or -1 */
    bool reads_output;           /* it seems to add to what the output holds */
    const char *threads;         /* a template parameter that seems to be the group size */

    bool counts_threads;
    guess grid, local;
} matching;

/* The op that a kernel's or a file's name suggests, or NULL. */
const op_spec *match_op(const char *name);
/* These two fill in `m`, in this order. Its first three members must be set. */
void match_params(matching *m);
void match_launch(matching *m);
