"""Each op as a PyTorch user would write it, at the precision of its dtype."""

import contextlib
import functools
import importlib
import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.nn import functional

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
if hasattr(functional, "scaled_dot_product_attention"):  # both came with PyTorch 2
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False

Function = TypeVar("Function", bound=Callable[..., Any])
LACKS = ("not implemented for", "No available kernel", "No viable backend", "No execution plans")


def where_available(function: Function) -> Function:
    """Skips the cases that this version of PyTorch has no kernel for."""

    @functools.wraps(function)
    def attempt(*args: Any) -> Any:
        try:
            return function(*args)
        except (RuntimeError, AttributeError) as error:
            if isinstance(error, AttributeError) or any(words in str(error) for words in LACKS):
                raise NotImplementedError(f"PyTorch {torch.__version__}: {error}") from None
            raise

    return cast(Function, attempt)


@where_available
def add(a: Tensor, b: Tensor, y: Tensor) -> None:
    torch.add(a, b, out=y)


@where_available
def mul(a: Tensor, b: Tensor, y: Tensor) -> None:
    torch.mul(a, b, out=y)


@where_available
def silu(x: Tensor) -> Tensor:
    return functional.silu(x)


@where_available
def gelu(x: Tensor) -> Tensor:
    return functional.gelu(x, approximate="tanh")


@where_available
def silu_mul(gate: Tensor, up: Tensor, y: Tensor) -> None:
    torch.mul(functional.silu(gate), up, out=y)


@where_available
def sum_squares(x: Tensor) -> Tensor:
    return torch.dot(x, x)


@where_available
def softmax(x: Tensor) -> Tensor:
    return torch.softmax(x, -1)


@where_available
def rmsnorm(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return functional.rms_norm(x, w.shape, w, eps)


@where_available
def layernorm(x: Tensor, w: Tensor, bias: Tensor, eps: float) -> Tensor:
    return functional.layer_norm(x, w.shape, w, bias, eps)


@functools.lru_cache(maxsize=1)
def _turns(tokens: int, dim: int, pos: int, theta: float, device: Any) -> tuple[Tensor, Tensor]:
    """Models keep these tables, so making them is not timed."""
    frequencies = theta ** (-torch.arange(0, dim, 2, dtype=torch.float64) / dim)
    angles = torch.arange(pos, pos + tokens, dtype=torch.float64)[:, None, None] * frequencies
    return angles.cos().float().to(device), angles.sin().float().to(device)


@where_available
def rope(x: Tensor, pos: int, theta: float, interleaved: int) -> Tensor:
    cos, sin = _turns(x.shape[0], x.shape[2], pos, theta, x.device)
    a, b = (x[..., 0::2], x[..., 1::2]) if interleaved else x.chunk(2, -1)
    turned = (a * cos - b * sin, a * sin + b * cos)
    return (torch.stack(turned, -1).flatten(-2) if interleaved else torch.cat(turned, -1)).to(
        x.dtype
    )


@where_available
def matvec(a: Tensor, x: Tensor, y: Tensor) -> None:
    torch.mv(a, x, out=y)


@where_available
def matmul(
    a: Tensor,
    b: Tensor,
    c: Tensor,
    trans_a: int,
    trans_b: int,
    batch: int,
    alpha: float,
    beta: float,
) -> None:
    a, b = a.mT if trans_a else a, b.mT if trans_b else b
    if alpha != 1 or beta != 0:
        c.baddbmm_(a, b, alpha=alpha, beta=beta)
    elif batch == 1:
        torch.mm(a[0], b[0], out=c[0])
    else:
        torch.bmm(a, b, out=c)


@where_available
def dense(x: Tensor, w: Tensor, bias: Tensor, y: Tensor) -> None:
    torch.addmm(bias, x, w.T, out=y)


@where_available
def matmul_bias_relu_sum(a: Tensor, b: Tensor, bias: Tensor) -> Tensor:
    return torch.addmm(bias, a, b).relu_().sum()


@where_available
def attention_scores(q: Tensor, k: Tensor, s: Tensor, kv_heads: int, dim: int) -> None:
    grouped = s.view(kv_heads, -1, s.shape[-1])
    grouped.baddbmm_(q.view(kv_heads, -1, dim), k.mT, beta=0, alpha=1 / math.sqrt(dim))


@where_available
def weighted_sum(p: Tensor, v: Tensor, o: Tensor, kv_heads: int, dim: int) -> None:
    torch.bmm(p.view(kv_heads, -1, p.shape[-1]), v, out=o.view(kv_heads, -1, dim))


@where_available
def conv2d(
    x: Tensor, w: Tensor, stride: int, stride_w: int, pad: int, pad_w: int, dilation: int, nchw: int
) -> Tensor:
    if not nchw:
        x, w = x.permute(0, 3, 1, 2), w.permute(0, 3, 1, 2)
    y = functional.conv2d(x, w, None, (stride, stride_w), (pad, pad_w), dilation)
    return y if nchw else y.permute(0, 2, 3, 1)


@functools.lru_cache(maxsize=1)
def _mask(q_len: int, kv_len: int, causal: int, window: int, dtype: Any, device: Any) -> Tensor:
    """Models make it once for all their layers, so that is not timed."""
    hidden = torch.full((q_len, kv_len), -math.inf, dtype=dtype, device=device)
    ahead = hidden.triu(kv_len - q_len + 1 if causal else kv_len)
    return ahead + hidden.tril(kv_len - q_len - window) if window else ahead


@where_available
def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    heads: int,
    kv_heads: int,
    q_len: int,
    kv_len: int,
    kv_cap: int,
    causal: int,
    scale: float,
    window: int,
) -> Tensor:
    """PyTorch's own `is_causal` lines the first query up with the first key, and ours the last."""
    attend = functional.scaled_dot_product_attention
    first = max(kv_len - q_len + 1 - window, 0) if window else 0
    if first or kv_cap > kv_len:
        k, v = k[:, :, first:kv_len], v[:, :, first:kv_len]
    options: Any = {"scale": scale, "enable_gqa": True} if heads != kv_heads else {"scale": scale}
    if 0 < window < kv_len and q_len > 1:
        mask = _mask(q_len, kv_len - first, causal, window, q.dtype, q.device)
        return attend(q, k, v, mask, **options)
    if causal and 1 < q_len < kv_len:
        bias = importlib.import_module("torch.nn.attention.bias")
        return attend(q, k, v, bias.causal_lower_right(q_len, kv_len), **options)
    return attend(q, k, v, is_causal=bool(causal) and q_len > 1, **options)


