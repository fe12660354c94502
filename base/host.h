/* Facts about the machine and the folder that a run starts in. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* A name for this process that no other on any machine has or will have; "" if there is no /proc.
 */
const char *host_process(arena *pool);
/* Whether the process of such a name is running on this machine. */
bool host_process_lives(const char *name);
/* Bytes that can still be used without swapping, within the process's cgroup and ulimits too. */
size_t host_available_memory(void);
/* How far the address space of this process or a child has stayed below `ulimit -v` and `-d`.
 * SIZE_MAX if neither is set. */
size_t host_room_under_ulimits(long process);
/* How many processes the system has killed for lack of memory since it started. */
size_t host_memory_kills(void);
/* Whether code for AVX2, FMA and F16C may run. TLBENCH_CPU_LEVEL=base lets tests reach what older
 * processors get. */
bool host_uses_avx2(void);
const char *host_name(arena *pool);
/* The commit of the current folder, with "-dirty" if tracked files differ; NULL outside git. */
const char *host_git_commit(arena *pool);
