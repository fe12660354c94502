"""Modules with weights, and backward=True."""

import copy

import tlbench
import torch

ONE_CASE = {"set": {"x0": 5}, "pattern": "signed"}


class Scale(torch.autograd.Function):
    errors = {"dx": 1.0, "dw": 1.0}

    @staticmethod
    def forward(ctx, x, w):
        ctx.save_for_backward(x, w)
        return x * w

    @staticmethod
    def backward(ctx, dy):
        x, w = ctx.saved_tensors
        return dy * w * Scale.errors["dx"], (dy * x).sum(0) * Scale.errors["dw"]


class Plain(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.randn(16))

    def forward(self, x):
        return (x.float() * self.w).to(x.dtype)


class Fused(Plain):
    def forward(self, x):
        return Scale.apply(x, self.w)


def failures(function):
    verdict = tlbench.check(function, reference=plain, example=x, backward=True, **ONE_CASE)
    assert len(verdict.results) == 2 and verdict.ok == (not verdict.failures), verdict
    return [(r["kernel"], r["cause"], r["reason"].partition(":")[0]) for r in verdict.failures]


x, plain, fused = torch.randn(4, 16), Plain(), Fused()
fused.load_state_dict(copy.deepcopy(plain.state_dict()))
assert failures(fused) == []
Scale.errors = {"dx": 1.01, "dw": 1.0}
assert failures(fused) == [("Fused_backward()", "wrong", "dx")]
Scale.errors = {"dx": 1.0, "dw": 1.01}
assert failures(fused) == [("Fused_backward()", "wrong", "dweight0")]
with torch.no_grad():
    fused.w[3] += 1
assert ("Fused()", "wrong", "y") in failures(fused)


class Norm(torch.nn.Module):
    def __init__(self, gain):
        super().__init__()
        self.beta, self.gamma = (torch.nn.Parameter(torch.full([16], v)) for v in (0.0, 1.0))
        self.gain = gain

    def forward(self, x):
        return torch.nn.functional.layer_norm(x, [16], self.gain(self), self.beta)


one_case = ONE_CASE | {"set": {"input0": 5}}
norm, folded = torch.nn.LayerNorm(16), Norm(lambda own: own.twice / 2)
folded.twice = 2 * folded.gamma.detach()
right, careless = Norm(lambda own: own.gamma), Norm(lambda own: None)
verdict = tlbench.check(right, careless, reference=norm, example=x, **one_case)
assert [r["status"] for r in verdict.results] == ["pass", "fail"], verdict
assert norm.weight.eq(1).all() and right.beta.eq(0).all()
verdict = tlbench.assert_correct(folded, reference=norm, example=x, **one_case)
assert "not covered: other values of weight, bias" in str(verdict), verdict

halves = torch.randn(4, 16).bfloat16(), torch.randn(8, 16).bfloat16().t()
tlbench.assert_correct(
    lambda a, b: (a.float() @ b.float()).bfloat16(),
    reference=lambda a, b: (a.float() @ b.float().cuda()).to(torch.bfloat16),
    example=halves,
    set={"a0": 3, "a1": 70, "b1": 9},
)
