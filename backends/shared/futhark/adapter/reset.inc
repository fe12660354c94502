/* The one part of an adapter that follows the program, because it needs a context's insides. */

static void adapter_reset(void) {
    if (adapter_refusal || !adapter_context)
        return;
    futhark_context_sync(adapter_context);
    free(futhark_context_get_error(adapter_context));
    futhark_context_clear_caches(adapter_context);
#ifdef FUTHARK_BACKEND_multicore
    /* No public call does either. A new context is no way out, for freeing one may never return. */
    adapter_context->scheduler.error = 0;
    free_all_in_free_list(adapter_context);
#endif
}
