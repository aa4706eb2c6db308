"""Reads and checks `kubevet.yaml`, and lays the caller's options over it."""

import os
import re
from dataclasses import fields
from typing import Any

from kubevet.checks.schema.json_schema import shape_of
from kubevet.errors import ConfigError, UsageError
from kubevet.model.fields import Json
from kubevet.model.settings import Settings
from kubevet.model.wording import did_you_mean
from kubevet.policy.config_schema import OPTIONS, SCHEMA
from kubevet.sources.files import Unreadable, read_text
from kubevet.syntax.stream import read_documents

FILE_NAME = "kubevet.yaml"
_PATH_OPTIONS = ("rules", "gitignore")
_ADDED_TO = (
    "rules",
    "ignore_patterns",
    "skip_rules",
    "skip_rule_categories",
)  # the caller's entries join the file's


def load_settings(root: Any = None, config: Any = None, **options: Any) -> Settings:
    """`config` is a file, or what one would hold. By default it is the one in `root`, if any."""
    settings = Settings(os.path.abspath(root or "."))
    if isinstance(config, dict):
        _check(config, lambda problem: "config")
        settings.config = config
    elif config or os.path.lexists(settings.absolute(FILE_NAME)):
        settings.config_file = settings.absolute(os.fspath(config or FILE_NAME))
        settings.config = _read(settings.config_file, settings.shown(settings.config_file))

    for key in OPTIONS:
        if (value := settings.config.get(key)) is not None:
            _set(settings, re.sub("[A-Z]", lambda m: "_" + m[0].lower(), key), value, settings.config_folder)
    known = [field.name for field in fields(Settings)][3:]
    for name, value in options.items():
        if name not in known:
            raise UsageError(f"unknown option {name}; {did_you_mean(name, known) or 'see the documentation'}")
        if value is not None:
            _set(settings, name, value, settings.root)
    if settings.fail_on not in OPTIONS["failOn"]["enum"]:
        raise UsageError(f"fail_on must be error, warning or info, not {settings.fail_on!r}")
    return settings


def _set(settings: Settings, name: str, value: Any, folder: str) -> None:
    is_list = isinstance(getattr(settings, name), list | tuple)
    values = list(value) if isinstance(value, list | tuple) else [value]
    if name in _PATH_OPTIONS:
        values = [os.path.normpath(os.path.join(folder, path)) for path in values]
    if name in _ADDED_TO:
        values = [*getattr(settings, name), *values]
    setattr(settings, name, values if is_list else values[0])


def _read(path: str, shown: str) -> Json:
    try:
        documents = read_documents(shown, read_text(path, allow_pipe=True))
    except Unreadable as problem:
        raise ConfigError(f"{shown}: {problem}") from None
    for document in documents:
        if document.fault:
            raise ConfigError(f"{document.location_at(document.fault.offset)}: {document.fault.message}")
        for steps, _, second in document.duplicates:
            raise ConfigError(f'{document.location_at(second)}: the key "{steps[-1]}" is written twice')
    documents = [document for document in documents if document.value is not None]
    if not documents:
        return {}
    if len(documents) > 1:
        raise ConfigError(f"{documents[1].locate(())}: a second document; the configuration is only one")
    config: Json = documents[0].value
    _check(config, lambda problem: documents[0].locate(problem.steps))
    return config


def _check(config: Any, place_of: Any) -> None:
    lines = [
        "; ".join(filter(None, [f"{place_of(problem)}: {problem.message()}", problem.help]))
        for problem in shape_of(SCHEMA).check(config) or ()
    ]
    if lines:
        raise ConfigError("\n".join(lines))
