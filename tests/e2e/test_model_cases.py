"""The cases that --model makes of a config, and how often a layer uses each."""

import json
import math

import pytest
from model_configs import BLOCK_FP8, DEEPSEEK, GEMMA3, GPT_OSS, LLAMA3, MIXTRAL, QWEN3, QWEN3_MOE
from yaml import safe_load

DECODE, PREFILL = "decode layer", "prefill layer"


def suite_of(tlbench, config, *flags):
    path = tlbench.write("config.json", json.dumps(config))
    return safe_load(tlbench("new", "--model", path, *flags, code=0).out)


def counted(suite, total, op=None):
    """Pairs of a case and its count."""
    for case in suite["cases"]:
        count, _, layers = str(case.get("counts", {}).get(total, 0)).partition("/")
        if float(count) and op in (None, case["op"]):
            yield case, float(count) / float(layers or 1)


def uses(suite, total, op, **params):
    return sum(
        n for case, n in counted(suite, total, op) if params.items() <= case["params"].items()
    )


def products(suite, total):
    """The multiplications with weights in one layer."""
    ops = ("matvec", "matvec_mxfp4", "matmul", "dense", "grouped_matmul", "matmul_fp8", "matmul_w4")
    return sum(
        count * math.prod(case["params"].get(size, 1) for size in ("batch", "m", "n", "k"))
        for op in ops
        for case, count in counted(suite, total, op)
    )


def attention_weights(hidden, heads, kv_heads, dim):
    return 2 * hidden * (heads + kv_heads) * dim


LATENT = 7168 * (1536 + 576) + 128 * (1536 * 192 + 512 * 256 + 128 * 7168)
SORTING, IN_TURN = "sorting the tokens", "in turn"


@pytest.mark.parametrize(
    "config, weights, gaps",
    [
        (LLAMA3, attention_weights(4096, 32, 8, 128) + 3 * 4096 * 14336, []),
        (QWEN3, attention_weights(4096, 32, 8, 128) + 3 * 4096 * 12288, []),
        (QWEN3_MOE, attention_weights(2048, 32, 4, 128) + 2048 * (128 + 8 * 3 * 768), [SORTING]),
        (GEMMA3, attention_weights(5376, 32, 16, 128) + 3 * 5376 * 21504, ["its text model"]),
        (MIXTRAL, attention_weights(4096, 32, 8, 128) + 4096 * (8 + 2 * 3 * 14336), [SORTING]),
        (
            DEEPSEEK,
            LATENT + 7168 * (3 * 3 * 18432 + 58 * (256 + 9 * 3 * 2048)) / 61,
            ["pads them", "further tokens", SORTING, IN_TURN],
        ),
        (
            GPT_OSS,
            attention_weights(2880, 64, 8, 64) + 2880 * (32 + 4 * 3 * 2880),
            ["clamp", SORTING, IN_TURN],
        ),
    ],
    ids=lambda value: value["model_type"] if isinstance(value, dict) else "",
)
def test_a_layer_uses_each_active_weight_once_for_each_token(tlbench, config, weights, gaps):
    suite = suite_of(tlbench, config, "--set", "batch=2,prompt=160")
    assert products(suite, DECODE) == pytest.approx(2 * weights)
    assert products(suite, PREFILL) == pytest.approx(320 * weights)
    assert uses(suite, DECODE, "add_rmsnorm") == uses(suite, DECODE, "rope") == 2
    lines = suite.get("uncovered", [])
    assert len(lines) == len(gaps) and all(g in line for g, line in zip(gaps, lines, strict=True))
    words = ("run", "--model", "config.json", "--set=batch=2", "--backend=cpu", "--dry-run")
    shown = " ".join(tlbench(*words, code=0).out.split())
    assert all(f"Not covered: {line}" in shown for line in lines)


