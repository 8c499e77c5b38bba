"""OpenVINO on the CPU: import it from here, and run compiled networks from any thread."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.storage import build_once, cache_dir, fingerprint

# Importing OpenVINO imports its model converter, if it can, and that reports the import to an
# analytics service. We build our graphs directly, so the converter is hidden for the moment.
_CONVERTER = "openvino.tools.ovc"
_hide_converter = _CONVERTER not in sys.modules
if _hide_converter:
    sys.modules[_CONVERTER] = None  # type: ignore[assignment]
try:
    import openvino as ov
finally:
    if _hide_converter:
        del sys.modules[_CONVERTER]

__all__ = ["Network", "compile_cached", "compile_model", "core", "has_bf16", "ov"]

type Inputs = Mapping[str, NDArray[Any]] | NDArray[Any]

CORES = os.process_cpu_count() or 1
_INSTRUCTIONS = os.environ.get("ONEDNN_MAX_CPU_ISA", "")


@cache
def core() -> ov.Core:
    return ov.Core()


def has_bf16() -> bool:
    """Whether bfloat16 is fast here. OpenVINO's own answer overlooks a cap on instructions."""
    capped = _INSTRUCTIONS.upper().startswith(("SSE", "AVX")) and not _INSTRUCTIONS.endswith("16")
    return not capped and "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class Network:
    """A compiled model with one output. Calls block, release the GIL and take a core each."""

    def __init__(self, compiled: ov.CompiledModel, blob: object = None) -> None:
        self.compiled = compiled
        self._blob = blob  # An imported model reads its weights from this memory.
        self._idle: deque[ov.InferRequest] = deque()

    def __call__(self, inputs: Inputs) -> NDArray[Any]:
        return self._finish(self._start(inputs, share=True))

    def map(self, jobs: Iterable[Inputs]) -> Iterator[NDArray[Any]]:
        """Yield each job's output in order, spreading the jobs over the idle cores."""
        running: deque[ov.InferRequest] = deque()
        try:
            for inputs in jobs:
                running.append(self._start(inputs))
                if len(running) > 2 * CORES:
                    yield self._finish(running.popleft())
            while running:
                yield self._finish(running.popleft())
        finally:
            for request in running:
                request.wait()

    def _start(self, inputs: Inputs, *, share: bool = False) -> ov.InferRequest:
        try:
            request = self._idle.pop()
        except IndexError:
            request = self.compiled.create_infer_request()
        request.start_async(inputs, share_inputs=share)
        return request

    def _finish(self, request: ov.InferRequest) -> NDArray[Any]:
        request.wait()
        output = request.get_output_tensor(0).data.copy()
        self._idle.append(request)
        return output


def _settings(exact: bool) -> dict[str, object]:
    return {
        # One thread a stream: no core ever waits for another inside a network.
        "NUM_STREAMS": str(CORES),
        "INFERENCE_NUM_THREADS": CORES,
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "bf16" if has_bf16() and not exact else "f32",
    }


def compile_model(model: ov.Model, *, exact: bool = False) -> Network:
    """Compile for this processor: in bf16 where that is fast, or always in fp32 if `exact`."""
    return Network(core().compile_model(model, "CPU", _settings(exact)))


def compile_cached(key: object, build: Callable[[], ov.Model], *, exact: bool = False) -> Network:
    """Like `compile_model(build())`, but kept on disk under `key`, which must name the model."""
    settings = _settings(exact)
    machine = (
        ov.__version__,
        core().get_property("CPU", "FULL_DEVICE_NAME") + _INSTRUCTIONS,
        core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"),
        settings["INFERENCE_PRECISION_HINT"],
    )

    def save(path: Path) -> None:
        compiled = core().compile_model(build(), "CPU", settings)
        path.write_bytes(compiled.export_model().getbuffer())

    path = build_once(cache_dir() / "networks" / f"{fingerprint(key, machine)}.blob", save)
    blob = np.memmap(path, dtype=np.uint8, mode="c")
    return Network(core().import_model(ov.Tensor(blob, shared_memory=True), "CPU", settings), blob)
