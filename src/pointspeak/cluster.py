"""Running a pipeline on Ray Data. Each worker loads the model once and reads its own files."""

import logging
import math
import os
import pickle
import secrets
import socket
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from pointspeak.errors import ModelError, PointspeakError, UsageError
from pointspeak.extras import require_extra
from pointspeak.pipeline import Pipeline
from pointspeak.recipes import Recipe

# A task is done again if its worker dies, so it should be short; but each costs some milliseconds.
MOST_JOBS_IN_A_TASK = 32
MOST_TASKS = 50_000
# Ray would repeat forever a task whose file kills every worker, as by using all its memory.
ATTEMPTS = 2
RESULTS_IN_A_ROW = 256

_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would upload the working folder, which may be the user's collection.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Ray prints its notices to standard output, among the results.
    "RAY_DEDUP_LOGS": "1",
    "RAY_DEDUP_LOGS_SKIP_REGEX": ".*",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
}
# What keeps a cluster on loopback, and closed to the machine's other users.
_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
_HOME = ("HOME", "USERPROFILE")


def map_on_cluster[Job, Result](
    address: str,
    pipeline: Pipeline,
    work: Callable[[Pipeline, Iterable[Job]], Iterable[Result]],
    jobs: Sequence[Job],
    failed: Callable[[Job, str], Result],
) -> Generator[Result]:
    """Yield what `work(pipeline, jobs)` would, in the same order and exactly once.

    A job that keeps killing its workers gives `failed(job, cause)`.
    """
    if not jobs:
        return
    with connected(address) as ray:
        import pyarrow as pa

        on_gpus = pipeline.encoder.device.startswith("cuda")
        resource = "GPU" if on_gpus else "CPU"
        if not (slots := int(ray.cluster_resources().get(resource, 0))):
            raise ModelError(f"the Ray cluster has no {resource}: add one, or change --device")
        size = min(math.ceil(len(jobs) / (4 * slots)), MOST_JOBS_IN_A_TASK)
        size = max(size, math.ceil(len(jobs) / MOST_TASKS))
        tasks = enumerate(batched(jobs, size, strict=False))
        blocks = [pa.table({"jobs": [pickle.dumps(task)]}) for task in tasks]
        dataset = ray.data.from_arrow(blocks)
        context = dataset.context
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        start = partial(_start, pipeline.recipe, pipeline.settings, pipeline.embedder.key)
        tally = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Tally).remote()
        done = dataset.map_batches(
            _Worker,
            fn_constructor_args=(start, work, failed, tally),
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(
                min_size=1, initial_size=min(slots, len(blocks)), max_size=len(blocks)
            ),
            num_cpus=1,
            num_gpus=int(on_gpus),
        )
        try:
            for batch in done.iter_batches(batch_size=None, batch_format="pyarrow"):
                for message in batch["results"].to_pylist():
                    # Made by our own workers, never taken from a file.
                    results = pickle.loads(message)
                    if isinstance(results, PointspeakError):
                        raise results
                    yield from results
        except ray.exceptions.RayError as error:
            raise ModelError(f"the Ray cluster failed: {error}") from error


class _Tally:
    """Outlives the workers, and so knows what they were doing when they died."""

    def __init__(self) -> None:
        self._counts: Counter[object] = Counter()

    def add(self, key: object, amount: int) -> int:
        self._counts[key] += amount
        return self._counts[key]


class _Worker:
    def __init__(
        self,
        start: Callable[[], Pipeline],
        work: Callable[[Pipeline, Iterable[Any]], Iterable[Any]],
        failed: Callable[[Any, str], Any],
        tally: Any,
    ) -> None:
        self._pipeline, self._work, self._failed, self._tally = cache(start), work, failed, tally

    def __call__(self, batch: Any) -> Iterator[dict[str, list[bytes]]]:
        try:
            for task, jobs in map(pickle.loads, batch["jobs"].to_pylist()):
                for results in batched(self._do(task, jobs), RESULTS_IN_A_ROW, strict=False):
                    yield {"results": [pickle.dumps(results)]}
        except PointspeakError as error:
            yield {"results": [pickle.dumps(error)]}

    def _do(self, task: int, jobs: Sequence[Any]) -> Iterator[Any]:
        if self._count(task, 1) == 1:
            yield from self._work(self._pipeline(), jobs)
            return
        # A worker died on this task. One job at a time shows whether a file is to blame.
        for place, job in enumerate(jobs):
            if self._count((task, place), 1) > ATTEMPTS:
                yield self._failed(job, "workers keep dying on it; it may need more memory")
            else:
                yield from self._work(self._pipeline(), [job])
                self._count((task, place), -1)

    def _count(self, key: object, amount: int) -> int:
        import ray

        return ray.get(self._tally.add.remote(key, amount))


def _start(recipe: Recipe, settings: dict[str, Any], key: str) -> Pipeline:
    pipeline = Pipeline(recipe, **settings)
    if pipeline.embedder.key != key:
        raise ModelError(
            f"a worker makes features with `{pipeline.embedder.key}`, and this machine with "
            f"`{key}`: install the same release and model on every machine"
        )
    # Ray gives each worker one core; a GPU's worker draws while it waits.
    pipeline.threads = 1 if pipeline.encoder.device == "cpu" else 4
    return pipeline


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield `ray`, connected. A connection that the caller has made is used and left open."""
    require_extra("ray", "--ray", "ray")
    with ExitStack() as stack:
        stack.enter_context(_environment(_SETTINGS | (_PRIVATE if address == "local" else {})))
        import ray
        import ray.data

        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            with _without_notice(b"RAY_BACKEND_LOG_LEVEL"):
                if address == "local":
                    _start_local(ray, Path(stack.enter_context(TemporaryDirectory())), quiet)
                else:
                    _join(ray, address, quiet)
        yield ray


@contextmanager
def _without_notice(words: bytes) -> Iterator[None]:
    """Drop lines from standard error. Ray's C++ logger announces that it was told to be quiet."""
    with TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as errors:
        sys.stderr.flush()
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(errors.fileno(), 2)
            held.seek(0)
            errors.writelines(line for line in held if words not in line)


def _join(ray: Any, address: str, options: dict[str, Any]) -> None:
    if "://" in address:
        raise UsageError(
            "Ray Data cannot run through Ray Client: run this on a machine of the cluster, "
            "with --ray auto or --ray HOST:PORT"
        )
    host, _, port = address.rpartition(":")
    if address != "auto" and not (host and port.isdecimal() and int(port) < 2**16):
        raise UsageError(f"--ray takes auto, local or HOST:PORT, not {address!r}")
    try:
        if address != "auto":
            # Ray would go on trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, **options)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise ModelError(f"cannot join the Ray cluster at {address}: {error}") from error


def _start_local(ray: Any, scratch: Path, options: dict[str, Any]) -> None:
    # Ray asks the clouds' metadata addresses where it runs, even with its statistics off, unless
    # its home folder has this file. The workers get the real home back, for the caches.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")
    real_home = dict.fromkeys(_HOME, str(Path.home()))
    # If Ray was imported earlier, it has read its settings already.
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
    with _environment(dict.fromkeys(_HOME, str(scratch))):
        ray.init(
            "local",
            num_cpus=os.process_cpu_count(),
            include_dashboard=False,
            runtime_env={"env_vars": real_home},
            **options,
        )


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
