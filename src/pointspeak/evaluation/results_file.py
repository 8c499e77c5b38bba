"""The results file: one JSON object a line, and one line for each distinct setup."""

import json
from pathlib import Path
from typing import Any

from filelock import FileLock

from pointspeak.errors import UsageError
from pointspeak.storage import cache_dir, fingerprint, write_atomic

type Record = dict[str, Any]


def read_results(path: Path) -> list[Record]:
    """The file's records; none if it does not exist yet."""
    if not path.exists():
        return []
    try:
        records = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        if all(isinstance(record["setup"], dict) for record in records):
            return records
    except ValueError, LookupError, TypeError:
        pass
    raise UsageError(f"{path} is not a results file, so it is left as it is")


def save_result(path: Path, record: Record) -> None:
    """Add a record, in place of an earlier one of the same setup. Safe from several processes."""
    path = path.resolve()
    with FileLock(cache_dir() / "locks" / fingerprint(str(path))):
        records = read_results(path)
        setups = [earlier["setup"] for earlier in records]
        if record["setup"] in setups:
            records[setups.index(record["setup"])] = record
        else:
            records.append(record)
        write_atomic(path, "".join(f"{json.dumps(row)}\n" for row in records).encode())
