#include "base/file_system.h"

#include "base/memory.h"

#include <stdint.h>
#include <sys/vfs.h>

const char *file_system_shared(const char *path) {
    /* The numbers of statfs(2). FUSE stands for sshfs, GlusterFS, virtiofs and object stores. */
    static const struct {
        uint32_t magic;
        const char *name;
    } SHARED[] = {
        {0x6969, "NFS"},        {0x517B, "SMB"},
        {0xFF534D42, "SMB"},    {0xFE534D42, "SMB"},
        {0x0BD00BD0, "Lustre"}, {0x47504653, "GPFS"},
        {0x19830326, "BeeGFS"}, {0x00C36400, "Ceph"},
        {0xAAD7AAEA, "PanFS"},  {0x5346414F, "AFS"},
        {0x6B414653, "AFS"},    {0x01021997, "9P"},
        {0x01161970, "GFS2"},   {0x7461636F, "OCFS2"},
        {0x18031977, "WekaFS"}, {0x786F4256, "VirtualBox"},
        {0x65735546, "FUSE"},
    };
    struct statfs disk;
    if (statfs(path, &disk) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        if ((uint32_t)disk.f_type == SHARED[i].magic)
            return SHARED[i].name;
    return NULL;
}
