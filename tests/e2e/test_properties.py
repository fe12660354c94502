"""What must hold of an op whatever its inputs, for the reference and the cpu kernel alike."""

import gguf
import numpy as np
import pytest
from dumps import FORMATS, dump_case
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(params=[1, 2, 3], ids="seed{}".format)
def sample(request, tlbench):
    """Runs an op; yields its inputs with the reference's output, and then with the kernel's."""

    def run(op, pattern="normal", **changes):
        case = dump_case(tlbench, op, pattern=pattern, seed=request.param, **changes)
        return [(case.inputs, case.expected), (case.inputs, case.actual)]

    return run


def assert_close(actual, wanted):
    assert_allclose(actual, wanted, rtol=0, atol=2e-5 * np.abs(wanted).max())


def probe(count):
    return np.random.default_rng(0).normal(size=count)


def test_add_is_undone_by_subtraction(sample):
    for t, y in sample("add"):
        assert_close(y - t["b"], t["a"])


def test_mul_adds_logarithms(sample):
    for t, y in sample("mul", "positive"):
        assert_close(np.log(y), np.log(t["a"]) + np.log(t["b"]))


@pytest.mark.parametrize(("op", "least"), [("silu", -0.2785), ("gelu", -0.1701)])
def test_activation_passes_a_growing_share_of_its_input(sample, op, least):
    for t, y in sample(op, "peaked"):
        share = (y / t["x"])[np.argsort(t["x"])]
        assert 0 <= share[0] < 0.001 and 0.999 < share[-1] <= 1
        assert np.diff(share).min() > -1e-6
        assert least <= y.min() < least / 2


def test_silu_mul_gates_by_a_sigmoid(sample):
    for t, y in sample("silu_mul"):
        share = y / (t["gate"] * t["up"])
        assert_allclose(np.log(share / (1 - share)), t["gate"], atol=1e-4)


def test_sum_squares_is_variance_plus_squared_mean(sample):
    for t, y in sample("sum_squares", "positive"):
        assert_close(y / t["x"].size, [t["x"].var() + t["x"].mean() ** 2])


@pytest.mark.parametrize("pattern", ["peaked", "shifted", "masked", "huge"])
def test_softmax_rows_sum_to_one_and_keep_their_order(sample, pattern):
    for t, y in sample("softmax", pattern):
        assert_close(y.sum(-1), np.ones(len(y)))
        assert np.diff(np.take_along_axis(y, np.argsort(t["x"]), -1)).min() > -1e-7
        assert not y[np.isneginf(t["x"])].any()


def test_rmsnorm_leaves_a_mean_square_of_one(sample):
    for t, y in sample("rmsnorm", "large"):
        assert_close(np.mean((y / t["w"]) ** 2, -1), np.ones(len(y)))


def test_layernorm_leaves_mean_zero_and_variance_one(sample):
    for t, y in sample("layernorm", "large"):
        plain = (y - t["bias"]) / t["w"]
        assert_allclose(plain.mean(-1), 0, atol=1e-4)
        assert_allclose(plain.var(-1), 1, atol=1e-4)


def test_rope_keeps_lengths_and_turns_evenly_with_position(sample):
    for t, y in sample("rope", interleaved=1):
        turn = y.view(complex) / t["x"].view(complex)
        assert_allclose(np.abs(turn), 1, atol=1e-5)
        assert_allclose(turn / turn[1, 0] ** np.arange(len(y))[:, None, None], 1, atol=1e-5)
        assert_allclose(np.angle(turn[1, 0, 0]), 1, atol=1e-5)


def test_matvec_is_linear(sample):
    for t, y in sample("matvec"):
        r = probe((3, len(y)))
        assert_close(r @ y, (r @ t["a"]) @ t["x"])


def test_matmul_is_linear(sample):
    for t, c in sample("matmul"):
        r = probe(c.shape[-1])
        assert_close(c[0] @ r, t["a"][0] @ (t["b"][0] @ r))


