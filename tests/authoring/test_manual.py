import re
import shlex
import shutil

from support.manifests import deployment
from support.project import REPOSITORY


def blocks(page):
    """Each block's file, if the text before it ends in one, with its language and content."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"(?:`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_the_tutorial_does_what_it_shows(project):
    commands = 0
    for file, language, content in blocks("tutorial.md"):
        if language != "console":
            project.write({file: content})
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", content, re.MULTILINE):
            program, *arguments = shlex.split(command)
            if program == "cp":
                shutil.copy(*(project / name for name in arguments))
                continue
            run = project.run(*arguments)
            pattern = r"(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
            assert run.code < 2 and re.fullmatch(pattern, run.stdout), (command, run)
            commands += 1
    assert commands == 9


def test_the_sample_test_file_passes(project):
    project.run("new-rule", "has-team")
    project.write({"rules/has-team.test.yaml": blocks("testing-rules.md")[0][2]})
    assert project.run("test").stdout.endswith("1 passed, 0 failed\n")


def test_the_sample_rules_report_the_containers_image(project):
    trusted = deployment("trusted", container={"image": "registry.example.com/web:1"})
    project.write({"app.yaml": [trusted, deployment("stranger")]})
    project.write({"rules/a.yaml": blocks("kubik.md")[0][2], "rules/b.py": blocks("python-rules.md")[1][2]})
    found = project.check("app.yaml", "--rules", "rules").where("*.trusted*")
    assert [(finding["resource"], finding["path"]) for finding in found] == [
        ("stranger", "spec.template.spec.containers[0].image")
    ] * 2
