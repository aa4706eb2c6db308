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
    ("!", re.compile(r"!(?<![^\s\[{,:]!)[!<]")),  # a standard tag; others are found afterwards
    ("<", re.compile(r"<<\s*:")),
    ("\\", re.compile(r"\\(?:/|[xuU]0*(?:3[aA]|21))")),  # refused by kubectl, or a hidden : or !
    ("?", re.compile(r"\?(?<![^\s\[{,]\?)(?<![\w)] \?)\s")),  # an explicit key, but not CEL's a ? b : c
    ("?", re.compile(r"[\[{](?<![^ \n].)(?<![^:\-\s] .)(?:.*\?|[^\]}?]*+\?)")),  # a ? in flow style
    ("- - ", re.compile("- - - - ")),
]
_ODD_LINE_ENDS = "\x85\u2028\u2029\ufeff"
_MOST_BRACKETS = 1000
_TOO_INDENTED = " " * 2 * limits.NESTING
_ORJSON_DEPTH = 254
# Text to ryaml that may be a number or a boolean to Go.
_DOUBTFUL_TEXT = re.compile(rb'"([yYnN]|[-+.0-9][-+.0-9a-fA-FxXoO_]*)"')
# The ends of real numbers. Each starts with a literal, which a search finds far faster than a class.
_FRACTION = re.compile(rb"\.(?<=\d\.)(\d++)[,\]}]")
_EXPONENT = re.compile(rb"e(?<=\de)[-+]?\d++[,\]}]")
_SPACED_FRACTION = re.compile(r"\.\d*_")
_NULL = re.compile(rb"null(?<=[:,\[]null)[,\]}]")
_TAG = re.compile(r"!(?<![^\s\[{,:]!)")
_NOT_FINITE = re.compile(r"\.(?:inf|Inf|INF|nan|NaN|NAN|[\d_]*[eE][-+]\d\d\d)")
_FLOW_MAPPING = re.compile(r"\{(?<![^\s\[{,:]\{)(?!\})")
# The first `a` of {a, a: 1}, which leaves neither a null nor a colon behind.
_FLOW_ENTRIES = r"""(?:(?:[^\[\]{},]++|\[[^\[\]]*+\]|\{[^{}]*+\})*+,){0,50}?\s*+["']?"""
_KEY_WITHOUT_COLON = re.compile(
    rf"""{_FLOW_MAPPING.pattern}{_FLOW_ENTRIES}([^\s\[\]{{}},:"']++)["']?\s*,{_FLOW_ENTRIES}\1["']?\s*:"""
)
_COMMENT = re.compile(r"#(?<!\S#).*")
# The line, and as much of it as would stand unchanged in a quoted scalar.
_COMMENT_LINE = re.compile(r"""^ *((#[^"'\\\n]*).*)""", re.MULTILINE)


def read(text: str) -> Any:
    """The value of one document, or REFUSED."""
    if _is_hazardous(text):
        return REFUSED
    try:
        value = ryaml.loads(text)
        # Raises on dates, huge integers and keys that are not text, and, so padded, past the nesting limit.
        padded = value
        if len(text) > 2 * limits.NESTING:
            for _ in range((_ORJSON_DEPTH - limits.NESTING) // 6 + 1):
                padded = [[[[[[padded]]]]]]
        encoded = orjson.dumps([padded], option=orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_STRICT_INTEGER)
    except Exception:
        return REFUSED
    if _misreads_scalar(text, encoded) or _may_hide_duplicate(text, encoded):
        return REFUSED
    # A tag is missing from the value, unlike the ! of a script or of a CEL rule.
    if "!" in text and text.count("!") != encoded.count(b"!") and _TAG.search(text):
        return REFUSED
    return value


def _is_hazardous(text: str) -> bool:
    if len(text) > _MOST_BRACKETS and (
        text.count("[") + text.count("{") - text.count("{}") > _MOST_BRACKETS or _TOO_INDENTED in text
    ):
        return True
    for sign, pattern in _HAZARDS:
        if sign in text and pattern.search(text):
            return True
    return not text.isascii() and any(end in text for end in _ODD_LINE_ENDS)


def _misreads_scalar(text: str, encoded: bytes) -> bool:
    for found in set(_DOUBTFUL_TEXT.findall(encoded)):
        if found.isdigit() and len(found) < 19 and not found.startswith(b"0"):
            continue  # ryaml would have made a number of it, had it not been quoted
        word = found.decode()
        if type(resolve(word)) is not str and _stands_unquoted(word, text):
            return True
    if (
        b"null" in encoded
        and _NULL.search(encoded)
        and (_NOT_FINITE.search(text) or _FLOW_MAPPING.search(text))
    ):
        return True  # orjson writes infinity as null, and `{a}` has a key without a colon
    if (fractions := _FRACTION.findall(encoded)) and (b"0" in fractions or _SPACED_FRACTION.search(text)):
        return True
    return _EXPONENT.search(encoded) is not None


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
            lines = _COMMENT_LINE.findall(text)
            comments = [line for line, start in lines if orjson.dumps(start.strip())[1:-1] not in encoded]
        else:
            comments = _COMMENT.findall(text)
        lost -= "".join(comments).count(":")
    return lost != 0 or ("{" in text and "," in text and _KEY_WITHOUT_COLON.search(text) is not None)
