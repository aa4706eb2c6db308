"""Hides the findings that are not new: those in the baseline, and those that an earlier commit had."""

import glob
import os
from collections.abc import Callable
from dataclasses import replace

from kubevet.errors import InputError, UsageError
from kubevet.model.finding import Excuse, Finding
from kubevet.model.report import Report
from kubevet.model.wording import counted
from kubevet.policy.baseline import Entry, pair_up, read_baseline, write_baseline
from kubevet.run import Run
from kubevet.sources.urls import is_url

Examine = Callable[[Run], Report]


def hide_baseline(report: Report, run: Run, path: str) -> None:
    settings = run.settings
    shown, findings = settings.shown(path), _unexcused(report)
    is_new_file = settings.update_baseline and not os.path.lexists(path)
    known, left = pair_up(findings, [] if is_new_file else read_baseline(path, shown))
    gone = [entry for entry in left if _was_looked_for(entry, report, run)]
    if settings.update_baseline and report.failures:
        report.failures.append(f"{shown} is left as it was, since the run is incomplete")
    elif settings.update_baseline:
        is_gone = set(gone).__contains__
        write_baseline(path, [*map(Entry.of, findings), *(entry for entry in left if not is_gone(entry))])
        known = findings
    elif gone and not report.failures:
        report.notices.append(
            f"{shown}: it lists {counted(len(gone), 'fixed finding')}; run --update-baseline"
        )
    _excuse(known, Excuse("baseline", f"it is in {shown}"))


def _was_looked_for(entry: Entry, report: Report, run: Run) -> bool:
    """A run on some paths or rules says nothing about the others."""
    settings = run.settings
    if settings.target or settings.namespaces or not report.has_run(entry.rule):
        return False
    file = os.path.join(settings.absolute(entry.file), "")
    return any(file.startswith(os.path.join(settings.absolute(path), "")) for path in run.paths)


def hide_earlier(report: Report, run: Run, reference: str, examine: Examine) -> None:
    """The earlier files are judged by today's configuration and rules."""
    from kubevet.sources.history import checked_out

    settings = run.settings
    if "-" in run.paths or any(map(is_url, run.paths)):
        raise UsageError("--since compares files of the repository, not standard input or a URL")
    with checked_out(reference, settings.root) as (top, copy):

        def then(path: str) -> str:
            return (
                copy + path[len(top) :] if os.path.join(path, "").startswith(os.path.join(top, "")) else path
            )

        root = then(settings.root)
        config = dict(settings.config)
        config_folder = then(settings.config_folder)
        if config.get("targets"):
            config["targets"] = _existing_targets(config["targets"], config_folder)
        earlier = replace(
            settings,
            root=root,
            config=config,
            config_file=settings.config_file and then(settings.config_file),
            values=[then(path) for path in settings.values if os.path.exists(then(path))],
            target=(),
        )
        paths = [then(path) if os.path.isabs(path) else path for path in run.paths]
        paths = [
            p for p in paths if "@" in p or os.path.exists(earlier.absolute(p)) or glob.glob(p, root_dir=root)
        ]
        try:
            entries = [Entry.of(finding) for finding in examine(Run(paths, earlier, run.command)).findings]
        except InputError:
            entries = []  # there was nothing to check then
    _excuse(pair_up(_unexcused(report), entries)[0], Excuse("since", f"{reference} has it too"))


def _existing_targets(targets: dict[str, list[object] | None], folder: str) -> dict[str, list[object]]:
    def exists(entry: object) -> bool:
        paths = [entry["path"], *(entry.get("values") or ())] if isinstance(entry, dict) else [entry]
        return all(os.path.exists(os.path.join(folder, str(path))) for path in paths)

    return {name: list(filter(exists, entries or ())) for name, entries in targets.items()}


def _unexcused(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if not finding.excuse]


def _excuse(findings: list[Finding], excuse: Excuse) -> None:
    for finding in findings:
        finding.excuse = excuse
