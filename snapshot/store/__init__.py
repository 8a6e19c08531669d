"""The SQLite file: its schema, reading, writing, sealing and checking."""
