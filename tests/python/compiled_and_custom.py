"""torch.compile and custom operators are checked as such, and not as the plain function."""

import sys

import tlbench
import torch

if not hasattr(torch.library, "custom_op"):
    print(f"PyTorch {torch.__version__} has no custom_op")
    sys.exit(77)

ONE_CASE = {"op": "softmax", "set": {"rows": 1, "cols": 2}, "pattern": "signed", "backend": "cpu"}
GAIN = 1.0


def causes(*functions):
    return [result["cause"] for result in tlbench.check(*functions, **ONE_CASE).results]


def doubling(graph, examples):
    return lambda *args: [2 * y for y in graph(*args)]


def softmax(x):
    return x.softmax(-1)


@torch.library.custom_op("tests::softmax", mutates_args=())
def operator(x: torch.Tensor) -> torch.Tensor:
    return softmax(x) * GAIN


class Layer(torch.nn.Module):
    def forward(self, x):
        return softmax(x)


in_place = Layer()
in_place.compile(backend=doubling)
assert in_place(torch.ones(1)).item() == 2
right = torch.compile(softmax, backend="eager", fullgraph=True)
wrong = [torch.compile(f, backend=doubling) for f in (softmax, torch.nn.Softmax(-1))]
assert causes(right, *wrong, in_place) == [None, "wrong", "wrong", "wrong"]

forms = (operator, torch.ops.tests.softmax, lambda x: torch.ops.tests.softmax(x))
assert causes(*forms) == [None] * 3
GAIN = 2.0
assert causes(*forms) == ["wrong"] * 3
