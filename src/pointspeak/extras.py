"""Telling the user how to install an optional part."""

from importlib.util import find_spec

from pointspeak.errors import ModelError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise `ModelError` unless the extra's modules can be imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise ModelError(
            f"{purpose} needs {missing[0]}, which is not installed: "
            f'run `pip install ".[{extra}]"` in a clone of pointspeak'
        )