def test_layers_of_two_kinds_count_by_their_numbers(tlbench):
    suite = suite_of(tlbench, GEMMA3)
    scale = pytest.approx(168**-0.5)
    assert uses(suite, DECODE, "paged_attention", scale=scale) == pytest.approx(1)
    assert uses(suite, DECODE, "paged_attention", window=1024) == pytest.approx(52 / 62)
    assert uses(suite, DECODE, "rope", theta=10000) == pytest.approx(2 * 52 / 62)
    assert uses(suite, DECODE, "rope", theta=1000000, linear_factor=8) == pytest.approx(2 * 10 / 62)
    assert uses(suite, PREFILL, "rmsnorm", cols=5376) == 2
    suite = suite_of(tlbench, GPT_OSS)
    assert uses(suite, PREFILL, "attention", window=128, has_sinks=1) == 0.5
    assert uses(suite, DECODE, "rope", yarn_factor=32, yarn_truncate=0, original_len=4096) == 2
    assert uses(suite, DECODE, "matvec_mxfp4") == 8


def test_a_newer_config_of_the_same_model_gives_the_same_cases(tlbench):
    newer = {
        "rope_scaling": None,
        "_sliding_window_pattern": 6,
        "layer_types": [f"{'sliding' if (i + 1) % 6 else 'full'}_attention" for i in range(62)],
        "rope_parameters": {
            "full_attention": {"factor": 8.0, "rope_theta": 1e6, "rope_type": "linear"},
            "sliding_attention": {"rope_theta": 1e4, "rope_type": "default"},
        },
    }
    config = GEMMA3 | {"text_config": GEMMA3["text_config"] | newer}
    assert suite_of(tlbench, config) == suite_of(tlbench, GEMMA3)


def test_latent_attention_and_its_experts(tlbench):
    suite = suite_of(tlbench, DEEPSEEK)
    scale = pytest.approx((1 + 0.1 * math.log(40)) ** 2 / math.sqrt(192))
    assert uses(suite, DECODE, "mla_decode", heads=128, dim=512, rope_dim=64, scale=scale) == 1
    assert uses(suite, DECODE, "rope", dim=64, interleaved=1, yarn_factor=40, mscale=1) == 2
    routing = {"sigmoid": 1, "biased": 1, "expert_groups": 8, "kept_groups": 4, "scale": 2.5}
    assert uses(suite, DECODE, "moe_route", **routing) == pytest.approx(58 / 61)
    assert uses(suite_of(tlbench, QWEN3_MOE | {"num_experts": 16}), DECODE, "moe_route", experts=16)


def compressed(weights, inputs=None, **rest):
    group = {"targets": ["Linear"], "weights": weights, "input_activations": inputs}
    return {"quant_method": "compressed-tensors", "config_groups": {"group_0": group}, **rest}


FP8, INT4 = {"num_bits": 8, "type": "float"}, {"num_bits": 4, "type": "int", "group_size": 64}
BY_ROW = (FP8 | {"strategy": "channel"}, FP8 | {"strategy": "token", "dynamic": True})
GPTQ = {"quant_method": "gptq", "bits": 4, "group_size": 128, "sym": True, "desc_act": True}
FIRST_MLP = [f"model.layers.0.mlp.{name}_proj" for name in ("gate", "up", "down")]


@pytest.mark.parametrize(
    "quantization, op, params, count",
    [
        (BLOCK_FP8, "matmul_fp8", {"group_m": 1, "group_n": 128, "group_k": 128}, 7),
        (BLOCK_FP8, "quantize_fp8", {"group": 128}, 4),
        ({"quant_method": "fp8", "activation_scheme": "static"}, "matmul_fp8", {"group_m": 512}, 7),
        ({"quant_method": "fbgemm_fp8"}, "quantize_fp8", {"scale_ub": 1200}, 4),
        ({"quant_method": "awq", "bits": 4, "version": "GEMM"}, "matmul_w4", {"packing": 2}, 7),
        (GPTQ, "matmul_w4", {"packing": 1, "symmetric": 1, "zero_offset": 1, "act_order": 1}, 7),
        (GPTQ | {"group_size": -1}, "matmul_w4", {"group": 14336}, 1),
        (compressed(INT4), "matmul_w4", {"packing": 0, "group": 64, "symmetric": 1}, 7),
        (compressed(*BY_ROW), "matmul_fp8", {"group_m": 1, "group_n": 1}, 7),
        (compressed(*BY_ROW, ignore=["re:.*self_attn"]), "matmul", {}, 4),
        (compressed(INT4, ignore=[r"re:model\.layers\.1\d\..*down_proj$"]), "matmul", {}, 10 / 32),
        (BLOCK_FP8 | {"modules_to_not_convert": ["gate", *FIRST_MLP]}, "matmul", {}, 3 / 32),
    ],
)
def test_quantised_weights(tlbench, quantization, op, params, count):
    suite = suite_of(tlbench, LLAMA3 | {"quantization_config": quantization})
    assert uses(suite, PREFILL, op, **params) == pytest.approx(count)
    assert uses(suite, "decode outside the layers", "matvec", m=128256) == 1
    assert "uncovered" not in suite


