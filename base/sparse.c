#include "base/sparse.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Below this the heap is quicker, for its pages have been touched before. */
enum { LEAST_MAPPED = 256 << 10, MOST_IN_HUGE_PAGES = 64 << 20 };

void *sparse_try(size_t bytes) {
    if (bytes < LEAST_MAPPED)
        return calloc(bytes + 1, 1);
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    /* Huge pages spare most faults, but a touch fills a whole one. */
    if (block != MAP_FAILED)
        madvise(block, bytes, bytes > MOST_IN_HUGE_PAGES ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    return block == MAP_FAILED ? NULL : block;
}

void *sparse_alloc(size_t bytes) {
    void *block = sparse_try(bytes);
    if (!block)
        memory_run_out();
    return block;
}

void sparse_free(void *block, size_t bytes) {
    if (bytes < LEAST_MAPPED)
        free(block);
    else if (block)
        munmap(block, bytes);
}
