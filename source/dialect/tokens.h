/* A portable source as tokens: includes followed, macros not expanded, depths measured. */
#pragma once

#include "source/kernel_source.h"
#include "source/tokens.h"

/* Reads source->macros, as directives, and then the source. The caller frees tokens->items. */
bool tokens_read(const kernel_source *source, arena *pool, token_list *tokens, tl_error *err);
