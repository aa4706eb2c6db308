"""The fast YAML reader: ryaml, behind a screen for all that it reads unlike kubectl.

Each test errs towards refusing, which only costs time: the caller then asks `exact`.
"""

import re
from typing import Any

import orjson
import ryaml

from kubevet import limits
from kubevet.syntax.scalars import resolve

REFUSED: Any = object()

# The substring test is far cheaper than its pattern, so it goes first.
_HAZARDS = [
    ("&", re.compile(r"&(?<![^\s\[{,:]&)[\w-]")),  # an anchor, so perhaps a bomb
    ("!", re.compile(r"!(?<![^\s\[{,:]!)")),  # a tag
    ("<", re.compile(r"<<\s*:")),
    ("\\", re.compile(r"\\(?:/|[xuU]0*3[aA])")),  # refused by kubectl, or a hidden colon
    ("?", re.compile(r"\?(?<!\S\?)\s|[:-] +[\[{].*\?")),
    ("- - ", re.compile("- - - - ")),
]
_MOST_BRACKETS = 1000
_TOO_INDENTED = " " * 2 * limits.NESTING
_ORJSON_DEPTH = 254
# Text to ryaml that may be a number or a boolean to Go.
_DOUBTFUL_TEXT = re.compile(rb'"([yYnN]|[-+.0-9][-+.0-9a-fA-FxXoO_]*)"')
# Whole numbers with a point, exponents, and integers near the end of the range.
_DOUBTFUL_NUMBER = re.compile(rb"[:,\[]-?(?:\d+\.0[,\]}]|[\d.]+e|\d{19})")
_NOT_FINITE = re.compile(r"\.(?:inf|Inf|INF|nan|NaN|NAN|[\d_]*[eE][-+]\d\d\d)")
_FLOW_MAPPING = re.compile(r"\{(?!\})")
_COMMENT = re.compile(r"#(?<!\S#).*")
_COMMENT_LINE = re.compile(r"^ *#.*", re.MULTILINE)


def read(text: str) -> Any:
    """The value of one document, or REFUSED."""
    if _is_hazardous(text):
        return REFUSED
    try:
        value = ryaml.loads(text)
        # Raises on dates and on keys that are not text, and, so padded, past the nesting limit.
        padded = value
        if len(text) > 2 * limits.NESTING:
            for _ in range((_ORJSON_DEPTH - limits.NESTING) // 6 + 1):
                padded = [[[[[[padded]]]]]]
        encoded = orjson.dumps([padded], option=orjson.OPT_PASSTHROUGH_DATETIME)
    except Exception:
        return REFUSED
    if _misreads_scalar(text, encoded) or _may_hide_duplicate(text, encoded):
        return REFUSED
    return value


def _is_hazardous(text: str) -> bool:
    for sign, pattern in _HAZARDS:
        if sign in text and pattern.search(text):
            return True
    return len(text) > _MOST_BRACKETS and (
        text.count("[") + text.count("{") - text.count("{}") > _MOST_BRACKETS or _TOO_INDENTED in text
    )


def _misreads_scalar(text: str, encoded: bytes) -> bool:
    for found in set(_DOUBTFUL_TEXT.findall(encoded)):
        if found.isdigit() and len(found) < 19 and not found.startswith(b"0"):
            continue  # ryaml would have made a number of it, had it not been quoted
        word = found.decode()
        if type(resolve(word)) is not str and _stands_unquoted(word, text):
            return True
    if b"null" in encoded and (_NOT_FINITE.search(text) or _FLOW_MAPPING.search(text)):
        return True  # orjson writes infinity as null, and `{a}` has a key without a colon
    return _DOUBTFUL_NUMBER.search(encoded) is not None


def _stands_unquoted(word: str, text: str) -> bool:
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        if text[start - 1 : start] in " \t\n[{,:" and text[end : end + 1] in " \t\n]},:":
            return True
        start = text.find(word, end)
    return False


def _may_hide_duplicate(text: str, encoded: bytes) -> bool:
    """A dropped key takes its colon with it. So does 12:30, which ryaml makes a number."""
    lost = text.count(":") - encoded.count(b":")
    if lost and "#" in text:
        if b"#" in encoded:
            lines = (line.strip() for line in _COMMENT_LINE.findall(text))
            comments = [line for line in lines if orjson.dumps(line)[1:-1] not in encoded]
        else:
            comments = _COMMENT.findall(text)
        lost -= "".join(comments).count(":")
    return lost != 0
