/* What the preloaded library and the harness agree on. */
#pragma once

/* Names the log, which has one absolute path a line. */
#define READ_LOG_VARIABLE "TLBENCH_EARLIER_LOG"
/* A line that says that the library was loaded. */
#define READ_LOG_MARK "watched"
