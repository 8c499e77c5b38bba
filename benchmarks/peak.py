"""How near the image encoder comes to the fastest matrix product on this processor."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from pointspeak.encoders import DEFAULT_MODEL, load_encoder
from pointspeak.encoders.architecture import read_tower
from pointspeak.encoders.checkpoint import find_checkpoint
from pointspeak.encoders.int8 import int8_sums
from pointspeak.encoders.runtime import CORES, compile_model, has_bf16, ov

SIDE = 1536


def measure() -> dict[str, Any]:
    """Billions of operations a second. A multiplication and an addition count as two."""
    peaks = _peaks()
    # Noise has no blank patch, so the encoder can skip nothing.
    pictures = np.random.default_rng(0).integers(0, 256, (4 * CORES, 224, 224, 3), np.uint8)
    rows = []
    for precision in ("auto", "half", "fp32"):
        encoder = load_encoder(DEFAULT_MODEL, device="cpu", precision=precision)
        speed = len(pictures) * _calls_a_second(encoder.encode_images, pictures)
        arithmetic = _arithmetic(precision)
        rows.append(
            {
                "precision": precision,
                "arithmetic": arithmetic,
                "pictures_per_second": round(speed, 1),
                "encoder": round(speed * _operations_a_picture() / 1e9),
                "peak": round(peaks[arithmetic] / 1e9),
            }
        )
    return {"rows": rows}


def _arithmetic(precision: str) -> str:
    """What the encoder's large products run in."""
    if precision == "auto" and int8_sums():
        return "int8"
    return "bf16" if precision != "fp32" and has_bf16() else "fp32"


def _operations_a_picture() -> int:
    tower = read_tower(find_checkpoint(DEFAULT_MODEL), "vision")
    tokens, width = (tower.image_size // tower.patch_size) ** 2, tower.width
    patches = 2 * tokens * 3 * tower.patch_size**2 * width
    # Attention's four projections, a perceptron four times as wide, and attention itself.
    return patches + tower.layers * (24 * tokens * width**2 + 4 * tokens**2 * width)


def _peaks() -> dict[str, float]:
    """The best of OpenVINO and PyTorch on all cores, for each arithmetic."""
    import torch

    matrix = np.random.default_rng(0).normal(size=(SIDE, SIDE)).astype(np.float32)
    tensor = torch.from_numpy(matrix)

    def in_torch(product: Callable[..., object], dtype: torch.dtype) -> float:
        return _calls_a_second(product, tensor.to(dtype), tensor.to(dtype))

    def in_openvino(*, exact: bool) -> float:
        # A chain, so that copying the input and the output costs next to nothing.
        node = given = ov.opset13.parameter(matrix.shape, np.float32)
        for _ in range(8):
            weights = ov.opset13.constant(matrix / np.float32(np.sqrt(SIDE)))
            node = ov.opset13.relu(ov.opset13.matmul(node, weights, False, True))
        network = compile_model(ov.Model([node], [given]), exact=exact)
        return 8 * CORES * _calls_a_second(lambda: list(network.map([matrix] * CORES)))

    products = {
        "fp32": max(in_torch(torch.mm, torch.float32), in_openvino(exact=True)),
        "int8": in_torch(torch._int_mm, torch.int8),
    }
    if has_bf16():
        products["bf16"] = max(in_torch(torch.mm, torch.bfloat16), in_openvino(exact=False))
    return {arithmetic: count * 2 * SIDE**3 for arithmetic, count in products.items()}


def _calls_a_second(function: Callable[..., object], *arguments: object) -> float:
    """By the fastest of three calls, after one to warm up."""
    function(*arguments)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return 1 / min(times)
