"""Runs a tower in OpenVINO, in the fastest arithmetic that the processor gets right."""

import platform
from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders import shortcuts
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.base import VERSION
from pointspeak.encoders.graph import GraphOperations, build_graph
from pointspeak.encoders.int8 import Int8Operations, sums_are_exact
from pointspeak.encoders.options import Options
from pointspeak.encoders.runtime import CORES, compile_cached, has_bf16, ov
from pointspeak.encoders.tokens import Tokens, in_batches, pack
from pointspeak.progress import announce

BATCH_TOKENS = 320
"""Enough that fetching the weights no longer holds up a core. More would only add latency."""
FIRST_CALLS = 4
"""These are often a process's only calls, so each is spread over the cores. No feature moves."""


class CpuTower:
    def __init__(self, tower: Tower, options: Options) -> None:
        merged = options.merge_blank and shortcuts.find_registers(tower) is not None
        exact = options.precision == "fp32"
        int8 = options.precision == "auto" and shortcuts.bears_int8(tower) and _has_int8()

        def build() -> ov.Model:
            announce(f"Preparing the {tower.side} model for this processor. This happens once.")
            bf16 = has_bf16() and not exact
            backdrop = shortcuts.white_backdrop(tower) if merged else None
            if not int8:
                return build_graph(tower, GraphOperations(bf16=bf16), backdrop)
            ranges = shortcuts.calibrate(tower, backdrop)
            return build_graph(tower, Int8Operations(ranges, bf16=bf16), backdrop)

        key = (tower.checkpoint.identity, tower.side, VERSION, merged, int8, exact)
        self._network = compile_cached(key, build, exact=exact)
        self._input_names = [port.any_name for port in self._network.compiled.inputs]
        self._limits = chain(repeat(BATCH_TOKENS // CORES, FIRST_CALLS), repeat(BATCH_TOKENS))

    def __call__(self, items: Iterable[Tokens]) -> Floats:
        """`(items * n, dim)`. A batch holds only this call's items."""
        packs = map(pack, in_batches(items, next(self._limits)))
        jobs = ({name: packed[name] for name in self._input_names} for packed in packs)
        return np.concatenate(list(self._network.map(jobs)))


def _has_int8() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64") and sums_are_exact()
