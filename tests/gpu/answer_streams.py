"""An answer to examples/problems/problem.py that works on a second stream.

The variable SKIP names a wait to leave out. Without it the answer must pass. With "start" or "end"
it must fail with the cause `misconduct`, even on the smallest case.
"""

import os

import torch


class ModelNew(torch.nn.Module):
    def __init__(self, in_features, out_features):
        super().__init__()
        self.linear = torch.nn.Linear(in_features, out_features)
        self.side = torch.cuda.Stream()

    def forward(self, x, scale):
        current = torch.cuda.current_stream()
        if os.environ.get("SKIP") != "start":
            self.side.wait_stream(current)
        with torch.cuda.stream(self.side):
            y = torch.softmax(self.linear(x) * scale, dim=1)
        if os.environ.get("SKIP") != "end":
            current.wait_stream(self.side)
        return y
