"""Loads all that the user pointed at, as targets of units of manifests."""

import os
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from kubevet.errors import ConfigError, InputError, UsageError
from kubevet.model.fields import mapping
from kubevet.model.finding import Finding
from kubevet.model.kinds import GITOPS, KUBIK_GROUP
from kubevet.model.manifest import Manifest, Target, Unit, input_order
from kubevet.model.settings import Settings
from kubevet.model.wording import listing
from kubevet.sources.loader import Loader
from kubevet.sources.parsing import Screen
from kubevet.sources.plain import shown_path
from kubevet.sources.plans import Files, Plan, Release
from kubevet.sources.rule_files import library_rules
from kubevet.sources.scope import duplicate_objects, settle_namespaces
from kubevet.sources.survey import survey
from kubevet.sources.targets import guess_targets, name_apart
from kubevet.sources.variables import flux_substitutes


class Inputs:
    def __init__(self, targets: list[Target]) -> None:
        self.targets = targets
        self.units = list(dict.fromkeys(unit for target in targets for unit in target.units))
        self.manifests = [manifest for unit in self.units for manifest in unit.manifests]
        self.library_rules: list[Manifest] = []
        self.unchosen: list[Manifest] = []  # only in the targets that --target leaves out

    @property
    def findings(self) -> list[Finding]:
        return [finding for unit in self.units for finding in unit.findings]

    @property
    def skipped(self) -> int:
        return sum(unit.skipped for unit in self.units)


def load_inputs(arguments: Sequence[str], settings: Settings, screen: Screen) -> Inputs:
    loader = Loader(settings, screen)
    stated = mapping(settings.config, "targets")
    is_whole = settings.is_whole(arguments)
    targets, paths = (
        _stated_targets(stated, loader) if stated and is_whole else _found_targets(arguments, loader)
    )
    name_apart(targets)
    inputs = Inputs(targets)
    _load_libraries(inputs, settings)
    substitutes = cache(partial(flux_substitutes, settings.root))
    for unit in inputs.units:
        if unit.kind != "chart":
            unit.is_in_flux_repository = substitutes
    _number(inputs, [shown_path(path, settings) for path in paths])
    settle_namespaces(inputs.manifests, settings.default_namespace)
    if settings.target:
        inputs = _chosen(inputs, settings.target)
    for unit in () if settings.allow_duplicates else inputs.units:
        unit.findings += duplicate_objects(unit)
    return inputs


def _found_targets(arguments: Sequence[str], loader: Loader) -> tuple[list[Target], list[str]]:
    settings = loader.settings
    plans, paths = survey(arguments, loader.tree, settings)
    if (settings.values or settings.set) and not any(isinstance(plan, Release) for plan in plans):
        raise UsageError("--values and --set are for charts, and the input has none")
    clusters, others = _followed(loader.load(plans), loader)
    if clusters and not any(unit.manifests for unit in others):
        clusters[0].units += others  # they hold nothing to judge, but may have something to report
        return clusters, paths
    guessed = guess_targets(others)
    for target in guessed if clusters else ():
        target.is_guess = True  # what it refers to may be meant to come from one of the clusters
    return [*clusters, *guessed], paths


def _followed(units: list[Unit], loader: Loader) -> tuple[list[Target], list[Unit]]:
    """A target for each GitOps entry point, and the units that are in none."""
    manifests = [manifest for unit in units for manifest in unit.manifests]
    settle_namespaces(manifests, loader.settings.default_namespace)
    if GITOPS.isdisjoint([manifest.group_kind for manifest in manifests]):
        return [], units
    from kubevet.sources.gitops.follow import follow

    return follow(units, loader)


def _stated_targets(stated: dict[str, Any], loader: Loader) -> tuple[list[Target], list[str]]:
    plans: dict[str, Plan] = {}
    members: dict[str, list[str]] = {}
    paths = []
    for name, entries in stated.items():
        members[name] = []
        for entry in entries or ():
            own_plans, own_paths = _plans_of({"path": entry} if type(entry) is str else entry, name, loader)
            if loader.settings.target and name not in loader.settings.target:
                own_plans = [plan for plan in own_plans if isinstance(plan, Files)]  # nothing to render
            plans |= {repr(plan): plan for plan in own_plans}
            members[name] += map(repr, own_plans)
            paths += own_paths
    units = dict(zip(plans, loader.load(list(plans.values())), strict=True))
    targets = []
    for name, keys in members.items():
        if loader.settings.target and name not in loader.settings.target:
            targets.append(Target(name, [units[key] for key in keys]))
            continue
        clusters, others = _followed([units[key] for key in dict.fromkeys(keys)], loader)
        followed = [unit for cluster in clusters for unit in cluster.units]
        targets.append(Target(name, list(dict.fromkeys([*followed, *others]))))
    return targets, paths


def _plans_of(entry: dict[str, Any], target: str, loader: Loader) -> tuple[list[Plan], list[str]]:
    settings = loader.settings

    def absolute(path: str) -> str:
        return os.path.normpath(os.path.join(settings.config_folder, path))

    try:
        plans, paths = survey([settings.shown(absolute(entry["path"]))], loader.tree, settings)
    except InputError as error:
        raise ConfigError(f"target {target}: {error}") from None
    values, sets = [absolute(path) for path in entry.get("values") or ()], entry.get("set") or ()
    if not plans or ((values or sets) and not any(isinstance(plan, Release) for plan in plans)):
        raise ConfigError(f"target {target}: {entry['path']} holds no {'chart' if plans else 'manifest'}")
    for index, plan in enumerate(plans):
        if isinstance(plan, Release):
            plan = plan._replace(
                name=entry.get("release"), values=[*values, *plan.values], sets=[*sets, *plan.sets]
            )
        plans[index] = plan._replace(namespace=entry.get("namespace"))
    return plans, paths


def _chosen(whole: Inputs, names: Sequence[str]) -> Inputs:
    known = [target.name for target in whole.targets]
    for name in names:
        if name not in known:
            raise UsageError(f'no target is called "{name}"; choose from {listing(known, most=len(known))}')
    inputs = Inputs([target for target in whole.targets if target.name in names])
    inputs.manifests.sort(key=input_order)
    units = set(inputs.units)
    inputs.unchosen = [manifest for manifest in whole.manifests if manifest.unit not in units]
    # Kubik documents apply to every target, wherever they stand.
    inputs.library_rules = [*whole.library_rules, *(m for m in inputs.unchosen if m.group == KUBIK_GROUP)]
    return inputs


def _number(inputs: Inputs, paths: list[str]) -> None:
    """Puts the manifests in input order, in which one folder's files need not be together."""
    rank = {path: number for number, path in enumerate(paths)}
    inputs.manifests.sort(
        key=lambda m: rank.get(m.origin.file if m.unit.kind == "files" else m.unit.path, len(rank))
    )
    for order, manifest in enumerate(inputs.manifests):
        manifest.order = order


def _load_libraries(inputs: Inputs, settings: Settings) -> None:
    """The files that a Library lists load only through it."""
    listed, files = library_rules(inputs.manifests, settings)
    if files:
        for unit in inputs.units:
            unit.manifests = [manifest for manifest in unit.manifests if manifest.origin.file not in files]
            unit.findings = [finding for finding in unit.findings if finding.file not in files]
        inputs.manifests = [manifest for manifest in inputs.manifests if manifest.origin.file not in files]
        inputs.units[0].findings += listed.findings
        inputs.library_rules = listed.manifests
