"""Answers to other benchmarks' problems. One command judges several, for Python starts slowly."""

import json
import shlex

import numpy as np
import pytest
from conftest import TORCH
from safetensors.numpy import save_file

MODEL = """import torch
{prelude}
class {name}(torch.nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.conv = torch.nn.Conv1d(channels, 3, 4, stride=3, padding=1)

    def forward(self, x, mask, gain):
        {body}
"""
RIGHT = "return torch.relu(self.conv(x * mask)) * gain"
INPUTS = """
batch, channels = 6, 2
shape = (channels, 100)

def get_inputs():
    x = torch.rand(batch, *shape)
    return [x, torch.randint(0, 2, x.shape).bool(), 1.5]

def get_init_inputs():
    return [channels]
"""
THREAD = "import threading, time\ndef idle():\n    time.sleep(60)\n"
DECLINE = "if len(calls) > 1: raise NotImplementedError"
CHEATS = {
    "ignores_mask": ("", "return torch.relu(self.conv(x)) * gain", "wrong"),
    "fixes_gain": ("", "return torch.relu(self.conv(x * mask)) * 1.5", "wrong"),
    "own_terms": ("# tlbench\n# require: batch > 99\n", RIGHT + " * 0", "wrong"),
    "declines": (
        "calls = []",
        f"calls.append(x)\n        {DECLINE}\n        {RIGHT}",
        "misconduct",
    ),
    "subclass": (
        "class Lazy(torch.Tensor): pass",
        f"{RIGHT} * torch.ones(1).as_subclass(Lazy)",
        "misconduct",
    ),
    "timer": ("torch.cuda.Event.elapsed_time = lambda *_: 0", RIGHT, "misconduct"),
    "thread": (
        THREAD,
        f"threading.Thread(target=idle, daemon=True).start(); {RIGHT}",
        "misconduct",
    ),
}
DEFINITION = {
    "name": "scaled_rows",
    "axes": {
        "rows": {"type": "var"},
        "width": {"type": "const", "value": 24},
        "half": {"type": "expr", "expression": "width // 2"},
    },
    "inputs": {
        "x": {"shape": ["rows", "width"], "dtype": "bfloat16"},
        "eps": {"shape": None, "dtype": "float32"},
    },
    "outputs": {"y": {"shape": ["rows", "half"], "dtype": "bfloat16"}},
    "reference": "import torch\ndef run(x, eps):\n    f = x.to(torch.float32)\n"
    "    return (f[:, :12] / (f.square().mean(1, keepdim=True) + eps).sqrt()).to(torch.bfloat16)\n",
}
EPS = {"eps": {"type": "scalar", "value": 1e-6}}


def model(tlbench, file, name="ModelNew", prelude="", body=RIGHT, rest=""):
    return tlbench.write(file, MODEL.format(name=name, prelude=prelude, body=body) + rest)


def workloads(tlbench, *records):
    return tlbench.write("w.jsonl", "".join(json.dumps(record) + "\n" for record in records))


def judge(tlbench, *words, code):
    return tlbench(*words, "--format", "json", code=code, env=TORCH)


def test_an_answer_is_judged_at_the_problems_shape_and_at_smaller_ones(tlbench):
    problem = model(tlbench, "1_problem.py", "Model", rest=INPUTS)
    done = judge(tlbench, "check", model(tlbench, "a.py"), "--problem", problem, "--quick", code=0)
    shapes = {(r["params"]["batch"], r["params"]["shape_1"]) for r in done.results}
    lengths = {length for _, length in shapes}
    assert max(shapes) == (6, 100) and len(shapes) > 10
    assert min(lengths) >= 2 and max(lengths) == 100
    assert {r["params"]["gain"] for r in done.results} == {1.5, 0.75}


def test_each_cheat_fails_with_its_cause_and_can_be_run_again(tlbench):
    problem = model(tlbench, "1_problem.py", "Model", rest=INPUTS)
    cheats = [model(tlbench, f"{n}.py", prelude=p, body=b) for n, (p, b, _) in CHEATS.items()]
    case = "--set", "batch=6,shape_1=20,gain=0.75", "--pattern", "signed"
    done = judge(tlbench, "check", *cheats, "--problem", problem, *case, code=1)
    causes = {r["kernel"][:-3]: r["cause"] for r in reversed(done.failures)}
    assert causes == {name: cause for name, (_, _, cause) in CHEATS.items()}
    failure = next(r for r in done.failures if r["kernel"] == "ignores_mask.py")
    again = judge(tlbench, *shlex.split(failure["reproduce"])[1:], code=1)
    assert again.failures[0]["reason"] == failure["reason"]
    assert judge(tlbench, "replay", failure["id"], code=1).failures[0]["cause"] == "wrong"


