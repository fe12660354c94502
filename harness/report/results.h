/* Looking at lists of results in their JSON form. */
#pragma once

#include "harness/report/report.h"

bool json_result_passed(const json_t *row);
bool json_result_failed(const json_t *row);
bool json_result_skipped(const json_t *row);
bool json_result_is_baseline(const json_t *row);
/* It is not of a version from git, which `run --against` sets beside today's. */
bool json_result_is_current(const json_t *row);
/* It won a search of tune, or ran with a winner's settings. */
bool json_result_is_tuned(const json_t *row);
/* NAN unless it passed and was timed. */
double json_result_time(const json_t *row);
/* Half the width of that time's interval, as a share of it. */
double result_margin(const json_t *row);
size_t results_count(const json_t *rows, bool (*test)(const json_t *row));
/* A new array of those that meet `test`. */
json_t *results_where(const json_t *rows, bool (*test)(const json_t *row));
/* A new array of arrays: the rows that agree on all `keys` (ended by NULL), in order of first
 * appearance. */
json_t *results_group(const json_t *rows, const char *const *keys);
/* The groups that are one case each; those that are one kernel in one place. */
json_t *results_by_case(const json_t *rows);
json_t *results_by_kernel_and_place(const json_t *rows);
/* A new array without the skips: fastest first; then those without a time; then failures. */
json_t *results_ranked(const json_t *rows);
/* The distinct values of `key`, separated by commas. */
const char *results_distinct(arena *pool, const json_t *rows, const char *key);

/* "tiled [tf32]": a kernel's name under its op, with what sets it apart in a ranking. */
const char *result_kernel(arena *pool, const json_t *row);
/* "BM=128 BN=64": its overrides. */
const char *result_settings(arena *pool, const json_t *row);
/* "opencl:0", with a * if it is software. */
const char *result_device(arena *pool, const json_t *row);
/* "opencl:0", or "opencl:0 under oclgrind". Takes a result or a device. */
const char *result_place(arena *pool, const json_t *row);
/* "softmax f32 rows=7,cols=769", with its pattern, name, overrides and input files where they say
 * something. */
const char *result_case(arena *pool, const json_t *row);
const char *result_case_without_files(arena *pool, const json_t *row);
/* Equal for results whose input files have the same contents, wherever they lie. */
const char *result_file_hashes(arena *pool, const json_t *row);
