#include "harness/worker/card_lock.h"

#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

static bool has_uuid(const device_info *info) {
    static const unsigned char UNKNOWN[sizeof(info->uuid)];
    return memcmp(info->uuid, UNKNOWN, sizeof(UNKNOWN)) != 0;
}

/* Not every vendor's drivers agree on a card's UUID, so it only tells one API's cards apart. */
bool cards_differ(const device_info *a, const device_info *b) {
    return !a->on_cpu && !b->on_cpu && string_equal(a->backend, b->backend) && has_uuid(a) &&
           has_uuid(b) && memcmp(a->uuid, b->uuid, sizeof(a->uuid)) != 0;
}

static int open_lock(const char *name) {
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    char path[96];
    snprintf(path, sizeof(path), "/tmp/tlbench-card-%s.lock", name); /* not TMPDIR: all agree */
    int fd = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (fd >= 0)
        fchmod(fd, 0444); /* whatever the umask, other users must be able to take it */
    return fd >= 0 ? fd : open(path, flags);
}

static void take(int fd, card_use use) {
    static const int OPERATIONS[] = {
        [CARD_FREE] = LOCK_UN, [CARD_SHARED] = LOCK_SH, [CARD_ALONE] = LOCK_EX};
    while (fd >= 0 && flock(fd, OPERATIONS[use]) != 0 && errno == EINTR)
        continue;
}

void card_lock(const device_info *info, card_use use) {
    static int any_card = -1, this_card = -1;
    static bool opened;
    if (info->on_cpu)
        return;
    if (!opened) {
        digest name = {0};
        digest_add(&name, info->uuid, sizeof(info->uuid));
        any_card = open_lock("any");
        this_card = has_uuid(info) ? open_lock(digest_hex(name).hex) : -1;
    }
    opened = true;
    take(any_card, use == CARD_ALONE && has_uuid(info) ? CARD_SHARED : use);
    take(this_card, use);
}
