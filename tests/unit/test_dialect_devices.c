/* What docs/dialect.md promises, on the first device of every backend that is present. */
#include "backends/backend.h"
#include "base/pcg.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 1 << 16, UNTOUCHED = 0x5a5a5a5a };

typedef union {
    float f32[COUNT];
    uint32_t u32[COUNT];
    uint16_t u16[2 * COUNT];
    uint8_t u8[4 * COUNT];
} array;

static device *dev;
static array x, y; /* every kernel's two buffers */
static pcg generator;

static void run_kernel(const char *code, dtype type, uint32_t groups, uint32_t across,
                       uint32_t down) {
    kernel_source source = {LANGUAGE_PORTABLE, "test.tl",     code,
                            strlen(code),      .dtype = type, .local = {across, down, 1}};
    function_info info;
    text log = {0};
    tl_error err;
    buffer_range input = {dev->api->allocate(dev, sizeof(x), &err), 0, sizeof(x)};
    buffer_range output = {dev->api->allocate(dev, sizeof(y), &err), 0, sizeof(y)};
    launch_arg args[] = {{ARG_BUFFER, .range = input}, {ARG_BUFFER, .range = output}};
    device_function *function = device_build(dev, &source, &info, &log, &err);
    command commands[] = {
        {COMMAND_FILL, .fill = {output, UNTOUCHED}},
        {COMMAND_LAUNCH, .launch = {function, {groups, 1, 1}, {across, down, 1}, 0, args, 2}}};
    batch_result result;
    bool ok = input.buffer && output.buffer && function && dev->api->write(dev, input, &x, &err) &&
              dev->api->run(dev, &(batch){commands, .count = 2}, &result, &err) &&
              dev->api->read(dev, output, &y, &err);
    dev->api->unload(dev, function);
    dev->api->release(dev, input.buffer);
    dev->api->release(dev, output.buffer);
    if (!function && err.kind == ERROR_UNSUPPORTED && dev->info.has_matrix_units)
        skip(); /* an old GLSL compiler lacks cooperative matrices */
    if (!ok)
        fail_msg("%s\n%s", err.message, text_string(&log));
    text_free(&log);
}

/* Runs `body` once for each i under COUNT. */
static void run_each(const char *x_type, const char *y_type, dtype type, const char *body) {
    arena pool = {0};
    run_kernel(arena_format(&pool,
                            "kernel void f(in %s x[], out %s y[]) { int i = global_id(0); %s }",
                            x_type, y_type, body),
               type, COUNT / 64, 64, 1);
    arena_free(&pool);
}

static double uniform(double low, double high) {
    return low + (high - low) * (double)(pcg_next(&generator) >> 11) * 0x1p-53;
}

static void assert_same(int index, double actual, double expected) {
    if (isnan(expected) ? !isnan(actual)
                        : actual != expected || !signbit(actual) != !signbit(expected))
        fail_msg("element %d is %a, not %a", index, actual, expected);
}

/* The first half of the elements go one by one, and the second in vectors. */
static const char COPY[] = "if (i < 32768) store(y, i, load(x, i));"
                           "else if (i % 4 == 0) store4(y, i, load4(x, i));";
static const dtype HALVES[] = {DTYPE_F16, DTYPE_BF16};

static void loads_every_half_exactly(void **state) {
    (void)state;
    for (int i = 0; i < COUNT; i++)
        x.u16[i] = (uint16_t)(i * 40503);
    for (size_t t = 0; t < COUNT_OF(HALVES); t++) {
        run_each("T", "float", HALVES[t], COPY);
        for (int i = 0; i < COUNT; i++)
            assert_same(i, y.f32[i], dtype_get(HALVES[t], &x, i));
    }
}

