"""Parses many documents on several cores."""

import marshal
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from kubevet.processes import can_fork, in_shares
from kubevet.syntax.document import Document

# Says that a parsed document has no fault against its schema. A worker has it at hand, so it asks.
Screen = Callable[[Any], bool] | None
_WORTH_A_FORK, _WORTH_A_SPAWN = 150_000, 4_000_000  # characters for each process


def parse_all(documents: Sequence[Document], screen: Screen, cores: int) -> None:
    waiting = [document for document in documents if document.value is None and not document.fault]
    size = sum(len(document.text) for document in waiting)
    count = max(1, min(cores, len(waiting), size // (_WORTH_A_FORK if can_fork() else _WORTH_A_SPAWN)))
    own, *others = [waiting[start::count] for start in range(count)]
    jobs = [([document.text for document in share], screen) for share in others]
    with in_shares(_parse_texts, jobs) as workers:
        for document in own:
            _parsed(document, screen)
        for share, worker in zip(others, workers, strict=True):
            [packed] = worker
            for document, result in zip(share, marshal.loads(packed), strict=True):
                if result is None:
                    document.parse()
                else:
                    document.value, document.style, document.is_valid = result


def _parsed(document: Document, screen: Screen) -> Document:
    document.parse()
    document.is_valid = screen is not None and screen(document.value)
    return document


def _parse_texts(job: tuple[list[str], Screen]) -> Iterator[bytes]:
    """All at once: a worker that sent as it went would wait on the pipe while the parent is busy."""
    texts, screen = job
    documents = (_parsed(Document("", text), screen) for text in texts)
    # The rare document with something to report is left to the parent.
    yield marshal.dumps(
        [None if d.fault or d.duplicates else (d.value, d.style, d.is_valid) for d in documents]
    )
