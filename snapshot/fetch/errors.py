"""Ways in which a request can fail, split by what the fetcher does next."""

from snapshot.errors import ServiceError


class Busy(ServiceError):
    """The same request may succeed later. ``wait`` is the pause in seconds that was asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Stopped(ServiceError):
    """The service will refuse every further request too: a key, plan or block error."""


class OverBudget(ServiceError):
    """The request was not sent, because the run or its case has used up its allowance."""


class NotSaved(Exception):
    """A dry run has reached a request that a real run would send."""

    def __init__(self, key: str, leads_to: int) -> None:
        super().__init__(key)
        self.key = key
        self.leads_to = leads_to
