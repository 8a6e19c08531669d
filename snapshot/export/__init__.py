"""Writing a corpus out in other formats. Every format keeps each capture's basis."""

from snapshot.export.exporting import ExportSummary, export

__all__ = ["ExportSummary", "export"]
