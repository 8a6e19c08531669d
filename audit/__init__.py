"""Leak audits of pages, corpora and forecast runs.

The names here are the public API: what another package needs to add a detector.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from audit.answers import Answer
    from audit.detectors import Detector
    from audit.findings import Finding, Severity, Verdict
    from audit.reading.dossier import Dossier

__all__ = ["Answer", "Detector", "Dossier", "Finding", "Severity", "Verdict"]

# Imported on first use, so that `--help` does not wait for the word lists.
_HOMES = {
    "Answer": "answers",
    "Detector": "detectors",
    "Dossier": "reading.dossier",
    "Finding": "findings",
    "Severity": "findings",
    "Verdict": "findings",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'audit' has no attribute '{name}'")
    return getattr(import_module(f"audit.{_HOMES[name]}"), name)
