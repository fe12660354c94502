#include "harness/commands/named_kernels.h"

#include "harness/engine/device_set.h"
#include "harness/load/kernel_load.h"

#include <stdlib.h>
#include <string.h>

static bool check_override_used(arena *pool, const char *word, const kernel_list *kernels,
                                tl_error *err) {
    string_list names = {0};
    bool used = false;
    for (size_t i = 0; i < kernels->count; i++) {
        const kernel *k = kernels->items[i];
        used |= string_list_find(&(string_list){.items = k->overrides, .count = k->override_count},
                                 word) >= 0;
        for (size_t j = 0; j < k->macro_count; j++)
            ARRAY_PUSH(&names, k->macros[j].name);
    }
    if (!used && string_starts_with(word, TRITON_ARCH "=")) {
        error_set(err, "--compile-only and --arch go together, as in --compile-only --arch sm_90a; "
                       "--dry-run takes --arch too, and only a Triton kernel takes it alone");
    } else if (!used) {
        error_unknown_name(err, "name", arena_copy(pool, word, strcspn(word, "=")), names.items,
                           names.count);
        error_prefix(err, "-D %s", word);
    }
    free(names.items);
    return used;
}

bool named_kernels_load(arena *pool, const kernel_request *wanted, const destinations *places,
                        kernel_list *out, tl_error *err) {
    string_list known = {0};
    backend_names(&known);
    kernel_loader loader = {.pool = pool, .overrides = &wanted->overrides, .backends = &known};
    bool ok = true;
    for (size_t i = 0; ok && i < wanted->files.count; i++)
        if (string_list_find(&wanted->files, wanted->files.items[i]) == (int)i)
            ok = kernels_load(&loader, wanted->files.items[i], out, err);
    free(known.items);
    for (size_t i = 0; ok && i < wanted->overrides.count; i++)
        ok = check_override_used(pool, wanted->overrides.items[i], out, err);
    return ok && destinations_check_kernels(places, out, err);
}
