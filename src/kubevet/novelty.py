"""Hides the findings that are not new: those in the baseline, and those that an earlier commit had."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from kubevet.errors import ConfigError, InputError, KubevetError, UsageError
from kubevet.model.fields import Json, mapping
from kubevet.model.finding import Excuse, Finding
from kubevet.model.report import Report
from kubevet.model.settings import Settings
from kubevet.model.wording import counted, listing
from kubevet.policy.baseline import Baseline, Entry, pair_up, read_baseline, write_baseline
from kubevet.policy.config import FILE_NAME, narrows, read_config
from kubevet.run import Run
from kubevet.sources.discovery import discover
from kubevet.sources.ignore_files import ancestors, repository_root
from kubevet.sources.urls import is_url

Examine = Callable[[Run], Report]
_UNREAD = ("input.renderFailed", "input.syntax")
_OF_THE_MACHINE = re.compile(r"\b(helm|kustomize|kubectl) (is not installed|took longer)")


class _Tree:
    """Names files from the top of the repository, so that the working directory does not matter."""

    def __init__(self, settings: Settings) -> None:
        self._root = settings.root
        self._top = repository_root(settings.root) or settings.root

    def name(self, path: str) -> str:
        if path in ("", "-") or "://" in path:
            return path
        if self._root == self._top and not os.path.isabs(path):
            return os.path.normpath(path).replace(os.sep, "/")
        return os.path.relpath(os.path.join(self._root, path), self._top).replace(os.sep, "/")

    def entries(self, findings: Iterable[Finding]) -> dict[Finding, Entry]:
        """A missing program is no fault of the files, so it is never known."""
        return {
            finding: Entry.of(finding, self.name(finding.file or ""))
            for finding in findings
            if not (finding.rule in _UNREAD and _OF_THE_MACHINE.search(finding.message))
        }

    def has_lost(self, name: str) -> bool:
        return "://" not in name and not os.path.lexists(os.path.join(self._top, name))

    def within(self, paths: Iterable[str]) -> Callable[[str], bool]:
        """Tells whether a name is one of the paths, or below one."""
        folders = set(map(self._absolute, paths))
        return lambda name: not folders.isdisjoint(ancestors(self._absolute(name)))

    def _absolute(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._top, name))


def hide_baseline(report: Report, run: Run, path: str) -> None:
    settings, tree = run.settings, _Tree(run.settings)
    shown, today = settings.shown(path), tree.entries(report.findings)
    is_empty = os.path.isfile(path) and not os.path.getsize(path)
    is_first = settings.update_baseline and (is_empty or not os.path.exists(path))
    baseline = Baseline([], []) if is_first else read_baseline(path, shown)
    # A part of the input says nothing about the rest, nor about what the rest does to that part.
    paths = [tree.name(path) for path in _checked_paths(report, run)]
    is_checked = tree.within(paths)
    unseen = [old for old in baseline.paths if not tree.has_lost(old) and not is_checked(old)]
    is_whole = not (unseen or settings.target or settings.namespaces or settings.skip_cluster_scope)
    is_whole &= not (settings.skip_local_rules or narrows(settings, "ignore_patterns"))

    def may_have_moved(entry: Entry) -> bool:
        was_read = is_whole or (not settings.target and is_checked(entry.file))
        return bool(entry.about and was_read) or tree.has_lost(entry.file)

    known, left = pair_up(today, baseline.findings, may_have_moved)
    is_whole &= not any(f.rule in _UNREAD and not f.excuse and f not in known for f in report.findings)
    kept = [entry for entry in left if not (is_whole and report.has_run(entry.rule))]
    if settings.update_baseline and report.failures:
        report.failures.append(f"{shown} is left as it was, since the run is incomplete")
    elif settings.update_baseline:
        known = {finding for finding in today if not finding.excuse}
        own = filterfalse(tree.within(unseen), paths)
        write_baseline(path, shown, Baseline([*unseen, *own], [*map(today.__getitem__, known), *kept]))
        if "baseline" not in settings.given:
            report.notices.append(
                f"wrote {shown}; for later runs to use it, add `baseline: {os.path.basename(path)}`"
                f" to {FILE_NAME}, or pass --baseline {shown}"
            )
    elif (fixed := len(left) - len(kept)) and not report.failures:
        report.notices.append(f"{shown} lists {counted(fixed, 'fixed finding')}; run with --update-baseline")
    _excuse(known, Excuse("baseline", f"it is in {shown}"))


def _checked_paths(report: Report, run: Run) -> list[str]:
    """A glob, URL or chart with suffixes goes by its units, since its text may hold a credential."""
    plain = [path for path in run.paths if os.path.exists(run.settings.absolute(path))]
    return plain if plain == run.paths else [*plain, *(unit.path for unit in report.units)]


def hide_earlier(report: Report, run: Run, reference: str, examine: Examine) -> None:
    """The earlier files are judged by today's configuration and rules."""
    from kubevet.sources.history import checked_out

    settings, tree = run.settings, _Tree(run.settings)
    if "-" in run.paths or any(map(is_url, run.paths)):
        raise UsageError("--since compares files of the repository, not standard input or a URL")
    with checked_out(reference, settings.root) as copy:
        paths = [copy.argument(path, settings.root) for path in run.paths]
        earlier, has_all_targets = _as_it_was(settings, copy.path)
        found = [path for path in paths if _holds_input(path, earlier)]
        entries, doubts = (
            _examined(examine, Run(found, earlier, run.command), settings) if found else ([], [])
        )
        if found != paths or not has_all_targets:  # what is missing may have been elsewhere
            anywhere = replace(earlier, config={**earlier.config, "targets": None})
            others = _examined(examine, Run(copy.folder, anywhere, run.command), settings)[0]
            listed = {entry.file for entry in entries}
            entries += [e for e in others if e.file not in listed and tree.has_lost(e.file)]
    known, _ = pair_up(
        tree.entries(report.findings), entries, lambda entry: bool(entry.about) or tree.has_lost(entry.file)
    )
    _excuse(known, Excuse("since", f"{reference} has it too"))
    failing = {unit.path for unit in report.units if unit.failure}
    if doubts := [doubt for doubt in doubts if doubt not in failing and not tree.has_lost(tree.name(doubt))]:
        report.notices.append(
            f"--since {reference}: {listing(doubts, most=4)} could not be checked in full at that commit,"
            " so old findings there may show as new"
        )