static void stores_halves_to_nearest_even(void **state) {
    (void)state;
    static const float EDGES[] = {0.0F,     -0.0F,    INFINITY,    -INFINITY,    NAN,    65519.9F,
                                  65520.0F, 0x1p-25F, 0x1.01p-25F, 0x1.ffep-15F, 3.4e38F};
    for (int i = 0; i < COUNT; i++) {
        x.f32[i] = (float)(exp2(uniform(-27, 17)) * (i & 1 ? -1 : 1));
        x.u32[i] &= ~0U << pcg_below(&generator, 17); /* many ties */
    }
    for (int first = 0; first < COUNT; first += COUNT / 2) {
        memcpy(&x.f32[first + 1], EDGES, sizeof(EDGES));
        x.u32[first] = 0x7f800001; /* a NaN that truncates to infinity */
    }
    for (size_t t = 0; t < COUNT_OF(HALVES); t++) {
        run_each("float", "T", HALVES[t], COPY);
        for (int i = 0; i < COUNT; i++)
            assert_same(i, dtype_get(HALVES[t], &y, i), dtype_round(HALVES[t], x.f32[i]));
    }
    run_each("float", "float", DTYPE_F32, "store(y, i, f16_from_bits(f16_bits(load(x, i))));");
    for (int i = 0; i < COUNT; i++)
        assert_same(i, y.f32[i], dtype_round(DTYPE_F16, x.f32[i]));
}

/* Multiplying by 1 + 2^-4 makes values that must be rounded, ties among them. */
static void pieces_hold_eight_halves(void **state) {
    (void)state;
    for (int i = 0; i < COUNT; i++)
        x.u16[i] = (uint16_t)(i * 40503);
    for (size_t t = 0; t < COUNT_OF(HALVES); t++) {
        run_each("T", "T", HALVES[t],
                 "if (i % 8 != 0) return;"
                 "piece p = piece_or_zeros(i != 64, load_piece(x, i));"
                 "store_piece(y, i, pack_piece(unpack_high(p) * 1.0625, unpack_low(p) * 1.0625));");
        for (int i = 0; i < COUNT; i++) {
            double given = i / 8 == 8 ? 0 : dtype_get(HALVES[t], &x, i ^ 4);
            if (fpclassify((float)given) != FP_SUBNORMAL)
                assert_same(i, dtype_get(HALVES[t], &y, i), dtype_round(HALVES[t], given * 1.0625));
        }
    }
}

static void narrow_stores_spare_their_neighbours(void **state) {
    (void)state;
    for (int i = 0; i < COUNT; i++)
        x.u32[i] = (uint32_t)pcg_next(&generator);
    run_each("i8", "u8", DTYPE_F32,
             "if (i % 3 != 0) store(y, i, load(x, i) >> 1);"
             "if (i % 6 == 0) store_u16(y, 65536 + i, load_u16(x, i));"
             "if (i % 8 == 0) store_u32(y, 131072 + i, load_u32(x, i));");
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(y.u8[i], i % 3 ? x.u8[i] >> 1 | (x.u8[i] & 128) : UNTOUCHED & 255);
        assert_int_equal(y.u8[COUNT + i], i % 6 < 2 ? x.u8[i] : UNTOUCHED & 255);
        assert_int_equal(y.u8[2 * COUNT + i], i % 8 < 4 ? x.u8[i] : UNTOUCHED & 255);
    }
    run_each("float", "f16", DTYPE_F32, "if (i % 3 != 0) store(y, i, 1.0);");
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(y.u16[i], i % 3 ? 0x3c00 : UNTOUCHED & 0xffff);
}

static double rope_frequency(double exponent) {
    return pow(500000, exponent);
}

