"""A problem as KernelBench writes them: a linear layer, scaled, and then a softmax."""

import torch

batch_size = 512
in_features = 48
out_features = 20


class Model(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(in_features, out_features)

    def forward(self, x: torch.Tensor, scale: float) -> torch.Tensor:
        return torch.softmax(self.linear(x) * scale, dim=1)


def get_inputs() -> list[object]:
    return [torch.rand(batch_size, in_features), 2.0]


def get_init_inputs() -> list[int]:
    return [in_features, out_features]
