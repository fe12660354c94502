/* Calling commands from code, with no command line. */
#include "base/file.h"
#include "harness/analysis/verdict.h"
#include "harness/commands/check.h"
#include "harness/commands/render.h"
#include "harness/commands/report.h"
#include "harness/commands/run.h"
#include "harness/commands/setup.h"
#include "tests/unit/support/building.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char SOURCE[] =
    "/* tlbench\n"
    "op: add\n"
    "dtype: f32\n"
    "args: a, b, y, n\n"
    "*/\n"
    "#include <tlbench.h>\n"
    "int add(const tlbench_call *call) {\n"
    "    const float *a = call->args[0].pointer, *b = call->args[1].pointer;\n"
    "    float *y = call->args[2].pointer;\n"
    "    for (long i = 0; i < call->args[3].integer; i++)\n"
    "        y[i] = a[i] %c b[i];\n"
    "    return 0;\n"
    "}\n";

static arena pool;
static text heard;
static const char *backend_name = "cpu", *kernel_file;
static named_value size = {"n", "1000"};

static void hear(void *context, const char *line) {
    text_printf(context, "%s\n", line);
}

/* Of a kernel that puts this operator between its inputs. */
static check_request check_of(const char *name, char operation) {
    kernel_file = test_file(name, arena_format(&pool, SOURCE, operation));
    text_clear(&heard);
    return (check_request){
        .common = {.database = arena_format(&pool, "%s.db", kernel_file),
                   .listener = {.warn = hear, .context = &heard}},
        .kernels.files = {.items = &kernel_file, .count = 1},
        .cases = {.params = {.items = &size, .count = 1}, .patterns = OP_PATTERN(SIGNED)},
        .how.where.backends = {.items = &backend_name, .count = 1}};
}

static command_outcome check_in_silence(const check_request *request) {
    const char *printed = test_file("printed", "");
    int saved_out = dup(STDOUT_FILENO), saved_error = dup(STDERR_FILENO);
    int file = open(printed, O_WRONLY | O_APPEND);
    assert_true(saved_out >= 0 && saved_error >= 0 && file >= 0);
    fflush(NULL);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    command_outcome out = command_check(request);
    fflush(NULL);
    dup2(saved_out, STDOUT_FILENO);
    dup2(saved_error, STDERR_FILENO);
    close(saved_out);
    close(saved_error);
    close(file);
    struct stat info;
    assert_int_equal(stat(printed, &info), 0);
    assert_int_equal(info.st_size, 0);
    return out;
}

static void assert_refused(command_outcome out, const char *words) {
    assert_true(out.has_error);
    assert_contains(out.error.message, words);
    assert_int_equal(out.exit_code, EXIT_USAGE);
    assert_int_equal(out.kind, OUTCOME_NOTHING);
    outcome_free(&out);
}

static const char *contents_of(const char *path) {
    text all = {0};
    tl_error err;
    assert_true(file_read(path, 1 << 20, &all, &err));
    return text_finish(&all, &pool);
}

static void a_right_kernel_gives_a_run_that_passes_and_is_stored(void **state) {
    (void)state;
    check_request request = check_of("right.c", '+');
    request.cases.seed = (seed_request){SEED_GIVEN, 0};
    request.how.label = "from code";
    command_outcome out = check_in_silence(&request);
    assert_false(out.has_error);
    assert_int_equal(out.exit_code, EXIT_PASSED);
    assert_int_equal(out.kind, OUTCOME_RUN);
    assert_int_equal(run_verdict(out.run), VERDICT_PASS);
    assert_int_equal(out.run->kind, RUN_KIND_CHECK);
    assert_int_equal(out.run->seed, 0);
    assert_true(out.run->results.count > 0);
    FOR_EACH (row, out.run->results) {
        assert_int_equal(row->status, STATUS_PASS);
        assert_string_equal(row->shape, "n=1000");
    }
    command_outcome stored =
        command_report(&(report_request){.common = request.common, .run = "from code"});
    assert_int_equal(stored.kind, OUTCOME_STORED_RUN);
    assert_string_equal(stored.run->uuid, out.run->uuid);
    outcome_free(&stored);
    outcome_free(&out);
}

