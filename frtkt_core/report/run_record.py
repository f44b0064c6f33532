"""The record of a comparison, with all that is needed to reproduce it."""

from dataclasses import asdict
from typing import Any

from frtkt_core import __version__
from frtkt_core.saved import FORMAT_VERSIONS, Setup, as_plain
from frtkt_core.study import Comparison


def run_record(comparison: Comparison, setup: Setup) -> dict[str, Any]:
    """The results, with the version, the settings, and each input's SHA-256."""
    given = comparison.split.given
    setup = setup.without_names(any(log.audit.named_for_students for log in given.values()))
    return {
        **comparison.to_dict(),
        "version": __version__,
        "settings_format": FORMAT_VERSIONS["settings"],
        "settings": {
            **as_plain(setup.tested_on(given.get("test"))),
            "study": as_plain(Setup(study=comparison.settings))["study"],
        },
        "logs": {part: log.summary() for part, log in given.items()},
        "side_tables": [asdict(each) for each in next(iter(given.values())).audit.side_tables],
        "inputs": [
            {**asdict(each), "log": part}
            for part, log in given.items()
            for each in log.audit.anonymous().inputs
        ],
    }
