"""What ``audit run`` accepts: one reader for each format, and recognising them by content."""

from audit.inputs.discovery import discover
from audit.inputs.formats import Input, read_attempts

__all__ = ["Input", "discover", "read_attempts"]