def test_a_cache_in_fp8(tlbench):
    quantization = compressed(*BY_ROW, kv_cache_scheme=FP8)
    suite = suite_of(tlbench, LLAMA3 | {"quantization_config": quantization})
    for op in ("kv_append", "paged_attention"):
        assert [case["types"]["k"] for case, _ in counted(suite, DECODE, op)] == ["f8e4m3"]


@pytest.mark.parametrize(
    "quantization, words",
    [
        ({"quant_method": "bitsandbytes", "load_in_4bit": True}, "bitsandbytes"),
        (GPTQ | {"bits": 8}, "8 bits"),
        (compressed({"num_bits": 8, "type": "int"}, {"num_bits": 8, "type": "int"}), "int8"),
        ({"group_size": 64, "bits": 4}, "quantised weights"),
    ],
)
def test_a_format_without_an_op_is_said_to_be_uncovered(tlbench, quantization, words):
    suite = suite_of(tlbench, LLAMA3 | {"quantization_config": quantization})
    assert words in suite["uncovered"][0] and uses(suite, PREFILL, "matmul") == 7


@pytest.mark.parametrize("context", [4096, 4097])
def test_dynamic_scaling_is_uncovered_where_it_acts(tlbench, context):
    scaling = {"rope_type": "dynamic", "factor": 2.0}
    config = LLAMA3 | {"rope_scaling": scaling, "max_position_embeddings": 4096}
    suite = suite_of(tlbench, config, "--set", f"context={context}")
    assert ("dynamic" in str(suite.get("uncovered"))) == (context > 4096)


@pytest.mark.parametrize(
    "config, words",
    [
        (MIXTRAL | {"num_experts_per_tok": 9}, "num_experts_per_tok must be at most"),
        (DEEPSEEK | {"n_group": 7}, "a multiple of n_group"),
        (GPT_OSS | {"layer_types": ["mamba"]}, "layer_types must be"),
        (LLAMA3 | {"rope_scaling": {"rope_type": "linear"}}, "factor"),
        (LLAMA3 | {"quantization_config": "fp8"}, "quantization_config must be an object"),
        (LLAMA3 | {"quantization_config": BLOCK_FP8 | {"weight_block_size": [0]}}, "two sizes"),
    ],
)
def test_a_config_that_contradicts_itself(tlbench, config, words):
    path = tlbench.write("config.json", json.dumps(config))
    assert words in tlbench("new", "--model", path, code=2).err


SMALL = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "moe_intermediate_size": 32,
    "num_attention_heads": 4,
    "vocab_size": 100,
}
SMALL_LATENT = {"q_lora_rank": 32, "kv_lora_rank": 32, "n_routed_experts": 16}


@pytest.mark.parametrize(
    "config",
    [
        GPT_OSS | {"num_key_value_heads": 2, "sliding_window": 4},
        DEEPSEEK | SMALL_LATENT,
        QWEN3_MOE | {"num_experts": 8, "num_experts_per_tok": 2},
    ],
    ids=lambda config: config["model_type"],
)
def test_every_case_has_a_kernel(tlbench, config):
    path = tlbench.write("config.json", json.dumps(config | SMALL))
    flags = ("--set", "batch=2,prompt=6,context=20", "--dtype=f16", "--backend=cpu", "--no-time")
    done = tlbench("run", "--model", path, *flags, "--format", "json", code=0)
    passed = {(r["op"], r["shape"]) for r in done.results if r["status"] == "pass"}
    assert {(part["op"], part["shape"]) for part in done.json["run"]["settings"]["parts"]} <= passed
