/* Giving a case strides that a kernel takes: only those that it names, and as `require` allows. */
#pragma once

#include "base/pcg.h"
#include "harness/model/case_strides.h"
#include "harness/model/kernel.h"

typedef enum {
    LAYOUT_PADDED,     /* a few elements lie between rows */
    LAYOUT_SLICED,     /* every second or third row of a larger tensor */
    LAYOUT_TRANSPOSED, /* two dimensions have changed places */
    LAYOUT_BROADCAST,  /* a stride of 0 */
    LAYOUT_COUNT
} layout_kind;

/* Both take a complete case, and leave it complete. Strides that the user gave stay as they are.
 * `device` may be NULL, and then clauses about it are taken to hold. */

/* Changes strides until the clauses that read them hold. False if it finds no way. */
bool layout_fit(const kernel *k, const device_info *device, test_case *c);
/* Changes one stride, and any others that `require` ties to it. False, with the case as it was, if
 * the kernel takes no such layout. */
bool layout_change(const kernel *k, const device_info *device, stride_id id, layout_kind kind,
                   pcg *random, test_case *c);
