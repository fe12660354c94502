/* The part of an adapter that all targets share. It follows the part for one target, which defines
 * adapter_configure and the functions for memory. */

static struct futhark_context *adapter_context;
static char *adapter_refusal; /* why the context could not be made; it is not tried again */

static int adapter_open(void *stream, int device, int threads) {
    if (adapter_refusal || adapter_context)
        return adapter_refusal != NULL;
    struct futhark_context_config *config = futhark_context_config_new();
    adapter_configure(config, stream, device, threads);
#ifndef FUTHARK_BACKEND_multicore
    for (const adapter_size *size = ADAPTER_SIZES; size->name; size++)
        if (futhark_context_config_set_tuning_param(config, size->name, size->value))
            return asprintf(&adapter_refusal, "there is no tuning parameter %s", size->name), 1;
#endif
    adapter_context = futhark_context_new(config);
    adapter_refusal = adapter_context ? futhark_context_get_error(adapter_context)
                                      : strdup("no context can be made");
    return adapter_refusal != NULL;
}

static void adapter_reset(void); /* in reset.inc */

static char *adapter_take_error(void) {
    return adapter_refusal ? strdup(adapter_refusal) : futhark_context_get_error(adapter_context);
}

static int adapter_wait(void) {
    return futhark_context_sync(adapter_context);
}

/* The last arguments are the dimensions, from `dims`. */
#define ADAPTER_ARRAY(name, type, new_raw, values_raw, shape, free, ...)                           \
    static void *name##_wrap(void *memory, const int64_t *dims) {                                  \
        return new_raw(adapter_context, (adapter_memory)memory, __VA_ARGS__);                      \
    }                                                                                              \
    static void *name##_memory_of(void *array) {                                                   \
        return (void *)values_raw(adapter_context, (type)array);                                   \
    }                                                                                              \
    static const int64_t *name##_dims_of(void *array) {                                            \
        return shape(adapter_context, (type)array);                                                \
    }                                                                                              \
    static void name##_drop(void *array) {                                                         \
        free(adapter_context, (type)array);                                                        \
    }                                                                                              \
    static const adapter_array name = {name##_wrap, name##_memory_of, name##_dims_of, name##_drop};

#define ADAPTER_EXPORT(params, results, entry)                                                     \
    __attribute__((visibility("default"), externally_visible))                                     \
    const futhark_adapter tlbench_futhark = {.open = adapter_open,                                 \
                                             .reset = adapter_reset,                               \
                                             .take_error = adapter_take_error,                     \
                                             .param_arrays = params,                               \
                                             .result_arrays = results,                             \
                                             .enter = entry,                                       \
                                             .wait = adapter_wait,                                 \
                                             .allocate = adapter_allocate,                         \
                                             .release = adapter_release,                           \
                                             .copy = adapter_copy,                                 \
                                             .write = adapter_write};
