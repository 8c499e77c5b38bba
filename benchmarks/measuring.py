"""What the speed benchmarks share: fresh processes, a cold cache and the results files.

This module and its callers import nothing heavy: on Linux a child's peak memory starts from its
parent's.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pointspeak.storage import cache_dir, write_atomic

HERE = Path(__file__).parent
RESULTS = HERE.parent / "results"
COLD_PARTS = ("features", "texts")
VECTORS = {"amx_int8": "AMX", "avx512f": "AVX-512", "avx2": "AVX2"}


@dataclass(frozen=True)
class Usage:
    output: str
    seconds: float
    peak_mb: int


class Bench:
    """A scratch folder, with a cache that has the user's compiled models and no features."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._cache, self._kept = folder / "cache", folder / "kept"
        self._cache.mkdir()
        for part in cache_dir().glob("*"):
            if part.name not in COLD_PARTS:
                (self._cache / part.name).symlink_to(part.resolve())

    def keep_texts(self) -> None:
        """Have `reset` go back to the text features that are cached now."""
        shutil.copytree(self._cache / "texts", self._kept, dirs_exist_ok=True)

    def reset(self) -> None:
        for part in COLD_PARTS:
            shutil.rmtree(self._cache / part, ignore_errors=True)
        if self._kept.exists():
            shutil.copytree(self._kept, self._cache / "texts")

    def run(self, *arguments: object) -> Usage:
        """Run Python in a fresh process."""
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"POINTSPEAK_CACHE": str(self._cache)},
            stdout=subprocess.PIPE,
            text=True,
        ) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        if child.returncode:
            sys.exit(f"exit code {child.returncode} from {arguments}\n{output[-2000:]}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(output, seconds, round(peak_bytes / 1e6))

    def call(self, function: str, /, **arguments: Any) -> dict[str, Any]:
        """Call `module.function` of this folder in a fresh process: its result, and `peak_mb`."""
        usage = self.run(HERE / "measuring.py", function, json.dumps(arguments, default=str))
        return json.loads(usage.output.splitlines()[-1]) | {"peak_mb": usage.peak_mb}


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    # Virtual machines give one name to processors of which one is twice as fast as the other.
    flags = {flag for line in lines if line.startswith("flags") for flag in line.split()}
    vectors = next((f" with {name}" for flag, name in VECTORS.items() if flag in flags), "")
    return f"{os.process_cpu_count()} cores of {next(names, platform.machine())}{vectors}"


def save_rows(path: Path, section: str, rows: list[dict[str, Any]]) -> None:
    """Replace one section of a results file. Each section has its own machine."""
    saved = json.loads(path.read_text()) if path.exists() else {}
    saved.setdefault("machines", {})[section] = machine()
    write_atomic(path, f"{json.dumps(saved | {section: rows}, indent=1)}\n".encode())


if __name__ == "__main__":
    from importlib import import_module

    module, _, name = sys.argv[1].partition(".")
    print(json.dumps(getattr(import_module(module), name)(**json.loads(sys.argv[2])) or {}))