static void maths_is_accurate(void **state) {
    (void)state;
    static const struct {
        const char *call;
        double (*exact)(double);
        double low, high; /* of the argument, or with `octaves` of its logarithm */
        bool octaves;
        double ulps, floor; /* the error is relative to the result, or to `floor` if that is more */
    } FUNCTIONS[] = {
        {"exp(v)", exp, -87, 88, false, 4, 0},
        {"exp2(v)", exp2, -125, 127, false, 4, 0},
        {"log(v)", log, -100, 100, true, 5, 0},
        {"log2(v)", log2, -1, 1, true, 5, 0},
        {"sin(v)", sin, -20, 100, true, 4, 1e-3},
        {"cos(v)", cos, -2e5, 2e5, false, 4, 1e-3},
        {"sin(v)", sin, -7, 7, false, 4, 1e-3},
        {"tanh(v)", tanh, -12, 12, false, 5, 0},
        {"tanh(v)", tanh, -30, 30, true, 5, 0},
        {"round(v)", round, -3, 25, true, 0, 0},
        {"pow(500000.0, v)", rope_frequency, -1, 1, false, 5, 0},
    };
    arena pool = {0};
    text body = {0};
    const int kinds = COUNT_OF(FUNCTIONS);
    text_append(&body, "float v = load(x, i);");
    for (int f = 0; f < kinds; f++)
        text_printf(&body, "if (i %% %d == %d) store(y, i, %s);", kinds, f, FUNCTIONS[f].call);
    for (int i = 0; i < COUNT; i++) {
        double drawn = uniform(FUNCTIONS[i % kinds].low, FUNCTIONS[i % kinds].high);
        const double specials[] = {NAN, INFINITY, -INFINITY, 0};
        x.f32[i] = (float)(i < 4 * kinds                  ? specials[i / kinds]
                           : FUNCTIONS[i % kinds].octaves ? exp2(drawn)
                                                          : drawn);
    }
    run_each("float", "float", DTYPE_F32, text_finish(&body, &pool));
    arena_free(&pool);
    for (int i = 0; i < COUNT; i++) {
        int f = i % kinds;
        double exact = FUNCTIONS[f].exact(x.f32[i]);
        double limit = FUNCTIONS[f].ulps * 0x1p-23 * fmax(fabs(exact), FUNCTIONS[f].floor);
        if (!isfinite(exact))
            assert_same(i, y.f32[i], exact);
        else if (!(fabs(y.f32[i] - exact) <= limit))
            fail_msg("%s at %.9g is %.9g, not %.9g", FUNCTIONS[f].call, x.f32[i], y.f32[i], exact);
    }
}

static void exact_division_rounds_correctly(void **state) {
    (void)state;
    for (int i = 0; i < COUNT; i++) {
        x.f32[i] = (float)(exp2(uniform(-60, 60)) * (i % 3 ? 1 : -1));
        x.u32[i] &= ~0U << pcg_below(&generator, 24);
    }
    run_each("float", "float", DTYPE_F32, "store(y, i, exact_div(load(x, i), load(x, i ^ 1)));");
    for (int i = 0; i < COUNT; i++)
        assert_same(i, y.f32[i], x.f32[i] / x.f32[i ^ 1]);
}

static void reduces_groups_of_any_shape(void **state) {
    (void)state;
    static const uint32_t SHAPES[][2] = {{1, 1}, {7, 1}, {100, 1}, {256, 1}, {5, 3}, {64, 2}};
    const char *code =
        "kernel void f(in float x[], out float y[]) {\n"
        "    int i = (group_id(0) * local_size(1) + local_id(1)) * local_size(0) + local_id(0);\n"
        "    store(y, 3 * i, group_sum(load(x, i)));\n"
        "    store(y, 3 * i + 1, group_max(load(x, i)));\n"
        "    store(y, 3 * i + 2, group_min(load(x, i)));\n"
        "}\n";
    for (int i = 0; i < COUNT; i++)
        x.f32[i] = -1.0F - (float)pcg_below(&generator, 1000);
    for (size_t s = 0; s < COUNT_OF(SHAPES); s++) {
        run_kernel(code, DTYPE_F32, 2, SHAPES[s][0], SHAPES[s][1]);
        int size = (int)(SHAPES[s][0] * SHAPES[s][1]);
        for (int i = 0; i < 2 * size; i++) {
            double sum = 0, most = -INFINITY, least = INFINITY;
            for (int j = i / size * size; j < (i / size + 1) * size; j++) {
                sum += x.f32[j];
                most = fmax(most, x.f32[j]);
                least = fmin(least, x.f32[j]);
            }
            assert_same(i, y.f32[3 * i], sum);
            assert_same(i, y.f32[3 * i + 1], most);
            assert_same(i, y.f32[3 * i + 2], least);
        }
    }
}

