/* The adapter's part for Futhark's target multicore. */

typedef unsigned char *adapter_memory;

static void adapter_configure(struct futhark_context_config *config, void *stream, int device,
                              int threads) {
    futhark_context_config_set_num_threads(config, threads);
}

static void *adapter_allocate(size_t bytes) {
    return malloc(bytes);
}

static void adapter_release(void *memory) {
    free(memory);
}

static int adapter_write(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
    return 0;
}

static int adapter_copy(void *to, void *from, size_t bytes) {
    return adapter_write(to, from, bytes);
}
