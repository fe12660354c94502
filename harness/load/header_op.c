/* The header's key `op`. */
#include "harness/load/header.h"

#include "base/file.h"
#include "harness/load/kernel_load.h"
#include "harness/load/op_lookup.h"

#include <string.h>

bool header_read_op(const kernel_loader *loader, const node *header, kernel *k, tl_error *err) {
    const node *name = node_get(header, "op");
    if (!name)
        return error_set(err, "%s: the header has no 'op'; `tlbench list ops` shows them",
                         header->where);
    if (!node_text(name, "op", err))
        return false;
    if (loader->own_op && strpbrk(name->text, "./")) {
        k->op = loader->own_op;
        return true;
    }
    arena pool = {0};
    /* "file:line" lies in the same folder as the file. */
    k->op = op_find_from(path_folder(&pool, name->where), name->text, err);
    arena_free(&pool);
    return k->op || error_prefix(err, "%s", name->where);
}
