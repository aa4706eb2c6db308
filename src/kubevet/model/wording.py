"""Small helpers for messages."""

from collections.abc import Collection, Iterable


def nearest(word: str, candidates: Collection[str]) -> str | None:
    """The candidate that `word` is most likely a misspelling of."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in sorted(candidates, reverse=True)}
    close = difflib.get_close_matches(word.lower()[:300], by_lower, n=1, cutoff=0.72)
    return by_lower[close[0]] if close else None


def did_you_mean(word: str, candidates: Collection[str]) -> str | None:
    meant = nearest(word, candidates)
    return f'did you mean "{meant}"?' if meant else None


def listing(words: Iterable[object], last: str = "and", most: int = 8) -> str:
    """`a, b and c`."""
    names = [str(word) for word in words]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
