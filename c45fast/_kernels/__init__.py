"""Compiled loops, nearly all without the GIL: arrays in, arrays out, and no policy."""

from importlib.util import find_spec

if find_spec(f"{__name__}.store") is None:
    raise ImportError(
        "c45fast was imported from its source folder, where it is not compiled. Run Python from "
        "another folder or with -P, or use the `c45fast` and `pytest` commands."
    )
