/* What the attention kernels share, about rows of `dim` channels. */
#pragma once

#define LOG2_E 1.44269504f

/* Four elements of a row. Where there are none, it may read others rather than take a branch. */
#if ALIGNED
#define READ(b, start, d) load4(b, (start) + min(d, dim - 4))
#else
#define READ(b, start, d) LOAD_SOME(b, (start) + (d), dim - (d), 0.0f)
#endif
