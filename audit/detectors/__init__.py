"""One file per kind of evidence. Ours register as anyone's do: through an entry point."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points

from audit.findings import Finding
from audit.reading.dossier import Dossier
from snapshot.errors import InputError

GROUP = "snapshot_audit.detectors"


@dataclass(frozen=True)
class Detector:
    """``find`` is given the pages that name a case's company.

    With ``by_time`` it shows only that a page was written after the cutoff. It is then given the
    other pages too, and whatever it finds for one cutoff it must find for every earlier one.
    """

    name: str
    version: str
    find: Callable[[Dossier], Iterable[Finding]]
    by_time: bool = False


@cache
def installed_detectors() -> tuple[Detector, ...]:
    detectors = []
    entries = sorted(entry_points(group=GROUP), key=lambda entry: entry.name)
    for entry in entries:
        try:
            detector = entry.load()
        except Exception as error:
            raise InputError(
                f"The detector {entry.value} does not load ({error}). Repair or uninstall it."
            ) from error
        if not isinstance(detector, Detector):
            raise InputError(f"{entry.value} is not an audit.Detector. Repair or uninstall it.")
        detectors.append(detector)
    if not any(entry.module.startswith(f"{__name__}.") for entry in entries):
        raise InputError("The built-in detectors are not registered. Install snapshot-audit again.")
    return tuple(detectors)
