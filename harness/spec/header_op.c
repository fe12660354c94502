/* The header's key `op`. */
#include "harness/spec/header.h"

bool header_read_op(const node *header, kernel *k, tl_error *err) {
    const node *name = node_get(header, "op");
    if (!name)
        return error_set(err, "%s: the header has no 'op'; `tlbench list ops` shows them",
                         header->where);
    if (!node_text(name, "op", err))
        return false;
    k->op = op_find(name->text, err);
    return k->op || error_prefix(err, "%s", name->where);
}
