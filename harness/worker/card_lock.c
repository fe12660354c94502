#include "harness/worker/card_lock.h"

#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_uuid(const device_info *info) {
    static const unsigned char UNKNOWN[sizeof(info->uuid)];
    return memcmp(info->uuid, UNKNOWN, sizeof(UNKNOWN)) != 0;
}

/* Not every vendor's drivers agree on a card's UUID, so it only tells one API's cards apart. */
bool cards_differ(const device_info *a, const device_info *b) {
    return !a->on_cpu && !b->on_cpu && string_equal(a->backend, b->backend) && has_uuid(a) &&
           has_uuid(b) && memcmp(a->uuid, b->uuid, sizeof(a->uuid)) != 0;
}

static int lock_file(const char *name, const char *ending, int operation) {
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    char path[96];
    snprintf(path, sizeof(path), "/tmp/tlbench-card-%s.%s", name,
             ending); /* not TMPDIR: all agree */
    int fd = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (fd >= 0)
        fchmod(fd, 0444); /* whatever the umask, other users must be able to take it */
    else
        fd = open(path, flags);
    while (fd >= 0 && flock(fd, operation) != 0 && errno == EINTR)
        continue;
    return fd;
}

/* Closing alone would leave it to a child that was forked meanwhile. */
static void release(int fd) {
    if (fd < 0)
        return;
    flock(fd, LOCK_UN);
    close(fd);
}

/* The system lets new sharers pass one who waits to be alone, and that may never end. So all go
 * through a turnstile, which the one who waits keeps shut. */
static int take(const char *name, card_use use) {
    int turnstile = use == CARD_TO_LEAVE ? -1 : lock_file(name, "turn", LOCK_EX);
    int fd = lock_file(name, "lock", use == CARD_ALONE ? LOCK_EX : LOCK_SH);
    release(turnstile);
    return fd;
}

static _Thread_local bool has_card_alone;

card_lock card_lock_take(const device_info *info, card_use use) {
    card_lock lock = {-1, -1, false};
    if (info->on_cpu || has_card_alone)
        return lock;
    has_card_alone = lock.is_alone = use == CARD_ALONE;
    digest name = {0};
    digest_add(&name, info->uuid, sizeof(info->uuid));
    lock.any_card = take("any", has_uuid(info) && use == CARD_ALONE ? CARD_SHARED : use);
    if (has_uuid(info))
        lock.this_card = take(digest_hex(name).hex, use);
    return lock;
}

void card_lock_release(card_lock lock) {
    has_card_alone &= !lock.is_alone;
    release(lock.this_card);
    release(lock.any_card);
}