def test_dense_gives_its_bias_for_a_row_of_zeros(sample):
    for t, y in sample("dense", "zeros", m=40):
        zero = ~t["x"].any(-1)
        assert 0 < zero.sum() < len(y)
        assert_array_equal(y[zero], np.tile(t["bias"], (zero.sum(), 1)))


def test_relu_sum_of_positive_inputs_factors(sample):
    for t, y in sample("matmul_bias_relu_sum", "positive"):
        assert_close(y, [t["a"].sum(0) @ t["b"].sum(1) + len(t["a"]) * t["bias"].sum()])


def test_attention_scores_sum_to_the_score_of_the_summed_keys(sample):
    for t, s in sample("attention_scores"):
        assert_close(s.sum(-1) * np.sqrt(t["q"].shape[-1]), (t["q"] * t["k"].sum(1)).sum(-1))


def test_weighted_sum_is_linear(sample):
    for t, o in sample("weighted_sum"):
        r = probe(o.shape[-1])
        assert_close(o @ r, (t["p"] * (t["v"] @ r)).sum(-1))


def test_causal_attention_stays_among_the_values_seen_so_far(sample):
    for t, o in sample("attention", "peaked", q_len=13, kv_len=13, causal=1):
        assert np.all(o <= np.maximum.accumulate(t["v"], axis=2) + 1e-6)
        assert np.all(o >= np.minimum.accumulate(t["v"], axis=2) - 1e-6)


def test_shifted_attention_moves_scores_both_ways(sample):
    t, _ = sample("attention", "shifted")[0]
    means = (t["q"] @ t["k"].swapaxes(2, 3)).mean(-1) / np.sqrt(t["q"].shape[-1])
    assert_allclose(np.abs(means), 200, atol=3)
    assert means.min() < 0 < means.max()


def test_attention_ignores_the_poisoned_tail_of_its_cache(sample):
    for t, o in sample("attention", kv_len=11, kv_cap=16):
        assert np.isnan(t["k"][:, :, 11:]).all() and np.isnan(t["v"][:, :, 11:]).all()
        assert np.isfinite(o).all()


def test_full_convolution_sums_to_the_product_of_sums(sample):
    for t, y in sample("conv2d", kh=3, kw=2, pad=2, pad_w=1):
        assert_close(y.sum((1, 2)), t["x"].sum((1, 2)) @ t["w"].sum((1, 2)).T)


def test_saturated_ternary_sums_reach_both_extremes(sample):
    for _, c in sample("matmul_i2s", "saturated", k=4099):
        assert set(c.flat) == {-127 * 4099, 127 * 4099}


@pytest.mark.parametrize(("name", "error"), [("q8_0", 1e-2), ("q4_0", 1.01 / 8)])
def test_quantising_loses_at_most_a_step(sample, name, error):
    for t, y in sample(f"quantize_{name}"):
        back = gguf.dequantize(y.astype(np.uint8), FORMATS[name])
        blocks = t["x"].reshape(-1, 32)
        lost = np.abs(back.reshape(-1, 32) - blocks).max(-1)
        assert np.all(lost < error * np.abs(blocks).max(-1))
        assert np.corrcoef(back, t["x"])[0, 1] >= 0.99


@pytest.mark.parametrize(("name", "least", "most"), [("q8_0", -128, 127), ("q4_0", -8, 7)])
def test_dequantised_values_are_whole_multiples_of_their_scale(sample, name, least, most):
    for t, y in sample(f"dequantize_{name}", n=8192):
        scales = t["x"].astype(np.uint8).reshape(256, -1)[:, :2].copy().view(np.float16)
        assert set((y.reshape(-1, 32) / scales).flat) == set(range(least, most + 1))


@pytest.mark.parametrize(("name", "most"), [("q8_0", 127), ("q4_0", 7)])
def test_saturated_quantised_rows_count_their_columns(sample, name, most):
    for _, y in sample(f"matvec_{name}", "saturated", k=4096):
        assert set(y) == {most * 4096}
