/* Reading the keys of a config.json. `keys` are alternatives, as in "hidden_size n_embd". A key
 * that is null counts as absent, and one of the config itself then has its family's default. */
#pragma once

#include "base/json.h"
#include "harness/load/model_families.h"

typedef struct {
    arena *pool;
    const json_t *whole;  /* the file */
    const json_t *config; /* its language model */
    const model_family *kin;
    json_t *defaults;            /* for what `config` leaves out */
    const char *unknown_wrapper; /* the model around it, which may have defaults of its own */
    model *m;
    tl_error *err;
    bool failed; /* only the first error is kept, and values that follow it are harmless */
} model_reader;

/* NULL if it is absent. */
const json_t *config_find(model_reader *r, const json_t *object, const char *keys);
/* For the config's keys where null means none, and not the default. */
bool config_has(model_reader *r, const char *key);
void config_fail(model_reader *r, const char *key, const char *wanted);

/* These also read a number from text. */
double config_number(model_reader *r, const json_t *object, const char *keys, double otherwise);
double config_positive(model_reader *r, const json_t *object, const char *keys, double otherwise);
bool config_flag(model_reader *r, const json_t *object, const char *keys, bool otherwise);
/* A whole number of at least 1. With `otherwise` under 0, it is required. */
int64_t config_size(model_reader *r, const json_t *object, const char *keys, int64_t otherwise);
/* The same, but it may be 0, as it is where it is absent. */
int64_t config_count(model_reader *r, const char *keys);
const char *config_text(model_reader *r, const json_t *object, const char *keys,
                        const char *otherwise);
/* Fails if it is something else; NULL then, and where it is absent. */
const json_t *config_object(model_reader *r, const json_t *object, const char *keys);
const json_t *config_list(model_reader *r, const json_t *object, const char *keys);

/* Notes, once, something that no op covers. */
void config_leave_out(model_reader *r, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The parts that have a file of their own. The first needs the sizes, and the second the layers. */
void model_read_rope(model_reader *r);
void model_read_quantization(model_reader *r);
