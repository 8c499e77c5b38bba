"""The LanceDB table that is searched. It follows the catalog, and can be made again from it."""

import math
import os
import shutil
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.catalog import Catalog
from pointspeak.progress import announce

if TYPE_CHECKING:
    from lancedb.table import Table

FOLDER_NAME = "search.lancedb"
# Up to here every vector is compared, which is exact and fast enough.
APPROXIMATE_FROM = 50_000
# Words lie far from all pictures, so their best matches are spread over many partitions.
PROBED_PARTITIONS = 128
CANDIDATES = 100
# Newer rows are compared one by one until there are this many. Then they become a layer of the
# partitions, and each layer costs every search some time.
ROWS_IN_A_LAYER = 256
MOST_LAYERS = 16
ROWS_IN_A_STEP = 4096
# A search that is under way may still be reading an old version's files.
KEEP_OLD_VERSIONS = timedelta(minutes=10)


class Vectors:
    """The catalog's objects that one embedder made: `id`, `pooled` and any `descriptor`.

    Each embedder has its own table, so features of two never meet.
    """

    def __init__(self, catalog: Catalog, embedder: str) -> None:
        self._catalog, self._embedder = catalog, embedder
        self._folder = catalog.folder / FOLDER_NAME
        self._path = self._folder / f"{embedder}.lance"

    def is_behind(self) -> bool:
        if self._catalog.value("SELECT 1 FROM removed LIMIT 1"):
            return True
        if state := self._state():
            return state["last"] != self._last_id()
        return bool(
            self._catalog.read("SELECT 1 FROM files WHERE embedder = ? LIMIT 1", self._embedder)
        )

    def catch_up(self) -> None:
        """The caller holds the index's lock. If this is interrupted, it can simply be repeated."""
        if not self.is_behind():
            return
        if (state := self._state()) is None:
            vars(self).pop("_table", None)
            if self._folder.exists():
                shutil.rmtree(self._folder)
            state = {"embedder": self._embedder, "last": 0, "partitioned": 0}
        last = self._last_id()
        removed = self._catalog.read("SELECT id FROM removed")
        if state["last"]:
            # What an interrupted run had added.
            self._table.delete(f"id > {state['last']}")
            for some in batched(removed, 50_000, strict=False):
                self._table.delete(f"id IN ({', '.join(str(number) for (number,) in some)})")
        self._append(after=state["last"])
        if self._path.exists():
            state["partitioned"] = self._tidy(state["partitioned"])
        self._catalog.set("vectors", state | {"last": last})
        self._catalog.write("DELETE FROM removed WHERE id = ?", removed)

    def nearest(self, query: Floats, count: int, *, by_shape: bool) -> list[tuple[int, float]]:
        """Ids with their cosines, best first."""
        if self._state() is None:
            return []
        column = self._columns[-1 if by_shape else 0]
        search: Any = self._table.search(_padded(query), column)
        found = (
            search.distance_type("cosine")
            .nprobes(PROBED_PARTITIONS)
            .refine_factor(max(math.ceil(CANDIDATES / count), 3))
            .select(["id", "_distance"])
            .limit(count)
            .to_arrow()
        )
        cosines = (1 - distance for distance in found["_distance"].to_pylist())
        return list(zip(found["id"].to_pylist(), cosines, strict=True))

    def _state(self) -> dict[str, Any] | None:
        """How far the table has come; None if there is none."""
        state = self._catalog.setting("vectors")
        usable = state and state["embedder"] == self._embedder and self._path.exists()
        return state if usable else None

    def _last_id(self) -> int:
        """The greatest id that any object has had."""
        return self._catalog.value("SELECT seq FROM sqlite_sequence WHERE name = 'objects'") or 0

    @cached_property
    def _table(self) -> Table:
        return self._database().open_table(self._embedder)

    @property
    def _columns(self) -> list[str]:
        return self._table.schema.names[1:]

    def _database(self) -> Any:
        # It warns of each partition that an update leaves alone.
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb

        return lancedb.connect(self._folder.absolute(), read_consistency_interval=timedelta(0))

    def _append(self, after: int) -> None:
        import pyarrow as pa

        query = "SELECT id FROM objects WHERE id > ? AND embedder = ? ORDER BY id"
        ids = [number for (number,) in self._catalog.read(query, after, self._embedder)]
        if not ids:
            return

        def batch(some: Sequence[int]) -> pa.RecordBatch:
            features = self._catalog.features(some)
            columns = {"pooled": _padded(features.pooled)}
            if features.likeness.size:
                columns["descriptor"] = _padded(features.descriptors)
            lists = {
                name: pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
                for name, vectors in columns.items()
            }
            return pa.record_batch({"id": pa.array(some)} | lists)

        schema = batch(ids[:1]).schema
        batches = map(batch, batched(ids, ROWS_IN_A_STEP, strict=False))
        rows = pa.RecordBatchReader.from_batches(schema, batches)
        if after:
            self._table.add(rows)
        else:
            self._database().create_table(self._embedder, rows, schema)

    def _tidy(self, partitioned: int) -> int:
        """Returns the number of rows that the partitions were last chosen for."""
        rows = self._table.count_rows()
        state = self._table.index_stats("pooled_idx")
        layered = state is not None and (state.num_indices or 0) > MOST_LAYERS
        if rows >= max(APPROXIMATE_FROM, 0 if layered else 2 * partitioned):
            from lancedb.index import IvfRq

            announce(f"Arranging {rows:,} objects for fast search.")
            partitions = round(math.sqrt(rows) / 4)
            config = IvfRq("cosine", partitions, num_bits=4, max_iterations=15, sample_rate=128)
            for column in self._columns:
                self._table.create_index(column, config=config, replace=True)
            partitioned = rows
        elif state is not None and 0 < state.num_unindexed_rows < ROWS_IN_A_LAYER:
            return partitioned
        self._table.optimize(
            cleanup_older_than=KEEP_OLD_VERSIONS,
            # By default, each new file would have up to a million rows written again.
            compaction_options={"target_rows_per_fragment": 4 * ROWS_IN_A_STEP},
        )
        return partitioned


def _padded(vectors: Floats) -> Floats:
    """RaBitQ needs a multiple of eight numbers; zeros change no cosine."""
    widths = [(0, 0)] * (vectors.ndim - 1) + [(0, -vectors.shape[-1] % 8)]
    return np.pad(vectors, widths)
