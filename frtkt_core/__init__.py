"""Ask what a tutor's logs say about what students know.

The public names are those that `__init__.pyi` imports, where type checkers and editors read them.
They load on first use, so that `frtkt --help` imports no numerical library.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.4.0"

_STUB = ast.parse(Path(__file__).with_suffix(".pyi").read_text("utf-8"))
_IMPORTS = [line for line in _STUB.body if isinstance(line, ast.ImportFrom)]
_HOME = {each.name: str(line.module) for line in _IMPORTS for each in line.names}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOME[name]), name)


def __dir__() -> list[str]:
    return __all__
