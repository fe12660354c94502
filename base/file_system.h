#pragma once

/* The kind of file system that holds `path`, such as "NFS", if other machines may have it mounted
 * too; else NULL. */
const char *file_system_shared(const char *path);
