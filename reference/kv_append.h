/* The parameters and inputs of `kv_append`. */
#pragma once

#include "reference/op.h"

enum { TOKENS, KV_HEADS, DIM, PAGES, PAGE_SIZE, K_SCALE, V_SCALE, K_PACK, CSR, SEQS };
enum { NEW_K, NEW_V, SLOTS, K, V, INDPTR, INDICES, LAST_PAGE_LEN, BATCH_INDICES, POSITIONS };

void kv_append_adjust_input(const op_case *c, const op_stretch *stretch);
