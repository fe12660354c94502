#pragma once

#define TLBENCH_VERSION "0.1.0"
