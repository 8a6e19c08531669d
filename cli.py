"""The two console scripts, each assembled from its package's ``commands`` folder."""

from snapshot.console import CommandFolder

snapshot = CommandFolder(
    "snapshot",
    package="snapshot.commands",
    help="Build, search and serve a corpus as it stood at a past instant.",
)
audit = CommandFolder(
    "audit",
    package="audit.commands",
    help="Find the pages and forecast runs that give away a quarter's results.",
)
