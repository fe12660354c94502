/* GLSL's own functions are too loose for a kernel that is checked: their error grows with the
 * argument or is only absolute, and compilers assume that there is no NaN. */
bool tl_isnan(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }
bool tl_isinf(float x) { return (floatBitsToUint(x) & 0x7fffffffu) == 0x7f800000u; }
#if TL_USES_F64
bool tl_isnan(double x) { return isnan(x); }
bool tl_isinf(double x) { return isinf(x); }
double tl_fmin(double a, double b) { return isnan(a) ? b : isnan(b) ? a : min(a, b); }
#endif
float tl_fmin(float a, float b) { return tl_isnan(a) ? b : tl_isnan(b) ? a : min(a, b); }

/* x * 2^n for |n| <= 250. ldexp is undefined where the result overflows. */
float tl_scale(float x, int n) {
    int first = n >> 1;
    precise float scaled =
        x * intBitsToFloat((first + 127) << 23) * intBitsToFloat((n - first + 127) << 23);
    return scaled;
}

float tl_exp(float x) {
    float bounded = clamp(x, -110.0, 90.0), n = roundEven(bounded * 1.44269504);
    precise float rest = (bounded - n * 0.693359375) + n * 2.12194440e-4;
    return tl_isnan(x) ? x : tl_scale(exp2(rest * 1.44269504), int(n));
}

float tl_tanh(float x) {
    float z = x * x;
    float series = (((-5.70498873e-3 * z + 2.06390888e-2) * z - 5.37397156e-2) * z +
                    1.33314422e-1) * z - 3.33332819e-1;
    float far = 1.0 - 2.0 / (tl_exp(2.0 * min(abs(x), 20.0)) + 1.0);
    return tl_isnan(x) ? x : z < 0.390625 ? x + x * z * series : x < 0.0 ? -far : far;
}

float tl_round(float x) {
    float whole = trunc(x);
    precise float rest = x - whole;
    return abs(rest) >= 0.5 ? whole + sign(x) : whole;
}

#if TL_USES_LOGARITHMS
/* log2 of a positive normal number, as a whole part and a rest within 1/2. */
vec2 tl_split_log2(float x) {
    int whole = (floatBitsToInt(x) - 0x3f3504f3) >> 23;
    float m = intBitsToFloat(floatBitsToInt(x) - (whole << 23));
    float s = (m - 1.0) / (m + 1.0), z = s * s;
    float series = (((0.320598898 * z + 0.412198583) * z + 0.577078016) * z + 0.961796694) * z;
    return vec2(float(whole), s * 2.88539008 + s * series);
}

float tl_log2(float x) {
    vec2 parts = tl_split_log2(x);
    if (tl_isnan(x) || x < 0.0)
        return uintBitsToFloat(0x7fc00000u);
    return x < 1.175494351e-38 ? uintBitsToFloat(0xff800000u) : tl_isinf(x) ? x : parts.x + parts.y;
}

float tl_pow(float x, float y) {
    if (y == 0.0 || x == 1.0)
        return 1.0;
    if (tl_isnan(x) || tl_isnan(y) || (x < 0.0 && y != trunc(y)))
        return uintBitsToFloat(0x7fc00000u);
    float polarity = x < 0.0 && fract(0.5 * y) == 0.5 ? -1.0 : 1.0;
    float estimate = y * tl_log2(abs(x));
    if (abs(estimate) > 200.0)
        return estimate < 0.0 ? 0.0 : polarity * uintBitsToFloat(0x7f800000u);
    /* The upper half of y times the whole part is exact. */
    vec2 parts = tl_split_log2(abs(x));
    float upper = uintBitsToFloat(floatBitsToUint(y) & 0xfffff000u), n = roundEven(estimate);
    precise float rest = (upper * parts.x - n) + ((y - upper) * parts.x + y * parts.y);
    return polarity * tl_scale(exp2(rest), int(n));
}
#define log2(x) tl_log2(x)
#define log(x) (tl_log2(x) * 0.693147181)
#define pow(x, y) tl_pow(x, y)
#endif

#if TL_USES_ANGLES
/* sin(|x| + quarters * pi / 2). The angle becomes a 64-bit fraction of a turn, by multiplying its
 * significand with the bits of 1 / (2 pi) that matter at its exponent. */
float tl_sine(float x, uint quarters) {
    const uint INVERSE_TURN[7] = uint[](
        0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    uint bits = floatBitsToUint(x) & 0x7fffffffu;
    float r = abs(x);
    if (bits > 0x3f490fdbu) {
        uint first = (bits >> 23) - 118u, word = first >> 5, shift = first & 31u;
        uvec3 window = uvec3(INVERSE_TURN[word], INVERSE_TURN[word + 1u], INVERSE_TURN[word + 2u]);
        uvec2 factor = (window.xy << shift) | ((window.yz >> 1) >> (31u - shift));
        uint significand = (bits & 0x7fffffu) | 0x800000u, high, low;
#ifdef TL_WEBGPU /* which has no wide products */
        uvec2 a = uvec2(significand & 0xffffu, significand >> 16);
        uvec2 b = uvec2(factor.y & 0xffffu, factor.y >> 16);
        uint middle = a.x * b.y + (a.x * b.x >> 16);
        high = a.y * b.y + (middle >> 16) + (((middle & 0xffffu) + a.y * b.x) >> 16);
        low = significand * factor.y;
#else
        umulExtended(significand, factor.y, high, low);
#endif
        high += significand * factor.x;
        uint nearest = (high + 0x20000000u) >> 30;
        quarters += nearest;
        r = (float(int(high - (nearest << 30))) + float(low) * 2.32830644e-10) * 1.46291808e-9;
    }
    float z = r * r;
    float sine = r + r * z * ((-1.95152959e-4 * z + 8.33216087e-3) * z - 1.66666546e-1);
    float cosine = 1.0 + z * (((2.44331571e-5 * z - 1.38873163e-3) * z + 4.16666457e-2) * z - 0.5);
    float value = (quarters & 1u) == 0u ? sine : cosine;
    if (bits >= 0x7f800000u)
        return uintBitsToFloat(0x7fc00000u);
    return (quarters & 2u) == 0u ? value : -value;
}
float tl_sin(float x) { return tl_sine(x, x < 0.0 ? 2u : 0u); }
#define sin(x) tl_sin(x)
#define cos(x) tl_sine(x, 1u)
#endif

#define isnan(x) tl_isnan(x)
#define isinf(x) tl_isinf(x)
#define exp(x) tl_exp(x)
#define tanh(x) tl_tanh(x)
#define round(x) tl_round(x)
#define rint(x) roundEven(x)
#define rsqrt(x) inversesqrt(x)
#define fabs(x) abs(x)
#define fmin(a, b) tl_fmin(a, b)
#define fmax(a, b) (-tl_fmin(-(a), -(b)))
