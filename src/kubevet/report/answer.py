"""What a query found, as a table, YAML or JSON."""

import yaml

from kubevet.model.answer import Answer
from kubevet.model.fields import mapping
from kubevet.model.wording import counted
from kubevet.report.json import dump
from kubevet.report.terminal import table


def render_answer(answer: Answer, format: str) -> str:
    configs = [match.config for match in answer.matches]
    if format == "json":
        return dump(configs)
    if format == "yaml":
        return yaml.dump_all(configs, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    rows = [["kind", "namespace", "name", "place"]]
    for config, location in answer.matches:
        metadata = mapping(config, "metadata")
        cells = (config.get("kind"), metadata.get("namespace"), metadata.get("name"), str(location))
        rows.append([str(cell or "-") for cell in cells])
    lines = table(rows, width=None) if configs else []
    return "\n".join([*lines, counted(len(configs), "item")]) + "\n"
