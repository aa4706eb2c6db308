"""Parses many documents on several cores."""

import marshal
from collections.abc import Iterator, Sequence

from kubevet.processes import can_fork, in_shares
from kubevet.syntax.document import Document

_WORTH_A_FORK, _WORTH_A_SPAWN = 150_000, 4_000_000  # characters for each process


def parse_all(documents: Sequence[Document], cores: int) -> None:
    waiting = [document for document in documents if document.value is None and not document.fault]
    size = sum(len(document.text) for document in waiting)
    count = max(1, min(cores, len(waiting), size // (_WORTH_A_FORK if can_fork() else _WORTH_A_SPAWN)))
    own, *others = [waiting[start::count] for start in range(count)]
    with in_shares(_parse_texts, [[document.text for document in share] for share in others]) as workers:
        for document in own:
            document.parse()
        for share, worker in zip(others, workers, strict=True):
            [packed] = worker
            for document, result in zip(share, marshal.loads(packed), strict=True):
                if result is None:
                    document.parse()
                else:
                    document.value, document.style = result


def _parse_texts(texts: list[str]) -> Iterator[bytes]:
    """All at once: a worker that sent as it went would wait on the pipe while the parent is busy."""
    documents = (Document("", text).parse() for text in texts)
    # The rare document with something to report is left to the parent.
    yield marshal.dumps([None if d.fault or d.duplicates else (d.value, d.style) for d in documents])