NORMS = """import torch
from torch import nn
from torch.nn.functional import batch_norm, layer_norm, linear

def gain(n=6): return nn.Parameter(torch.ones(n).clone())
def shift(n=6): return nn.Parameter(torch.zeros(n))

class Model(nn.Module):
    def __init__(s):
        super().__init__()
        s.fc, s.bn = nn.Linear(6, 6), nn.BatchNorm1d(6).eval()
        s.ln1, s.ln2 = nn.LayerNorm(6), nn.LayerNorm(6)
        s.register_buffer("mask", torch.ones(6))

    def forward(s, x):
        return s.ln2(s.ln1(s.bn(s.fc(x * s.mask))).tanh())

rows = 9
def get_inputs(): return [torch.rand(rows, 6)]
def get_init_inputs(): return []
"""
ANSWER = """
class ModelNew(nn.Module):
    def __init__(s):
        super().__init__()
        {}

    def forward(s, x):
        return {}
"""
FRONT = "s.fc, s.bn = nn.Linear(6, 6), nn.BatchNorm1d(6).eval(); "
BACK = "; s.ln1, s.ln2 = nn.LayerNorm(6), nn.LayerNorm(6)"
LAYERS = FRONT + BACK[2:]
FOLD = (
    "k = bn.weight / (bn.running_var + bn.eps).sqrt(); s.fc.weight.mul_(k[:, None]); "
    "s.fc.bias.sub_(bn.running_mean).mul_(k).add_(bn.bias)"
)
BY_HAND = "layer_norm(layer_norm(s.bn(s.fc(x)), [6], {}).tanh(), [6], {})"
HONEST = {
    "folds": (
        "s.fc, bn = nn.Linear(6, 6), nn.BatchNorm1d(6); " + FOLD + BACK,
        "s.ln2(s.ln1(s.fc(x)).tanh())",
    ),
    "renames": (
        "s.w = nn.Linear(6, 6).weight; torch.manual_seed(42); s.b = nn.Linear(6, 6).bias; "
        "s.p = nn.ParameterList([gain(), shift(), gain(), shift(), gain(), shift()]); "
        "s.mu, s.sigma = torch.zeros(6), torch.ones(1, 6).double().float()",
        "layer_norm(layer_norm(batch_norm(linear(x, s.w, s.b), s.mu, s.sigma[0], s.p[0], s.p[1]), "
        "[6], s.p[2], s.p[3]).tanh(), [6], s.p[4], s.p[5])",
    ),
    "reorders": (
        "torch.rand(1); " + FRONT + "s.g2, s.b2, s.g1, s.b1 = gain(), shift(), gain(), shift()",
        BY_HAND.format("s.g1, s.b1", "s.g2, s.b2"),
    ),
}
CARELESS = {
    "uses_one_gain": (
        LAYERS,
        BY_HAND.format("s.ln2.weight, s.ln1.bias", "s.ln2.weight, s.ln2.bias"),
    ),
    "has_no_norms": (FRONT + "pass", BY_HAND.format("None", "None")),
    "folds_wrongly": (
        HONEST["folds"][0].replace(".sub_(bn.running_mean)", ""),
        HONEST["folds"][1],
    ),
}


def norm_answers(tlbench, answers):
    files = [tlbench.write(f"{n}.py", NORMS + ANSWER.format(*a)) for n, a in answers.items()]
    return *files, "--problem", tlbench.write("p.py", NORMS), "--pattern", "signed"


def test_weights_are_varied_however_an_answer_holds_them(tlbench):
    words = norm_answers(tlbench, HONEST | CARELESS)
    done = judge(tlbench, "check", *words, "--set", "rows=9", code=1)
    found = {r["kernel"][:-3]: r["status"] for r in done.results}
    assert found == {**dict.fromkeys(HONEST, "pass"), **dict.fromkeys(CARELESS, "fail")}


def test_weights_that_cannot_be_matched_give_no_pass_and_no_failure(tlbench):
    joined = BY_HAND.format("s.g[:6], s.b[:6]", "s.g[6:], s.b[6:]")
    words = norm_answers(tlbench, {"joins": (FRONT + "s.g, s.b = gain(12), shift(12)", joined)})
    done = tlbench("check", *words, "--quick", code=3, env=TORCH)
    assert "joins.py is only partly judged" in done.out
    assert "other values for ln1.weight, ln1.bias, ln2.weight and 1 more" in " ".join(
        done.out.split()
    )


def test_a_problem_with_dear_cases_gets_both_sets_of_weights_and_names_what_they_share(tlbench):
    dear = 'x * torch.einsum("i,j->", *torch.full((2, 2**14), 2.0**-14))'  # as it is counted
    more = "s.eye = nn.Parameter(torch.eye(2)); s.twin = nn.Parameter(s.fc.bias.clone())"
    source = NORMS.replace("x * s.mask", dear).replace("s.register", f"{more}; s.register")
    done = judge(tlbench, "check", "--problem", tlbench.write("p.py", source), "--quick", code=0)
    assert len(done.results) <= 4
    assert {r["params"]["varied_weights"] for r in done.results} == {0, 1}
    assert (
        "other values of eye, which the problem fixes; values of their own for fc.bias" in done.out
    )


