"""Standard output and standard error."""

import os
import sys

from kubevet.model.inert import inert


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def write(text: str) -> None:
    """Always UTF-8, and whole: an unbuffered stream may take only part of what it is given."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        output.write(text.encode(errors="backslashreplace"))


def complain(label: str, message: str) -> None:
    for line in message.split("\n"):
        print(f"kubevet: {label}: {inert(line)}", file=sys.stderr)
