import pytest

from support.manifests import deployment


def test_new_rules_pass_their_tests_and_run_once_configured(project):
    project.write({"app.yaml": [deployment("bare"), deployment("owned", labels={"team": "shop"})]})
    first = project.run("new-rule", "has-team")
    assert (first.code, sorted(path.name for path in (project / "rules").iterdir())) == (
        0,
        ["has-team.py", "has-team.test.yaml"],
    )
    assert "kubevet test rules/has-team.test.yaml" in first.stdout
    project.write({"kubevet.yaml": first.stdout.splitlines()[-1].strip()})

    for name, language in [("acme.hasTeam", "python"), ("kubik.team", "kubik"), ("no", "kubik")]:
        run = project.run("new-rule", name, "--language", language)
        assert run.code == 0 and "rules:" not in run.stdout, run
    tested = project.run("test")
    assert (tested.code, tested.stdout.splitlines()[-1]) == (0, "8 passed, 0 failed"), tested

    found = project.check().where(message="has no team label")
    assert sorted((finding["rule"], finding["resource"]) for finding in found) == [
        (rule, "bare") for rule in ("acme.hasTeam", "custom.has-team", "kubik.no", "kubik.team")
    ]


def test_the_advised_line_keeps_configured_rules_and_starts_at_the_configuration(project):
    project.write({"ci/kubevet.yaml": "rules: [old.py]", "ci/old.py": ""})
    run = project.run("new-rule", "a", "--folder", "my policy", "--config", "ci/kubevet.yaml")
    assert 'in ci/kubevet.yaml:\n  rules: ["old.py", "../my policy"]' in run.stdout
    assert "kubevet test 'my policy/a.test.yaml'" in run.stdout


def test_a_folder_of_other_code_is_not_advised(project):
    project.write({"scripts/deploy.py": ""})
    assert project.run("new-rule", "a", "--folder", "scripts").stdout.endswith('rules: ["scripts/a.py"]\n')


def test_nothing_is_overwritten(project):
    project.write({"rules/a.test.yaml": "mine"})
    run = project.run("new-rule", "a")
    assert run.code == 2 and "rules/a.test.yaml exists" in run.stderr
    assert [path.read_text() for path in (project / "rules").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("name", "language", "cause"),
    [
        ("../up", "python", "cannot name"),
        ('a"b', "kubik", "cannot name"),
        ("a\n", "python", "cannot name"),
        ("a.test", "kubik", "looks like a file"),
        ("kustomization", "kubik", "another meaning"),
        ("test_labels", "python", "another meaning"),
        ("schema.mine", "python", "category schema is taken"),
        ("security.nonRoot", "python", "already taken"),
    ],
)
def test_unusable_names_are_refused(project, name, language, cause):
    run = project.run("new-rule", name, "--language", language)
    assert run.code == 2 and cause in run.stderr, run
    assert not (project / "rules").exists()