static void a_wrong_kernel_is_a_failure_and_no_error(void **state) {
    (void)state;
    check_request request = check_of("wrong.c", '-');
    request.common.output = test_file("wrong.json", "");
    command_outcome out = check_in_silence(&request);
    assert_false(out.has_error);
    assert_int_equal(out.exit_code, EXIT_FAILED);
    assert_int_equal(out.run->results.items[0]->cause.kind, CAUSE_WRONG);
    assert_contains(out.run->results.items[0]->reproduce, kernel_file);
    text report = {0};
    tl_error err;
    outcome_render(&out, FORMAT_JSON, &(report_style){0}, &report);
    assert_true(outcome_save(&out, &report, &err));
    assert_contains(contents_of(request.common.output), "\"status\": \"fail\"");
    text_free(&report);
    outcome_free(&out);
}

static const char *rendered(const command_outcome *outcome, report_format format) {
    text report = {0};
    outcome_render(outcome, format, &(report_style){0}, &report);
    return text_finish(&report, &pool);
}

static void one_format_leaves_no_trace_in_the_next(void **state) {
    (void)state;
    const check_request request = check_of("formats.c", '+');
    command_outcome out = check_in_silence(&request);
    const char *first = rendered(&out, FORMAT_JSON);
    assert_contains(rendered(&out, FORMAT_HTML), "formats.c");
    assert_string_equal(rendered(&out, FORMAT_JSON), first);
    outcome_free(&out);
}

static void a_dry_run_gives_a_preview_and_warns_through_the_listener(void **state) {
    (void)state;
    check_request request = check_of("dry.c", '+');
    request.dry_run = true;
    request.cases.seed.kind = SEED_RANDOM;
    command_outcome out = check_in_silence(&request);
    assert_int_equal(out.kind, OUTCOME_PREVIEW);
    assert_int_equal(out.preview.launch_count, 1);
    assert_int_equal(out.preview.launches[0].c.tensors[0].count, 1000);
    assert_contains(text_string(&heard), "the seed is ");
    assert_false(file_exists(request.common.database));
    outcome_free(&out);
}

static void no_destination_may_destroy_the_kernel(void **state) {
    (void)state;
    const check_request sound = check_of("kept.c", '+');
    const char *before = contents_of(kernel_file);
    check_request request = sound;
    request.common.output = kernel_file;
    assert_refused(check_in_silence(&request), "would overwrite an input");
    request = sound;
    request.common.database = kernel_file;
    assert_refused(check_in_silence(&request), "cannot be the database");
    request = sound;
    request.how.dump = kernel_file;
    assert_refused(check_in_silence(&request), "is not a folder");
    assert_string_equal(contents_of(kernel_file), before);
}

static void values_that_no_flag_could_give_are_refused(void **state) {
    (void)state;
    const check_request like = check_of("values.c", '+');
    const run_request sound = {.common = like.common, .what.op = "add", .how = like.how};
    run_request request = sound;
    request.times.rounds = -1;
    assert_refused(command_run(&request), "--repeat takes");
    request = sound;
    request.how.timeout_s = NAN;
    assert_refused(command_run(&request), "the timeout cannot be");
    request = sound;
    request.shard = (shard_request){.number = 3, .count = 2};
    assert_refused(command_run(&request), "not '3/2'");
    request = sound;
    request.what.cases.dtypes = 1U << 31;
    assert_refused(command_run(&request), "unknown member");
    request = sound;
    request.what.cases.seed = (seed_request){SEED_GIVEN, LARGEST_SEED + 1};
    assert_refused(command_run(&request), "above 2^53");
    assert_false(file_exists(like.common.database));
}

int main(int argc, char **argv) {
    if (!commands_set_up(argc, argv))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_kernel_gives_a_run_that_passes_and_is_stored),
        cmocka_unit_test(a_wrong_kernel_is_a_failure_and_no_error),
        cmocka_unit_test(one_format_leaves_no_trace_in_the_next),
        cmocka_unit_test(a_dry_run_gives_a_preview_and_warns_through_the_listener),
        cmocka_unit_test(no_destination_may_destroy_the_kernel),
        cmocka_unit_test(values_that_no_flag_could_give_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
    text_free(&heard);
    arena_free(&pool);
    return failures;
}
