"""One file per source. Each yields captures, and a skip for every record that gives none."""
