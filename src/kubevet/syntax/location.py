"""A place in a file."""

import re
from typing import NamedTuple

_TOKEN = r""""(?:[^"\\]|\\.)*"?|'[^']*'?|\{\{.*\}\}|.+?(?=:\s|:$|\s+#|, |[\]}]+(?:,|$)|\s*$)"""


class Location(NamedTuple):
    """Lines and columns count from 1. `source` is None where the text must not be shown."""

    file: str
    line: int | None = None
    column: int | None = None
    source: str | None = None
    offset: int = 0

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def __repr__(self) -> str:
        return f"Location({self.file!r}, {self.line}, {self.column})"

    def without_excerpt(self) -> "Location":
        return Location(self.file, self.line, self.column)

    def excerpt(self) -> tuple[str, str, str] | None:
        """The line in three parts: before the token at this place, the token, and after it."""
        if self.source is None:
            return None
        reach = 2000  # a minified file is one long line
        before = self.source[max(self.offset - reach, 0) : self.offset].rpartition("\n")[2]
        rest = self.source[self.offset : self.offset + reach].partition("\n")[0]
        token = re.match(_TOKEN, rest)
        length = token.end() if token else 0
        return before, rest[:length], rest[length:]
