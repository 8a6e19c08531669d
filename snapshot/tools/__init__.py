"""A sealed corpus as tools for an agent written in Python."""

from snapshot.tools.toolkit import Toolkit, Tools

__all__ = ["Toolkit", "Tools"]
