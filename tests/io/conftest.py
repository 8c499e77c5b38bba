import pytest

from pointspeak.io import bounds, meshes, tokens
from pointspeak.io.readers import lzf, ply_elements, table_layout


@pytest.fixture(params=["interpreted", "compiled, in small blocks"])
def either_parser(request, monkeypatch):
    compile = request.param != "interpreted"
    for module in (tokens, lzf, ply_elements, table_layout):
        monkeypatch.setattr(module, "is_worth_compiling", lambda size: compile)
    for module in (bounds, meshes):
        monkeypatch.setattr(module, "is_busy", lambda size: compile)
    if compile:
        monkeypatch.setattr(tokens, "TEXT_BLOCK_BYTES", 101)
