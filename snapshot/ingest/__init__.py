"""Adding files, folders and URLs to a corpus.

The main process only finds where inputs can be cut into parts, and writes. Workers read the parts,
extract and tokenise them.
"""

from snapshot.ingest.adding import AddSummary, add_paths

__all__ = ["AddSummary", "add_paths"]
