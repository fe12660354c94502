/* A source to build, packed into a message and taken out again. */
#pragma once

#include "harness/worker/protocol.h"

/* `target` names a backend and an architecture to compile for, or is NULL for the open device. */
void build_message_pack(const kernel_text *source, const build_spec *build, dtype type,
                        const device_info *target, text *out);
/* `source` points into `body` and `pool`. */
bool build_message_unpack(arena *pool, const text *body, build_request *request,
                          kernel_source *source, tl_error *err);
