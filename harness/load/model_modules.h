/* Giving a scheme to the weights that a `quantization_config` picks by their modules' names. */
#pragma once

#include "harness/load/model_reader.h"

/* Sets of weights_role. */
enum {
    ROLES_OF_LAYERS = (1U << WEIGHTS_HEAD) - 1,
    ROLES_OF_EXPERTS = 1U << WEIGHTS_EXPERT_UP | 1U << WEIGHTS_EXPERT_DOWN,
};

void modules_set(model *m, unsigned roles, const weight_scheme *scheme);
/* `names` is a list, or NULL. Each is a run of whole parts of a module's path, in which * is any
 * text; or "re:" and a regular expression for the start of that path. */
void modules_set_named(model_reader *r, const json_t *names, const weight_scheme *scheme);
/* Whether the list names the class of all linear modules. */
bool modules_name_all(const json_t *names);
