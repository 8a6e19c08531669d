"""One family of errors, split by what the caller can do next."""

from os import PathLike


class SnapshotError(Exception):
    """A failure with a message for the user: what went wrong, then what to do."""


class InputError(SnapshotError):
    """A file or argument cannot be used as it is. The message starts with its place."""

    def __init__(
        self, message: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = f"{path}, line {line}" if line else path
        super().__init__(f"{place}: {message}" if path else message)


class LimitError(InputError):
    """Input is past one of the limits in ``snapshot.limits``."""


class SealError(SnapshotError):
    """The request needs a seal that the corpus lacks, or breaks the one that it has."""


class NotAvailable(SnapshotError):
    """The view has no such page. Unknown, later and withheld pages all read the same."""


class ServiceError(SnapshotError):
    """An outside service failed or refused a request."""