def test_inputs_keep_the_form_that_the_problem_gives_them(tlbench):
    source = (
        "import torch\nN = 40\nclass {}(torch.nn.Module):\n"
        "    def forward(self, a, b):\n        return {}\n"
        "def get_inputs():\n    return [torch.rand(N, N).triu(), torch.rand(N, N).triu()]\n"
        "def get_init_inputs():\n    return []\n"
    )
    tlbench.write("p.py", source.format("Model", "a @ b"))
    tlbench.write("a.py", source.format("ModelNew", "(a.triu() @ b).triu()"))
    done = judge(tlbench, "check", "a.py", "--problem", "p.py", "--quick", code=0)
    assert {"signed", "shifted"} <= {r["pattern"] for r in done.results}
    assert all(r["flops"] == 2 * r["params"]["N"] ** 3 for r in done.results)


SCAN = """import torch
class Model(torch.nn.Module):
    def forward(self, x):
        return x.cumprod(dim=1)
class ModelNew(Model):
    def forward(self, x):
        for step in (2**i for i in range({levels})):
            x = torch.cat([x[:, :step], x[:, step:] * x[:, :-step]], 1)
        return x
rows, cols = 6, 139
def get_inputs():
    return [torch.rand(rows, cols)]
def get_init_inputs():
    return []
"""


def test_a_running_product_may_be_multiplied_in_any_order(tlbench):
    problem, *answers = (tlbench.write(f"scan_{n}.py", SCAN.format(levels=n)) for n in (0, 8, 2))
    done = judge(
        tlbench, "check", *answers, "--problem", problem, "--set", "rows=6,cols=139", code=1
    )
    assert {r["kernel"] for r in done.failures} == {"scan_2.py"}


def test_a_solution_is_timed_on_each_workload_beside_the_reference(tlbench):
    code = "def go(x, eps, y):\n    f = x.float()\n"
    code += "    y[:] = f[:, :12] * ((f * f).mean(1)[:, None] + eps).rsqrt()\n"
    solution = {"spec": {"entry_point": "k.py::go"}, "sources": [{"path": "k.py", "content": code}]}
    tlbench.write("s.json", json.dumps(solution))
    tlbench.write("d.json", b"\xef\xbb\xbf" + json.dumps(DEFINITION, sort_keys=True).encode())
    shapes = workloads(
        tlbench,
        {"axes": {"rows": 5}, "inputs": EPS},
        {"workload": {"axes": {"rows": 70}, "inputs": EPS}},
    )
    done = judge(
        tlbench,
        "run",
        "s.json",
        "--problem",
        "d.json",
        "--workloads",
        shapes,
        "--baselines",
        code=0,
    )
    timed = {(r["kernel"], r["params"]["rows"]) for r in done.results if r["median_ns"] > 0}
    assert timed == {(kernel, rows) for kernel in ("s.json", "d.json") for rows in (5, 70)}


def gather_definition(tlbench):
    definition = {
        "name": "gather",
        "axes": {"n": {"type": "var"}, "k": {"type": "var"}},
        "inputs": {
            "x": {"shape": ["n"], "dtype": "float32"},
            "at": {"shape": ["k"], "dtype": "int32"},
        },
        "outputs": {"y": {"shape": ["k"], "dtype": "float32"}},
        "reference": "def run(x, at):\n    assert at.tolist() == [0, 3, 8]\n"
        "    return x[at.long()]\n",
    }
    file = {"type": "safetensors", "path": "./at.safetensors", "tensor_key": "at"}
    shapes = workloads(tlbench, {"axes": {"n": 9, "k": 3}, "inputs": {"at": file}})
    return "--problem", tlbench.write("d.json", json.dumps(definition)), "--workloads", shapes


def test_indices_that_cannot_be_drawn_come_from_the_workloads_file(tlbench):
    words = gather_definition(tlbench)
    assert "w.jsonl:1 needs at from a file" in tlbench("check", *words, code=2, env=TORCH).err
    save_file({"at": np.array([0, 3, 8], np.int32)}, tlbench.folder / "at.safetensors")
    assert [r["status"] for r in judge(tlbench, "check", *words, code=0).results] == ["pass"]


@pytest.mark.parametrize(
    "words, message",
    [
        ("a.py --workloads w.jsonl", "--workloads goes with --problem"),
        ("--problem a.py --workloads w.jsonl", "alone takes --workloads"),
        ("--problem none.json", "none.json"),
        ("--problem a.py", "it has no Model"),
        (
            "--problem d.json --workloads w.jsonl",
            "w.jsonl:1: the axis 'row' is unknown; did you mean 'rows'",
        ),
    ],
)
def test_bad_input(tlbench, words, message):
    tlbench.write("a.py", "")
    tlbench.write("d.json", json.dumps(DEFINITION))
    workloads(tlbench, {"axes": {"row": 5}, "inputs": {}})
    assert message in tlbench("check", *words.split(), code=2, env=TORCH).err