def _examined(examine: Examine, run: Run, today: Settings) -> tuple[list[Entry], list[str]]:
    """The earlier findings, and the paths where some may be missing. Its messages may quote old Secrets."""
    try:
        report = examine(run)
    except InputError:
        return [], []  # there was no object to check
    except KubevetError:
        return [], ["."]
    chosen = {target.name for target in report.targets}.intersection(today.target)
    findings = [finding for finding in report.findings if not chosen or chosen.intersection(finding.targets)]
    doubts = ["."] if report.failures else sorted({unit.path for unit in report.units if unit.failure})
    return list(_Tree(run.settings).entries(findings).values()), doubts


def _as_it_was(settings: Settings, then: Callable[[str], str]) -> tuple[Settings, bool]:
    """Also whether every stated target was there."""
    gitignore = settings.gitignore and then(settings.gitignore)
    earlier = replace(
        settings,
        root=then(settings.root),
        config=dict(settings.config),
        config_file=settings.config_file and then(settings.config_file),
        gitignore=gitignore if gitignore and os.path.isfile(gitignore) else None,
        values=list(filter(os.path.exists, map(then, settings.values))),
        target=(),
    )
    stated = mapping(settings.config, "targets")
    if stated and earlier.config_file:
        with suppress(ConfigError):  # targets say what is deployed, so a change to them is part of the change
            stated = mapping(read_config(earlier.config_file, FILE_NAME), "targets") or stated
    existing = {name: _existing(entries or [], earlier) for name, entries in stated.items()}
    earlier.config["targets"] = existing
    return earlier, all(len(existing[name]) == len(entries or ()) for name, entries in stated.items())


def _existing(entries: list[Any], settings: Settings) -> list[Json]:
    def absolute(path: str) -> str:
        return os.path.join(settings.config_folder, path)

    return [
        {**entry, "values": [path for path in entry.get("values") or () if os.path.exists(absolute(path))]}
        for entry in ({"path": entry} if type(entry) is str else entry for entry in entries)
        if _holds_input(absolute(entry["path"]), settings)
    ]


def _holds_input(argument: str, settings: Settings) -> bool:
    try:
        return bool(discover([argument], settings))
    except InputError:
        return False


def _excuse(findings: Iterable[Finding], excuse: Excuse) -> None:
    for finding in findings:
        finding.excuse = finding.excuse or excuse
