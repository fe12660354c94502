#include "harness/worker/card_lock.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

static int open_lock(const device_info *info) {
    static const unsigned char UNKNOWN[sizeof(info->uuid)];
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    if (info->on_cpu || memcmp(info->uuid, UNKNOWN, sizeof(UNKNOWN)) == 0)
        return -1;
    char path[96];
    digest name = {0};
    digest_add(&name, info->uuid, sizeof(info->uuid));
    snprintf(path, sizeof(path), "/tmp/tlbench-card-%s.lock",
             digest_hex(name).hex); /* not TMPDIR: all must agree */
    int fd = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (fd >= 0)
        fchmod(fd, 0444); /* whatever the umask, other users must be able to take it */
    return fd >= 0 ? fd : open(path, flags);
}

void card_lock(const device_info *info, card_use use) {
    static int fd = -1;
    static bool opened;
    if (!opened)
        fd = open_lock(info);
    opened = true;
    while (fd >= 0 &&
           flock(fd, use == CARD_ALONE    ? LOCK_EX
                     : use == CARD_SHARED ? LOCK_SH
                                          : LOCK_UN) != 0 &&
           errno == EINTR)
        continue;
}
