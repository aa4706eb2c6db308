import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from support.manifests import deployment

ESCAPE = re.compile("\x1b\\[[0-9;]*m")
STRICT = {"scorecard": {"maxSeverity": "error"}}


def test_an_error_shows_its_line_and_comes_before_warnings(project):
    project.write({"kubevet.yaml": STRICT, "web.yaml": deployment(pod_spec={"hostPID": True})})
    number = (project / "web.yaml").read_text().splitlines().index("      hostPID: true") + 1
    run = project.run("check")
    assert run.code == 1
    assert f"--> web.yaml:{number}:16 (Deployment default/web)" in run.stdout
    assert f"{number} |       hostPID: true\n   |                ^^^^\n" in run.stdout
    assert run.stdout.rindex("error[") < run.stdout.index("warning[") < run.stdout.index("score\n")
    assert run.stdout.splitlines()[-1].startswith("Failed: 2 errors, ")


def test_warnings_are_grouped_until_verbose(project):
    project.write({"all.yaml": [deployment(f"web{number}") for number in range(20)]})
    short, verbose = project.run("check").stdout, project.run("check", "--verbose").stdout
    assert short.count("warning[security.nonRoot]") == 1
    assert "warning[security.nonRoot]: 20 findings" in short
    assert "info[" not in short
    assert len(re.findall(r"^(?:warning|info)\[", verbose, re.MULTILINE)) == project.check().summary["total"]


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_lines_fit_80_columns(project, options):
    name = "a-name-" * 7 + "end"
    workload = deployment(name, namespace="team-" * 4 + "a", labels={"app.kubernetes.io/name": name})
    project.write({"kubevet.yaml": STRICT, "apps/some/deep/folder/deployment.yaml": workload})
    project.write({"wide.yaml": "kind: ConfigMap\ndata: {a: " + "word " * 40 + "]}\n"})
    lines = project.run("check", *options).stdout.splitlines()
    assert len(lines) > 20
    assert [line for line in lines if len(line) > 80] == []


def test_a_manifest_cannot_steer_the_terminal(project):
    output = project.write({"a.yaml": deployment("web\x1b[2J")}).run("check", "--verbose").stdout
    assert "\x1b" not in output
    assert r"web\x1b[2J" in output


def on_a_terminal(project, **variables):
    reader, writer = os.openpty()
    command = [sys.executable, "-m", "kubevet", "check"]
    output = b""
    with subprocess.Popen(command, cwd=project.root, env={"TERM": "xterm", **variables}, stdout=writer):
        os.close(writer)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(reader, 65536):
                output += chunk
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def test_colour_is_for_terminals_and_changes_no_word(project):
    piped = project.write({"kubevet.yaml": STRICT, "web.yaml": deployment()}).run("check").stdout
    coloured = on_a_terminal(project)
    assert ESCAPE.search(coloured)
    assert ESCAPE.sub("", coloured) == piped
    assert on_a_terminal(project, NO_COLOR="1") == piped
    assert project.run("check", env={"FORCE_COLOR": "1"}).stdout == coloured
