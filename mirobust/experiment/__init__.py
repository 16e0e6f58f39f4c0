"""Studies: from a config to trials, tables and figures."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mirobust.experiment.config import Config, load_config, parse_config
    from mirobust.experiment.document import config_text
    from mirobust.experiment.results import Results, read_results, redraw, write_results
    from mirobust.experiment.study import compute, run
    from mirobust.experiment.sweep import literal

__all__ = [
    "Config",
    "Results",
    "compute",
    "config_text",
    "literal",
    "load_config",
    "parse_config",
    "read_results",
    "redraw",
    "run",
    "write_results",
]


def __getattr__(name: str) -> Any:
    # Lazy, so that a worker process starts without pandas.
    if name in __all__:
        for module in ("document", "sweep", "config", "results", "study"):
            names = vars(importlib.import_module(f"{__name__}.{module}"))
            if name in names:
                return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
