"""Saves a query and a KV cache as files that `--input` and decode.yaml can take."""

import numpy as np
from safetensors.numpy import save_file

random = np.random.default_rng(0)
np.save("q.npy", random.standard_t(3, (1, 8, 1, 64)).astype(np.float16))
cache = {name: random.standard_t(3, (1, 2, 300, 64)).astype(np.float16) for name in "kv"}
save_file(cache, "cache.safetensors")