static void reduces_teams_of_any_size(void **state) {
    (void)state;
    static const int SIZES[] = {1, 4, 32, 64, 128};
    const char *code = "#define BOTH(size, at) store(y, 10 * i + at, team_sum(load(x, i), size));"
                       "    store(y, 10 * i + at + 1, team_max(load(x, i), size));\n"
                       "kernel void f(in float x[], out float y[]) {\n"
                       "    int i = global_id(0);\n"
                       "    BOTH(1, 0) BOTH(4, 2) BOTH(32, 4) BOTH(64, 6) BOTH(128, 8)\n"
                       "}\n";
    for (int i = 0; i < COUNT; i++)
        x.f32[i] = -1.0F - (float)pcg_below(&generator, 1000);
    run_kernel(code, DTYPE_F32, 2, 128, 1);
    for (int i = 0; i < 256 * 5; i++) {
        int size = SIZES[i % 5], first = i / 5 / size * size;
        double sum = 0, most = -INFINITY;
        for (int j = first; j < first + size; j++) {
            sum += x.f32[j];
            most = fmax(most, x.f32[j]);
        }
        assert_same(i, y.f32[2 * i], sum);
        assert_same(i, y.f32[2 * i + 1], most);
    }
}

/* x holds the matrices a and b of 16 x 32 small integers, whose products every type holds exactly.
 * `body` leaves a tile in `t`. y gets it by elements, then by vectors, and then its rows' sums and
 * maxima. Two teams do the same. */
static void run_tiles(dtype type, const char *body) {
    for (int i = 0; i < 2 * 16 * 32; i++)
        dtype_store(type, &x, i, 1, &(double){(double)pcg_below(&generator, 7) - 3});
    arena pool = {0};
    const char *code = arena_format(
        &pool,
        "kernel void f(in T x[], out float y[]) {\n"
        "    shared piece both[128];\n"
        "    for (int i = local_id(0); i < 128; i += 64) both[i] = load_piece(x, 8 * i);\n"
        "    barrier();\n"
        "    left_tile a, later_a; right_tile b, later_b; sum_tile t = zero_tile();\n"
        "    %s\n"
        "    unroll for (int r = 0; r < TILE_ROWS; r++) {\n"
        "        int at = local_id(0) / TILE_TEAM * 1024 + 16 * tile_row(r);\n"
        "        float sum = 0.0, most = -INFINITY;\n"
        "        unroll for (int c = 0; c < TILE_COLS; c++) {\n"
        "            store(y, at + tile_col(c), tile_at(t, r, c));\n"
        "            sum += tile_at(t, r, c);\n"
        "            most = max(most, tile_at(t, r, c));\n"
        "        }\n"
        "        store4(y, at + 256 + tile_vector_col(), tile_vector(t, r));\n"
        "        store(y, at + 512 + tile_col(0), tile_row_sum(sum));\n"
        "        store(y, at + 768 + tile_col(0), tile_row_max(most));\n"
        "    }\n"
        "}\n",
        body);
    run_kernel(code, type, 1, 64, 1);
    arena_free(&pool);
}

static void assert_tile(double expected[16][16]) {
    for (int at = 0; at < 2048; at += at % 1024 == 240 ? 784 : 16) {
        const double *row = expected[at % 1024 / 16];
        double sum = 0, most = -INFINITY;
        for (int col = 0; col < 16; col++) {
            assert_same(at + col, y.f32[at + col], row[col]);
            assert_same(at + 256 + col, y.f32[at + 256 + col], row[col]);
            sum += row[col];
            most = fmax(most, row[col]);
        }
        assert_same(at + 512, y.f32[at + 512], sum);
        assert_same(at + 768, y.f32[at + 768], most);
    }
}

