"""Small input files for the benchmark commands."""

import csv
import json


def write_table(path, header, *rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    return path


def read_table(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def parsed(result, exit_code=0):
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout)
