"""Tensors from files, and cases from a model's config."""

import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import ADD
from safetensors.numpy import save_file

X = (np.arange(3 * 40).reshape(3, 40) / 16 - 3).astype(np.float32)  # exact in every float type
SOFTMAX = ("run", "--op", "softmax", "--backend", "cpu", "--dtype", "f32", "--no-time")


def result_on(tlbench, source):
    return tlbench(*SOFTMAX, "--input", f"x={source}", "--format", "json", code=0).results[0]


def test_every_way_of_saving_a_tensor_gives_the_same_input(tlbench):
    np.save(tlbench.folder / "x.npy", X)
    plain = result_on(tlbench, "x.npy")
    assert plain["params"] == {"rows": 3, "cols": 40} | plain["params"]
    arrays = [np.asfortranarray(X), X.astype(">f4"), X.astype("<f2"), X.astype(">f8", order="F")]
    for i, array in enumerate(arrays):
        with open(tlbench.folder / "other.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(i % 3 + 1, 0))
        assert result_on(tlbench, "other.npy")["input_hash"] == plain["input_hash"]
    save_file({"first": X + 1, "a.b": X.astype(np.float16)}, tlbench.folder / "m.safetensors")
    assert result_on(tlbench, "m.safetensors:a.b")["input_hash"] == plain["input_hash"]
    assert result_on(tlbench, "m.safetensors:first")["input_hash"] != plain["input_hash"]
    tlbench(*SOFTMAX, "--input", "x=x.npy", "--dump", "out", code=0)
    (dumped,) = (tlbench.folder / "out").rglob("x.npy")
    assert np.array_equal(np.load(dumped), X)


@pytest.mark.parametrize(
    "source, flags, words",
    [
        ("short.npy", [], "truncated"),
        ("short.safetensors:x", [], "truncated"),
        ("complex.npy", [], "complex numbers"),
        ("x.npy", ["--set", "cols=41"], "41"),
        ("m.safetensors:z", [], "'z'"),
        ("missing.npy", [], "No such file"),
        ("text.npy", [], "not a .npy"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tlbench, source, flags, words):
    folder = tlbench.folder
    np.save(folder / "x.npy", X)
    np.save(folder / "complex.npy", X.astype(np.complex64))
    save_file({"x": X}, folder / "m.safetensors")
    tlbench.write("short.npy", (folder / "x.npy").read_bytes()[:-5])
    tlbench.write("short.safetensors", (folder / "m.safetensors").read_bytes()[:-5])
    tlbench.write("text.npy", "1 2 3\n" * 10)
    error = tlbench(*SOFTMAX, "--input", f"x={source}", *flags, code=2).err
    assert source.split(":")[0] in error and words in error


def test_shapes_that_break_an_ops_rule_are_named(tlbench):
    np.save(tlbench.folder / "q.npy", np.ones((1, 4, 1, 8), np.float32))
    np.save(tlbench.folder / "k.npy", np.ones((1, 30, 4, 8), np.float32))
    inputs = ("--input", "q=q.npy", "--input", "k=k.npy")
    error = tlbench("run", "--op", "attention", "--backend", "cpu", *inputs, code=2).err
    assert "kv_heads=30" in error and "k.npy has the shape" in error


def test_a_file_that_makes_every_output_nan_proves_nothing(tlbench):
    np.save(tlbench.folder / "x.npy", np.where(np.arange(40) == 7, np.nan, X))
    assert "NaN everywhere" in tlbench(*SOFTMAX, "--input", "x=x.npy", code=3).out


def test_an_unknown_model_parameter_lists_the_choices(tlbench):
    tlbench.copy_example("model")
    error = tlbench("run", "--model", "config.json", "--set", "rows=3", code=2).err
    assert "the choices are batch, prompt, context" in error


def test_the_tensor_example(tlbench):
    tlbench.copy_example("tensors")
    subprocess.run([sys.executable, "save.py"], cwd=tlbench.folder, check=True)
    done = tlbench("run", "--suite", "decode.yaml", "--no-time", "--format", "json", code=0)
    assert {(r["dtype"], r["params"]["kv_heads"], r["params"]["kv_len"]) for r in done.results} == {
        ("f16", 2, 300)
    }


def test_the_model_example_runs_as_its_suite_does(tlbench):
    tlbench.copy_example("model")
    tlbench("new", "--model", "config.json", "--output", "model.yaml", code=0)
    flags = ("--backend", "cpu", "--no-time", "--format", "json")
    direct = tlbench("run", "--model", "config.json", *flags, code=0)
    written = tlbench("run", "--suite", "model.yaml", *flags, code=0)
    assert [r["input_hash"] for r in direct.results] == [r["input_hash"] for r in written.results]
    assert {"rmsnorm", "rope", "attention", "matvec"} < {r["op"] for r in direct.results}
    assert "Not covered" not in tlbench("report", code=0).out


LAYER = {
    "hidden_size": 256,
    "intermediate_size": 704,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
    "vocab_size": 1000,
}


@pytest.mark.parametrize(
    "config, present, absent",
    [
        ({"model_type": "mistral", "sliding_window": 64}, ["silu_mul", "window"], ["layernorm"]),
        ({"model_type": "qwen2"}, ["op: dense", "kv_heads: 2"], ["gelu"]),
        ({"model_type": "gemma2"}, ["dim: 256", "op: gelu", "cap"], ["silu"]),
        ({"model_type": "phi"}, ["op: layernorm", "op: gelu"], ["rmsnorm"]),
        ({"model_type": "phi3"}, ["n: 1408"], ["layernorm"]),
        ({"model_type": "mixtral", "num_local_experts": 8}, ["expert"], []),
        ({"model_type": "llama", "rope_scaling": {"rope_type": "yarn"}}, ["yarn"], []),
        ({"model_type": "gpt2", "n_embd": 256, "n_head": 8}, ["op: layernorm"], ["op: rope"]),
    ],
)
def test_model_families(tlbench, config, present, absent):
    tlbench.write("config.json", json.dumps(LAYER | config))
    suite = tlbench("new", "--model", "config.json", code=0).out
    assert all(words in suite for words in present), suite
    assert not any(words in suite for words in absent), suite
    tlbench("run", "--suite", tlbench.write("s.yaml", suite), "--backend=cpu", "--dry-run", code=0)


LLAMA_7B = ["heads: 32, kv_heads: 32", "n: 11008, k: 4096", "eps: 1e-06", "kv_len: 2048"]


@pytest.mark.parametrize(
    "config, present",
    [
        ({"model_type": "llama"}, [*LLAMA_7B, "cols: 32000"]),
        ({"model_type": "llava"}, [*LLAMA_7B, "all but its text model"]),
        ({"model_type": "llava", "text_config": {"vocab_size": 32064}}, [*LLAMA_7B, "cols: 32064"]),
        ({"model_type": "llava", "text_config": {"model_type": "mistral"}}, ["n: 14336, k: 4096"]),
        ({"model_type": "gemma3", "text_config": {"head_dim": 128}}, ["k: 2304", "scale: 0.0625"]),
        ({"model_type": "qwen2", "num_attention_heads": 64}, ["heads: 64, kv_heads: 32"]),
        ({"model_type": "qwen3_moe"}, ["kv_heads: 4", "n: 768, k: 2048", "experts"]),
        ({"model_type": "gemma", "hidden_activation": None}, ["op: gelu", "n: 24576"]),
        ({"model_type": "gpt2"}, ["heads: 12", "n: 3072, k: 768", "kv_len: 1024"]),
    ],
)
def test_what_a_config_leaves_out_is_as_in_transformers(tlbench, config, present):
    suite = tlbench("new", "--model", tlbench.write("config.json", json.dumps(config)), code=0).out
    assert all(words in suite for words in present), suite


@pytest.mark.parametrize(
    "text, words",
    [
        ('{"model_type": "bert"}', "bert"),
        ('{"model_type": "llama", "hiden_size": 8}', "hidden_size"),
        ('{"model_type": "new", "text_config": {"model_type": "llama"}}', "hidden_size must be"),
        ('{"model_type": "new", "text_config": {"hidden_size": 8}}', "needs a model_type"),
        ('{"model_type": "paligemma"}', "text_config must be given"),
        ('{"model_type": ', "config.json:1"),
    ],
)
def test_a_bad_config(tlbench, text, words):
    assert words in tlbench("run", "--model", tlbench.write("config.json", text), code=2).err


def test_a_file_is_not_passed_over_for_an_input_that_the_header_pins(tlbench):
    tlbench.need("opencl")
    tlbench.write("add.cl", ADD.replace("global: n", "global: n\nfill: {b: 0}"))
    np.save(tlbench.folder / "b.npy", np.ones(64, "f"))
    done = tlbench("check", "add.cl", "--input", "b=b.npy", code=3)
    assert "pins b" in done.err
