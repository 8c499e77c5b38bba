import subprocess
import sys

import pytest

from pointspeak.storage import atomic_path, build_once, cache_dir, write_atomic

BUILDER = """
import os, sys, time
from pathlib import Path
from pointspeak.storage import build_once
def build(path):
    path.write_text("half")
    print("building", flush=True)
    time.sleep(float(sys.argv[2]))
    path.write_text("whole")
print(build_once(Path(sys.argv[1]), build).read_text())
"""


def builder(path, seconds):
    command = [sys.executable, "-c", BUILDER, str(path), str(seconds)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_the_cache_can_be_moved(empty_cache):
    assert cache_dir() == empty_cache


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "new" / "file.txt"
    write_atomic(path, b"old")

    def fail():
        with atomic_path(path) as scratch:
            scratch.write_bytes(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_a_killed_build_is_done_again(tmp_path):
    with builder(tmp_path / "model", 60) as process:
        assert process.stdout.readline() == "building\n"
        process.kill()
    assert build_once(tmp_path / "model", lambda path: path.write_text("new")).read_text() == "new"
    assert not list(tmp_path.glob(".partial*"))


def test_one_of_several_first_runs_builds(tmp_path):
    processes = [builder(tmp_path / "model", 0.5) for _ in range(3)]
    outputs = sorted(process.communicate()[0] for process in processes)
    assert outputs == ["building\nwhole\n", "whole\n", "whole\n"]
