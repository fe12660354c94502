/* Nsight Compute, which prints a row of CSV for each launch and metric. */
#include "backends/cuda/cuda.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SECTORS "l1tex__t_sectors_pipe_lsu_mem_global_op_"
#define MEASURE(name) offsetof(profiled_launch, name)

/* A measure is the sum of its metrics, each times its factor. */
static const struct {
    const char *name;
    size_t measure;
    double factor;
} METRICS[] = {
    {"gpu__time_duration.sum", MEASURE(ns), 1},
    {"smsp__inst_executed.sum", MEASURE(instructions), 1},
    {SECTORS "ld.sum", MEASURE(global_sectors), 1},
    {SECTORS "st.sum", MEASURE(global_sectors), 1},
    {SECTORS "atom.sum", MEASURE(global_sectors), 1},
    {SECTORS "red.sum", MEASURE(global_sectors), 1},
    {"memory_l1_wavefronts_shared", MEASURE(shared_wavefronts), 1},
    {"memory_l1_wavefronts_shared", MEASURE(bank_conflicts), 1},
    {"memory_l1_wavefronts_shared_ideal", MEASURE(bank_conflicts), -1},
    {"dram__bytes.sum", MEASURE(memory_bytes), 1},
    {"launch__registers_per_thread", MEASURE(registers), 1},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", MEASURE(occupancy), 0.01},
};

static bool find_ncu(arena *pool, sanitizer_tool *tool, tl_error *err) {
    static const char *const OPTIONS[] = {"--clock-control",
                                          "none",
                                          "--target-processes",
                                          "application-only",
                                          "--print-units",
                                          "base",
                                          "--csv",
                                          "--metrics"};
    const char *program = cuda_find_program(pool, "ncu");
    if (!program)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "ncu, which is NVIDIA's Nsight Compute, is not installed");
    text names = {0};
    for (size_t i = 0; i < COUNT_OF(METRICS); i++) {
        if (i && string_equal(METRICS[i].name, METRICS[i - 1].name))
            continue;
        text_separate(&names, ",");
        text_append(&names, METRICS[i].name);
    }
    *tool = (sanitizer_tool){.name = "ncu"};
    ARENA_PUSH(pool, &tool->wrapper, program);
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        ARENA_PUSH(pool, &tool->wrapper, OPTIONS[i]);
    const char *metrics = text_finish(&names, pool);
    ARENA_PUSH(pool, &tool->wrapper, metrics);
    return true;
}

/* Each of its cells is quoted, and none holds a quote. */
static string_list split_row(arena *pool, const char *line) {
    string_list cells = {0};
    while (*line == '"') {
        size_t length = strcspn(++line, "\"\n");
        ARENA_PUSH(pool, &cells, arena_copy(pool, line, length));
        line += length + (line[length] == '"');
        line += *line == ',';
    }
    return cells;
}

static const char *cell_of(const string_list *heading, const string_list *row, const char *column) {
    int at = string_list_find(heading, column);
    return at >= 0 && (size_t)at < row->count ? row->items[at] : "";
}

/* It may have commas between thousands. */
static double number_of(const char *cell) {
    char digits[64] = "", *end = digits;
    for (; *cell && end < digits + sizeof(digits) - 1; cell++)
        if (*cell != ',')
            *end++ = *cell;
    double value = strtod(digits, &end);
    return end == digits ? NAN : value;
}

static void add_metric(profiled_launch *launched, const char *name, double value) {
    for (size_t i = 0; i < COUNT_OF(METRICS) && !isnan(value); i++) {
        double *sum = (double *)((char *)launched + METRICS[i].measure);
        if (string_equal(METRICS[i].name, name))
            *sum = (isnan(*sum) ? 0 : *sum) + METRICS[i].factor * value;
    }
}

static bool read_rows(arena *pool, const char *output, profiled_launches *out, tl_error *err) {
    static const profiled_launch UNMEASURED = {
#define X(name) .name = NAN,
        EACH_MEASURE(X)
#undef X
    };
    string_list heading = {0};
    const char *id = NULL, *complaint = strstr(output, "==ERROR== ");
    for (const char *line = output; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        string_list row = split_row(pool, line);
        if (string_list_find(&row, "Metric Name") >= 0)
            heading = row;
        if (row.items == heading.items || !*cell_of(&heading, &row, "Metric Name"))
            continue;
        if (!id || !string_equal(id, cell_of(&heading, &row, "ID")))
            ARENA_PUSH(pool, out, UNMEASURED);
        id = cell_of(&heading, &row, "ID");
        profiled_launch *latest = &out->items[out->count - 1];
        latest->entry = cell_of(&heading, &row, "Kernel Name");
        add_metric(latest, cell_of(&heading, &row, "Metric Name"),
                   number_of(cell_of(&heading, &row, "Metric Value")));
    }
    if (!complaint)
        return out->count || error_set_kind(err, ERROR_UNAVAILABLE, "ncu has seen no launch");
    complaint += strlen("==ERROR== ");
    return error_set_kind(err, ERROR_UNAVAILABLE, "ncu says: %.*s", (int)strcspn(complaint, "\n"),
                          complaint);
}

const backend_profiler cuda_profiler = {find_ncu, read_rows};
