"""What `report` and `diff` print."""

import json
import re


def rows(process):
    """The cells of a table, without its heading."""
    lines = process.stdout.partition("\n\n")[2].splitlines()[1:]
    return [re.split(r" {2,}", line.strip()) for line in lines]


def json_rows(unspool, *arguments, **options):
    lines = unspool.run(*arguments, "--json", **options).stdout.splitlines()
    return [json.loads(line) for line in lines]
