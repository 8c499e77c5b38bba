"""Runs a tower in OpenVINO, in the fastest arithmetic that the processor gets right."""

from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders import shortcuts
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.base import VERSION
from pointspeak.encoders.graph import GraphOperations, build_graph
from pointspeak.encoders.int8 import Int8Operations, int8_sums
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
        bf16 = has_bf16() and not exact
        int8 = options.precision == "auto" and shortcuts.bears_int8(tower)

        def build() -> ov.Model:
            announce(f"Preparing the {tower.side} model for this processor. This happens once.")
            backdrop = shortcuts.white_backdrop(tower) if merged else None
            if not (int8 and int8_sums()):
                return build_graph(tower, GraphOperations(bf16=bf16), backdrop)
            ranges = shortcuts.calibrate(tower, backdrop)
            return build_graph(tower, Int8Operations(ranges, bf16=bf16), backdrop)

        key = (tower.checkpoint.identity, tower.side, VERSION, merged, int8, exact)
        self._network = compile_cached(key, build, exact=exact)
        self._input_names = [port.any_name for port in self._network.compiled.inputs]
        # In fp32 the order of a sum depends on the batch's size, so each item goes alone.
        limit = BATCH_TOKENS if bf16 else 1
        self._limits = chain(repeat(limit // CORES, FIRST_CALLS), repeat(limit))

    def __call__(self, items: Iterable[Tokens]) -> Floats:
        """`(items * n, dim)`. A batch holds only this call's items."""
        packs = map(pack, in_batches(items, next(self._limits)))
        jobs = ({name: packed[name] for name in self._input_names} for packed in packs)
        return np.concatenate(list(self._network.map(jobs)))
