/* tlbench
op: rope
dtype: [f32, f16, bf16]
args: x, positions, y, tokens, heads, dim, rotary_dim, pos, theta, interleaved,
  has_positions, linear_factor, llama3_factor, original_len / (6.283185307179586 * band),
  high_freq_factor / band, yarn_factor, yarn_low, yarn_high, yarn_truncate, mscale
let:
  band: high_freq_factor - low_freq_factor
  octaves: "yarn_factor > 1 ? log2(theta) : 1"
  yarn_low: rotary_dim / 2 * log2(original_len / (6.283185307179586 * beta_fast)) / octaves
  yarn_high: rotary_dim / 2 * log2(original_len / (6.283185307179586 * beta_slow)) / octaves
require: rotary_dim < dim || has_positions || linear_factor * llama3_factor * yarn_factor > 1 ||
  mscale != 1
groups: min(cdiv(tokens * heads * dim / 2, 256), max_groups)
local: 256
*/
/* One thread for each pair, for the options that the other kernels lack. */
#include "../shared/grid.inc"

float slowing(float share, float factor) {
    float slowed = clamp(share, 0.0f, 1.0f);
    return factor > 1.0f ? 1.0f - slowed + slowed / factor : 1.0f;
}

kernel void rope(in T x[], in int positions[], out T y[], int tokens, int heads, int dim,
                 int rotary_dim, int pos, float theta, int interleaved, int has_positions,
                 float linear_factor, float llama3_factor, float llama3_slope, float llama3_start,
                 float yarn_factor, float yarn_low, float yarn_high, int cuts, float mscale) {
    int pairs = rotary_dim / 2, apart = interleaved != 0 ? 1 : pairs;
    float low = max(cuts != 0 ? floor(yarn_low) : yarn_low, 0.0f);
    float high = min(cuts != 0 ? ceil(yarn_high) : yarn_high, float(rotary_dim - 1));
    GRID_LOOP(i, tokens * heads * (dim / 2)) {
        int pair = i % (dim / 2), row = i / (dim / 2), place = row / heads;
        if (pair >= pairs) {
            store(y, 2 * i, load(x, 2 * i));
            store(y, 2 * i + 1, load(x, 2 * i + 1));
            continue;
        }
        if (has_positions != 0)
            place = load(positions, place);
        float frequency = pow(theta, -float(pair) / float(pairs));
        frequency *= slowing(llama3_start - llama3_slope * frequency, llama3_factor);
        frequency *= slowing((float(pair) - low) / (high == low ? 0.001f : high - low), yarn_factor);
        float angle = float(pos + place) * (frequency * slowing(1.0f, linear_factor));
        float cosine = cos(angle) * mscale, sine = sin(angle) * mscale;
        int at = row * dim + (interleaved != 0 ? 2 * pair : pair);
        float a = load(x, at), b = load(x, at + apart);
        store(y, at, a * cosine - b * sine);
        store(y, at + apart, a * sine + b * cosine);
    }
}
