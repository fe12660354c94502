"""The ops of training in NumPy. Only their forward passes are written out. Their gradients come
from complex steps, which are exact to rounding and share no formula with the references."""

import numpy as np

STEP = 1e-30


def gradient(function, x, passed):
    """Of the sum of `passed` times `function(x)`."""
    slopes = np.empty_like(x)
    for index in np.ndindex(x.shape):
        moved = x.astype(complex)
        moved[index] += STEP * 1j
        slopes[index] = np.sum(passed * function(moved).imag) / STEP
    return slopes


def gradients(function, passed, **inputs):
    return {
        f"d{name}": gradient(lambda moved, name=name: function(**inputs | {name: moved}), x, passed)
        for name, x in inputs.items()
    }


def log_sum_exp(x):
    top = x.real.max(-1, keepdims=True)
    return top + np.log(np.exp(x - top).sum(-1, keepdims=True))


def capped(x, softcap):
    return softcap * np.tanh(x / softcap) if softcap else x


def cross_entropy(
    logits,
    labels,
    dloss,
    ignore_index=-100,
    mean=0,
    label_smoothing=0.0,
    z_loss=0.0,
    logit_scale=1.0,
    softcap=0.0,
):
    kept, vocab = labels != ignore_index, logits.shape[1]
    targets = (labels[:, None] == np.arange(vocab)) * (
        1 - label_smoothing
    ) + label_smoothing / vocab

    def loss(x):
        scores = capped(x * logit_scale, softcap)
        lse = log_sum_exp(scores)
        whole = (targets * (lse - scores)).sum(-1) + z_loss * lse[:, 0] ** 2
        return whole * kept / (kept.sum() if mean else 1)

    logits = np.maximum(logits, -1e30)
    return {"loss": loss(logits), "dlogits": gradient(loss, logits, dloss)}


def rmsnorm_backward(x, w, dy, eps=1e-5, weight_offset=0.0):
    def forward(x, w):
        return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + eps) * (w + weight_offset)

    return gradients(forward, dy, x=x, w=w)


def layernorm_backward(x, w, dy, eps=1e-5):
    def forward(x, w, bias):
        x = x - x.mean(-1, keepdims=True)
        return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + eps) * w + bias

    return gradients(forward, dy, x=x, w=w, bias=np.zeros_like(w))


def silu_mul_backward(gate, up, dy):
    return gradients(lambda gate, up: gate / (1 + np.exp(-gate)) * up, dy, gate=gate, up=up)


def attention_backward(q, k, v, dout, causal=0, scale=None, window=0, softcap=0.0):
    behind = np.arange(k.shape[2] - q.shape[2], k.shape[2])[:, None] - np.arange(k.shape[2])
    hidden = (behind < 0) & bool(causal) | (behind >= window) & bool(window)

    def forward(q, k, v):
        k, v = (np.repeat(cache, q.shape[1] // cache.shape[1], axis=1) for cache in (k, v))
        scores = capped(q @ k.swapaxes(2, 3) * (scale or q.shape[3] ** -0.5), softcap)
        scores = np.where(hidden, -1e30, scores)
        return np.exp(scores - log_sum_exp(scores)) @ v

    return gradients(forward, dout, q=q, k=k, v=v)


def embedding_backward(dy, ids, vocab, padding_idx=-1):
    return ((np.arange(vocab)[:, None] == ids) & (ids != padding_idx)) @ dy


def adamw(
    param,
    grad,
    m,
    v,
    lr=1e-3,
    beta1=0.9,
    beta2=0.999,
    eps=1e-8,
    weight_decay=0.01,
    step=1,
    bias_correction=1,
    grad_scale=1.0,
):
    """Algorithm 2 of Loshchilov and Hutter, with PyTorch's decay of lr times weight_decay."""
    grad = grad * grad_scale
    m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad**2
    m_hat, v_hat = (m / (1 - beta1**step), v / (1 - beta2**step)) if bias_correction else (m, v)
    change = m_hat / (np.sqrt(v_hat) + eps) + weight_decay * param
    return {"param": param - lr * change, "m": m, "v": v}


ORACLES = {
    oracle.__name__: oracle
    for oracle in (
        cross_entropy,
        rmsnorm_backward,
        layernorm_backward,
        silu_mul_backward,
        attention_backward,
        embedding_backward,
        adamw,
    )
}

EVERY_OPTION = {"mean": 1, "label_smoothing": 0.1, "z_loss": 0.01, "logit_scale": 0.7}
LATE_STEP = {"step": 700, "lr": 0.1, "beta1": 0.8, "beta2": 0.95, "eps": 0.01, "weight_decay": 0.5}
# The ops with saved inputs are in f32, for a rounded o is not quite the function's.
VARIANTS = [
    ("cross_entropy", EVERY_OPTION | {"softcap": 2.0, "ignore_index": 1}, "peaked", "f16"),
    ("cross_entropy", EVERY_OPTION, "large", "bf16"),
    ("cross_entropy", {"ignore_index": -1}, "masked", "f32"),
    ("cross_entropy", {"has_ignored": 0}, "shifted", "f32"),
    ("rmsnorm_backward", {"eps": 1e-3, "weight_offset": 1.0}, "tiny", "f32"),
    ("layernorm_backward", {"eps": 1e-3}, "zeros", "f32"),
    ("silu_mul_backward", {}, "large", "f16"),
    ("attention_backward", {"heads": 4, "kv_heads": 2, "causal": 1, "base2": 1}, "signed", "f32"),
    ("attention_backward", {"window": 3, "softcap": 2.0, "scale": 0.7}, "normal", "f32"),
    (
        "attention_backward",
        {"batch": 1, "heads": 1, "q_len": 70, "kv_len": 131, "dim": 2, "causal": 1},
        "signed",
        "f32",
    ),
    ("embedding_backward", {"tokens": 90, "padding_idx": 0}, "exact", "bf16"),
    ("adamw", LATE_STEP | {"grad_scale": 0.3}, "outliers", "bf16"),
    ("adamw", {"bias_correction": 0}, "tiny", "f32"),
    ("adamw", {"step": 2}, "zeros", "f16"),
]