static double element_of(dtype type, int matrix, int line, int term, bool along_terms) {
    return dtype_get(type, &x, 512 * matrix + (along_terms ? 32 * line + term : 32 * term + line));
}

static void tiles_multiply(void **state) {
    (void)state;
    static const struct {
        const char *body;
        bool along_terms;
        int lines, terms; /* later lines repeat the last */
    } WAYS[] = {
        {"load_left(a, both, 0, 4, true); load_right(b, both, 64, 4, true);"
         "t = multiply_add(a, b, t);",
         true, 16, 16},
        {"load_left(a, both, 0, 4, false); load_right(b, both, 64, 4, false);"
         "t = multiply_add(a, b, t);",
         false, 16, 16},
        {"stream_left(a, later_a, x, 0, 32, 11); stream_right(b, later_b, x, 512, 32, 11);"
         "t = multiply_add(later_a, later_b, multiply_add(a, b, t));",
         true, 11, 32},
    };
    for (size_t n = 0; n < COUNT_OF(HALVES) * COUNT_OF(WAYS); n++) {
        dtype type = HALVES[n % 2];
        int last = WAYS[n / 2].lines - 1;
        bool along = WAYS[n / 2].along_terms;
        double product[16][16] = {0};
        run_tiles(type, WAYS[n / 2].body);
        for (int i = 0; i < 256; i++)
            for (int term = 0; term < WAYS[n / 2].terms; term++)
                product[i / 16][i % 16] += element_of(type, 0, MIN(i / 16, last), term, along) *
                                           element_of(type, 1, MIN(i % 16, last), term, along);
        assert_tile(product);
    }
}

static void sums_become_a_left_tile(void **state) {
    (void)state;
    for (size_t t = 0; t < COUNT_OF(HALVES); t++) {
        double product[16][16] = {0};
        run_tiles(HALVES[t], "unroll for (int i = 0; i < TILE_ROWS * TILE_COLS; i++) {"
                             "    int r = i / TILE_COLS, c = i % TILE_COLS;"
                             "    tile_at(t, r, c) = float(3 * tile_row(r) + 257 * tile_col(c));"
                             "}"
                             "a = left_of(t); load_right(b, both, 64, 4, true);"
                             "t = multiply_add(a, b, zero_tile());");
        for (int row = 0; row < 16; row++)
            for (int i = 0; i < 256; i++)
                product[row][i / 16] += dtype_round(HALVES[t], 3 * row + 257 * (i % 16)) *
                                        element_of(HALVES[t], 1, i / 16, i % 16, true);
        assert_tile(product);
    }
}

static void takes_names_that_a_target_reserves(void **state) {
    (void)state;
    const char *code = "const int N = 4;\n"
                       "const float gamma[2] = {0.5, 2.0};\n"
                       "struct class { float half; int input; };\n"
                       "float mix(class this) { return this.half * float(this.input); }\n"
                       "kernel void dot(in float filter[], inout float out[]) {\n"
                       "    int local = local_id(0), active = abs(local - 3);\n"
                       "#define WIDTH (2 * N)\n"
                       "    shared float4 sample[WIDTH];\n"
                       "    class new;\n"
                       "    new.half = gamma[local & 1];\n"
                       "    new.input = active;\n"
                       "    sample[local] = float4(mix(new), load(filter, 0), 0, 0) * 2.0;\n"
                       "    store(out, local, 0.0);\n"
                       "    barrier();\n"
                       "    float4 vec4 = sample[(local + 1) % WIDTH];\n"
                       "    unroll for (int i = 0; i < 2; i++)\n"
                       "        atomic_add(out, i == 0 ? 0 : local, i == 0 ? vec4.y : vec4.x);\n"
                       "}\n";
    x.f32[0] = 10;
    run_kernel(code, DTYPE_F32, 1, 8, 1);
    static const float EXPECTED[] = {168, 1, 0, 1, 8, 3, 16, 3};
    for (int i = 0; i < 8; i++)
        assert_same(i, y.f32[i], EXPECTED[i]);
}

