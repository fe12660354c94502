#include "harness/report/report.h"

/* In the place of a shape: the function and its macros. */
static json_t *describe_build(const json_t *build) {
    const char *name;
    json_t *value;
    text out = {0};
    text_append(&out, json_get_text(build, "entry"));
    json_object_foreach (json_object_get(build, "defines"), name, value)
        text_printf(&out, " %s=%s", name, json_string_value(value));
    value = json_text(text_string(&out));
    text_free(&out);
    return value;
}

json_t *report_builds_as_run(const json_t *builds, const char *command, int exit_code) {
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(builds); i++) {
        const json_t *build = json_array_get(builds, i);
        const char *status = json_get_text(build, "status");
        status = string_equal(status, "compiled")      ? "pass"
                 : string_equal(status, "build_error") ? status
                                                       : "skip";
        json_array_append_new(
            rows, json_pack("{ss ss so ss ss ss ss ss ss ss so sI}", "op", "compile", "dtype",
                            json_get_text(build, "dtype"), "shape", describe_build(build),
                            "pattern", "signed", "kernel", json_get_text(build, "kernel"),
                            "backend", json_get_text(build, "backend"), "device",
                            json_get_text(build, "arch"), "status", status, "reason",
                            json_get_text(build, "reason"), "detail", json_get_text(build, "log"),
                            "reproduce", json_text(command), "position", (json_int_t)i));
    }
    return json_pack("{s{ss so si s[] s[]} so}", "run", "kind", "compile", "command",
                     json_text(command), "exit_code", exit_code, "devices", "notes", "results",
                     rows);
}