@where_available
def topk(x: Tensor, k: int) -> tuple[Tensor, Tensor]:
    values, indices = torch.topk(x, k)
    return values, indices.int()


@where_available
def cumsum(x: Tensor) -> Tensor:
    return torch.cumsum(x, -1, dtype=torch.float32).to(x.dtype)


@where_available
def add_rmsnorm(x: Tensor, w: Tensor, residual: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    total = x + residual
    return functional.rms_norm(total, w.shape, w, eps), total


@where_available
def embedding(table: Tensor, ids: Tensor, y: Tensor) -> None:
    torch.index_select(table, 0, ids, out=y)


@where_available
def transpose(x: Tensor, y: Tensor) -> None:
    y.copy_(x.mT)


@where_available
def sample(logits: Tensor, coins: Tensor, temperature: float, top_k: int, top_p: float) -> Tensor:
    if temperature == 0:
        return logits.argmax(-1).int()
    scores = logits.float() / temperature
    if 0 < top_k < scores.shape[-1]:
        scores = scores.masked_fill(scores < scores.topk(top_k).values[:, -1:], -math.inf)
    p = scores.softmax(-1)
    if top_p < 1:
        ranked = p.sort(descending=True).values
        last = (ranked.cumsum(-1)[:, :-1] < top_p).sum(-1, keepdim=True)
        p = p.masked_fill(p < ranked.gather(-1, last), 0)
    sums = p.cumsum(-1).masked_fill(p == 0, -1)
    return (sums >= coins[:, None] * sums.amax(-1, keepdim=True)).byte().argmax(-1).int()


@where_available
def moe_route(
    logits: Tensor,
    bias: Tensor,
    k: int,
    renormalize: int,
    sigmoid: int,
    biased: int,
    expert_groups: int,
    kept_groups: int,
    scale: float,
) -> tuple[Tensor, Tensor]:
    scores = logits.float().sigmoid() if sigmoid else logits.softmax(-1, dtype=torch.float32)
    choices = scores + bias if biased else scores
    if expert_groups > 1:
        grouped = choices.view(len(logits), expert_groups, -1)
        merits = grouped.topk(min(1 + biased, grouped.shape[-1])).values.sum(-1)
        dropped = torch.ones_like(merits, dtype=torch.bool).scatter(
            1, merits.topk(kept_groups).indices, False
        )
        choices = grouped.masked_fill(dropped[..., None], -math.inf).flatten(1)
    ids = choices.topk(k).indices
    weights = scores.gather(1, ids)
    if renormalize:
        weights = weights / weights.sum(-1, keepdim=True)
    return (weights if scale == 1 else weights * scale).to(logits.dtype), ids.int()


@where_available
def grouped_matmul(x: Tensor, w: Tensor, offsets: Tensor, y: Tensor) -> None:
    """A product for each expert, as in the models of transformers."""
    starts = offsets.tolist()
    for expert, weights in enumerate(w):
        rows = slice(starts[expert], starts[expert + 1])
        if rows.start < rows.stop:
            torch.mm(x[rows], weights.T, out=y[rows])


@where_available
def grouped_mm(x: Tensor, w: Tensor, offsets: Tensor) -> Tensor:
    return torch._grouped_mm(x, w.mT, offs=offsets[1:])


@contextlib.contextmanager
def _only(backend: str) -> Iterator[None]:
    choice = importlib.import_module("torch.nn.attention")
    with choice.sdpa_kernel(getattr(choice.SDPBackend, backend)), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@where_available
def flash_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    heads: int,
    kv_heads: int,
    q_len: int,
    kv_len: int,
    kv_cap: int,
    causal: int,
    scale: float,
) -> Tensor:
    if causal and 1 < q_len < kv_len and q.shape[-1] % 8 == 0:
        # Unlike the public function, FlashAttention itself lines up the last query and key.
        flash = torch.ops.aten._scaled_dot_product_flash_attention
        return flash(q, k[:, :, :kv_len], v[:, :, :kv_len], is_causal=True, scale=scale)[0]
    with _only("FLASH_ATTENTION"):
        return attention(q, k, v, heads, kv_heads, q_len, kv_len, kv_cap, causal, scale, 0)


@where_available
def cudnn_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    heads: int,
    kv_heads: int,
    q_len: int,
    kv_len: int,
    kv_cap: int,
    causal: int,
    scale: float,
) -> Tensor:
    if causal and 1 < q_len < kv_len:
        mask = _mask(q_len, kv_len, causal, 0, q.dtype, q.device)
        with _only("CUDNN_ATTENTION"):
            return functional.scaled_dot_product_attention(
                q,
                k[:, :, :kv_len],
                v[:, :, :kv_len],
                mask,
                scale=scale,
                enable_gqa=heads != kv_heads,
            )
    with _only("CUDNN_ATTENTION"):
        return attention(q, k, v, heads, kv_heads, q_len, kv_len, kv_cap, causal, scale, 0)
