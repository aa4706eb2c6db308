"""Findings that a team already knows of, and the file that keeps them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import orjson

from kubevet.errors import ConfigError
from kubevet.model.finding import Finding
from kubevet.sources.files import Unreadable, read_text

FORMAT_VERSION = 1


class Entry(NamedTuple):
    """The fingerprint decides. The rest is for people, and to choose among equal fingerprints."""

    about: str
    rule: str
    message: str
    file: str
    fingerprint: str

    @classmethod
    def of(cls, finding: Finding) -> "Entry":
        subject = finding.subject
        about = "/".join(
            filter(None, (subject.namespace, subject.kind, subject.resource or subject.instance))
        )
        return cls(about, finding.rule, finding.message, finding.file or "", finding.fingerprint)


def pair_up(findings: Sequence[Finding], known: Iterable[Entry]) -> tuple[list[Finding], list[Entry]]:
    """The findings that are known, and the entries that are left. An entry answers for one finding."""
    waiting, left = {finding: Entry.of(finding) for finding in findings}, list(known)
    # A package that goes by its folder is known by one of its objects, which may change.
    keys: list[Callable[[Entry], object]] = [
        lambda entry: (entry.fingerprint, entry.file),
        lambda entry: entry.fingerprint,
        lambda entry: entry[:3],
    ]
    for key in keys:
        pool: dict[object, list[Entry]] = defaultdict(list)
        for entry in left:
            pool[key(entry)].append(entry)
        for finding, entry in list(waiting.items()):
            if (key is not keys[-1] or not finding.kind) and pool.get(key(entry)):
                pool[key(entry)].pop()
                del waiting[finding]
        left = [entry for entries in pool.values() for entry in entries]
    return [finding for finding in findings if finding not in waiting], left


def read_baseline(path: str, shown: str) -> list[Entry]:
    try:
        content = orjson.loads(read_text(path))
        version = content["kubevetBaseline"]
        if version != FORMAT_VERSION:
            raise ConfigError(f"{shown} is a baseline of format {version}; upgrade kubevet to read it")
        return [Entry(*(str(row[field]) for field in Entry._fields)) for row in content["findings"]]
    except Unreadable as problem:
        advice = "" if os.path.lexists(path) else "; write it with --update-baseline"
        raise ConfigError(f"{shown}: {problem}{advice}") from None
    except orjson.JSONDecodeError as error:
        raise ConfigError(f"{shown}:{error.lineno}: this is no kubevet baseline: {error.msg}") from None
    except (LookupError, TypeError):
        raise ConfigError(f"{shown} is no kubevet baseline") from None


def write_baseline(path: str, entries: Iterable[Entry]) -> None:
    """One finding a line, sorted by what does not change when files move."""
    rows = b",\n".join(b"    " + orjson.dumps(entry._asdict()) for entry in sorted(entries))
    content = b'{\n  "kubevetBaseline": %d,\n  "findings": [\n%b\n  ]\n}\n' % (FORMAT_VERSION, rows)
    path = os.path.realpath(path)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
