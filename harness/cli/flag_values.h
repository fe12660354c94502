/* From the flags' text to the parts that requests share. A flag that is absent leaves a zero, and
 * an error is bad usage. What is made lives as long as the line. */
#pragma once

#include "harness/cli/command_line.h"
#include "harness/commands/run.h"

common_request read_common(const command_line *line);
device_request read_devices(command_line *line);
kernel_request read_kernels(const command_line *line);
bool read_cases(command_line *line, case_request *out, tl_error *err);
bool read_selection(command_line *line, selection_request *out, tl_error *err);
bool read_execution(command_line *line, execution_request *out, tl_error *err);
bool read_timing(const command_line *line, times_request *out, tl_error *err);
bool read_gate(const command_line *line, gate_request *out, tl_error *err);
bool read_shard(const command_line *line, shard_request *out, tl_error *err);
bool read_seconds(const command_line *line, flag id, double *out, tl_error *err);
