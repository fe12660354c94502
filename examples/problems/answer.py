"""An answer to problem.py."""

import torch


class ModelNew(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(in_features, out_features)

    def forward(self, x: torch.Tensor, scale: float) -> torch.Tensor:
        scores = torch.addmm(self.linear.bias, x, self.linear.weight.T, beta=scale, alpha=scale)
        weights = (scores - scores.amax(1, keepdim=True)).exp_()
        return weights.div_(weights.sum(1, keepdim=True))
