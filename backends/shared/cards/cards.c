#include "backends/shared/cards/cards.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* The default fell to 2 s for all queues with Linux 6.19. */
static double amdgpu_default_s(const char *release, queue_kind queue) {
    char *dot = NULL;
    long major = strtol(release, &dot, 10), minor = *dot == '.' ? strtol(dot + 1, NULL, 10) : 0;
    if (major > 6 || (major == 6 && minor >= 19))
        return 2;
    return queue == QUEUE_COMPUTE ? 60 : 10;
}

/* The parameter lists milliseconds for graphics, compute and others. 0 keeps the default, and a
 * negative number means never. A single one holds for compute too only on the later releases. */
double amdgpu_watchdog_s(const char *lockup_timeout, const char *release, queue_kind queue) {
    const char *comma = strchr(lockup_timeout, ',');
    bool are_alike =
        amdgpu_default_s(release, QUEUE_COMPUTE) == amdgpu_default_s(release, QUEUE_GRAPHICS);
    const char *given = queue == QUEUE_GRAPHICS ? lockup_timeout
                        : comma                 ? comma + 1
                        : are_alike             ? lockup_timeout
                                                : "";
    long ms = strtol(given, NULL, 0);
    return ms < 0 ? 0 : ms ? (double)ms / 1000 : amdgpu_default_s(release, queue);
}

double card_watchdog_s(uint32_t vendor, queue_kind queue) {
    if (vendor != VENDOR_AMD)
        return vendor == VENDOR_INTEL ? INTEL_WATCHDOG_S : 0;
    struct utsname machine = {0};
    text parameter = {0};
    tl_error defaults_hold;
    uname(&machine);
    file_read_start("/sys/module/amdgpu/parameters/lockup_timeout", 256, &parameter,
                    &defaults_hold);
    double seconds = amdgpu_watchdog_s(text_string(&parameter), machine.release, queue);
    text_free(&parameter);
    return seconds;
}

/* The Infinity Cache has 256 MiB from the MI300 on, and on Radeons from RDNA 2 on up to 128 MiB.
 * Those with up to 8 GiB of memory have less than the timer assumes of any card. */
void amd_add_last_cache(const char *arch, device_info *info) {
    enum { MI300 = 0x940, RDNA = 0x1000, RDNA_2 = 0x1030 };
    long number = string_starts_with(arch, "gfx") ? strtol(arch + strlen("gfx"), NULL, 16) : 0;
    if (number >= MI300 && number < RDNA)
        info->cache = MAX(info->cache, 256 << 20);
    else if ((!number || number >= RDNA_2) && info->memory > (int64_t)8 << 30)
        info->cache = MAX(info->cache, 128 << 20);
}
