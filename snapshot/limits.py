"""Sizes past which input is refused. Each is well above what real files need."""

MIB = 1024 * 1024

MAX_PAGE_BYTES = 64 * MIB  # one document after decompression; large 10-Ks reach about 30 MB
MAX_PDF_INFLATED_BYTES = 256 * MIB  # all of a PDF's compressed streams but its pictures
MAX_LINE_BYTES = 128 * MIB  # one JSONL line, which may hold a whole page with escapes
MAX_JSON_BYTES = 512 * MIB  # a JSON file or archive member that must be parsed in one piece
MAX_TABLE_BYTES = 64 * MIB  # a cases, answers, history or forecasts file
MAX_NESTING = 512  # levels of HTML elements or JSON values
MAX_QUERY_CHARS = 4000