static void a_default_in_the_body_yields_to_an_outer_macro(void **state) {
    (void)state;
    const char *code = "#define GIVEN 3\n"
                       "kernel void k(in float x[], out float y[]) {\n"
                       "#ifndef GIVEN\n#define GIVEN 5\n#endif\n"
                       "#ifndef LEFT\n#define LEFT 7\n#endif\n"
                       "    store(y, 0, load(x, 0) + float(10 * GIVEN + LEFT));\n"
                       "}\n";
    x.f32[0] = 100;
    run_kernel(code, DTYPE_F32, 1, 1, 1);
    assert_same(0, y.f32[0], 137);
}

static void subgroups_exchange_values(void **state) {
    (void)state;
    run_each("float", "int", DTYPE_F32,
             "\n#ifdef TLBENCH_SUBGROUPS\n"
             "int lane = subgroup_lane(), size = subgroup_size();"
             "int sum = int(subgroup_sum(float(lane))), most = int(subgroup_max(float(lane)));"
             "int next = subgroup_shuffle(lane, (lane + 1) % size);"
             "int other = subgroup_shuffle_xor(lane, 1);"
             "bool right = 2 * sum == size * (size - 1) && most == size - 1 && other == (lane ^ 1)"
             "  && next == (lane + 1) % size && subgroup_count() * size == 64"
             "  && subgroup_id() < subgroup_count();"
             "store(y, i, right ? 1 : 2);"
             "\n#else\nstore(y, i, 0);\n#endif\n");
    bool offered = dev->info.dialect_target == LANGUAGE_OPENCL
                       ? dev->info.takes_ptx
                       : dev->info.has_subgroup_ops && dev->info.subgroup_size <= 64;
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(y.u32[i], offered);
}

static int test_device(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_every_half_exactly),
        cmocka_unit_test(stores_halves_to_nearest_even),
        cmocka_unit_test(pieces_hold_eight_halves),
        cmocka_unit_test(narrow_stores_spare_their_neighbours),
        cmocka_unit_test(maths_is_accurate),
        cmocka_unit_test(exact_division_rounds_correctly),
        cmocka_unit_test(reduces_groups_of_any_shape),
        cmocka_unit_test(reduces_teams_of_any_size),
        cmocka_unit_test(tiles_multiply),
        cmocka_unit_test(sums_become_a_left_tile),
        cmocka_unit_test(takes_names_that_a_target_reserves),
        cmocka_unit_test(subgroups_exchange_values),
        cmocka_unit_test(a_default_in_the_body_yields_to_an_outer_macro),
    };
    print_message("%s: %s\n", dev->api->name, dev->info.name);
    generator = pcg_seed(1, 1);
    return cmocka_run_group_tests_name(dev->api->name, tests, NULL, NULL);
}

/* An argument names the only backend to test. */
int main(int argc, char **argv) {
    static device_info devices[MAX_DEVICES];
    int failed = 0, tested = 0;
    for (const backend *const *api = BACKENDS; *api; api++) {
        open_options options = {0};
        size_t count = 0;
        tl_error err;
        if ((argc > 1 && !string_equal(argv[1], (*api)->name)) ||
            !((*api)->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE)) ||
            !(*api)->enumerate(&options, devices, &count, &err))
            continue;
        if (!(dev = (*api)->open(0, &options, &err))) {
            print_error("%s: %s\n", (*api)->name, err.message);
            return 1;
        }
        failed += test_device();
        tested++;
        (*api)->close(dev);
    }
    if (!tested)
        print_error("no device runs portable kernels; install PoCL or lavapipe\n");
    return failed || !tested;
}
