#include "base/threads.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdlib.h>

void threads_for_each(void *items, size_t count, size_t size, void *(*body)(void *item)) {
    pthread_t *threads = xcalloc(count, sizeof(pthread_t));
    size_t started = 0;
    for (size_t i = count; i-- > 0;) {
        void *item = (char *)items + i * size;
        if (i > 0 && pthread_create(&threads[started], NULL, body, item) == 0)
            started++;
        else
            body(item);
    }
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}
