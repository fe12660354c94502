#include "harness/load/input_files.h"

#include "harness/load/tensor_read.h"

static bool unknown_input(const op_spec *op, const char *name, tl_error *err) {
    text names = {0};
    FOR_EACH_TENSOR (i, op->inputs) {
        text_separate(&names, ", ");
        text_append(&names, op->tensors[i].def->name);
    }
    error_set(err, "%s has no input '%s'; it has %s", op->name, name, text_string(&names));
    text_free(&names);
    return false;
}

/* Bytes of one block format could pass for those of another, or for plain numbers. */
static bool check_blocks(const op_spec *op, int input, const tensor_file *file, tl_error *err) {
    const tensor_spec *spec = &op->tensors[input];
    bool takes_bytes = spec->has_own_dtype && spec->dtype == DTYPE_U8;
    const char *taken = takes_bytes ? op->def->gguf_blocks : NULL, *held = file->layout.blocks;
    if (!held || string_equal(held, taken))
        return true;
    if (takes_bytes && op->own && !taken)
        return error_set(err, "%s holds %s blocks; if %s's %s takes those, write %s@u8",
                         file->source, held, op->name, spec->def->name, file->source);
    return error_set(err, "%s holds %s blocks, but %s's %s takes %s blocks", file->source, held,
                     op->name, spec->def->name, taken ? taken : "no GGUF");
}

bool case_set_file(test_case *c, const char *name, const char *source, tl_error *err) {
    int input = op_tensor_index(c->op, name);
    if (input < 0 || !(c->op->inputs & TENSOR_BIT(input)))
        return unknown_input(c->op, name, err);
    if (c->files[input])
        return error_set(err, "the input %s is given twice", name);
    return (c->files[input] = tensor_file_open(source, err)) &&
           check_blocks(c->op, input, c->files[input], err);
}
