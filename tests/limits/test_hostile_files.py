"""Files that would take all memory or time, wherever kubevet or a renderer reads them."""

import os

import pytest

from support.manifests import config_map, pod, to_yaml

OBJECT = to_yaml(config_map())
NODES = "aliases expand past the limit of 1,000,000 nodes"


def levels(first, later):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {later % ', '.join([f'*a{n}'] * 9)}\n" for n in range(12)
    )


EXCESSES = {
    "aliases": (levels("[x]", "[%s]"), NODES),
    "merges": (levels("{x: 1}", "{<<: [%s]}"), NODES),
    "long text": (levels("x" * 100_000, "[%s]"), "aliases expand past the limit of 512 MB"),
    "nesting": (f"a: {'[' * 5000}{']' * 5000}\n", "nested deeper than the limit of 200 levels"),
}
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n",
    "values.yaml": "",
    "templates/a.yaml": OBJECT,
}
BUILD = {"kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": OBJECT}
LAYOUTS = {"plain": {"a.yaml": OBJECT}, "chart": CHART, "build": BUILD}
PLACES = [f"{layout}/{name}" for layout, files in LAYOUTS.items() for name in files]


def lay_out(project, place):
    """A folder of its own for each place. Gives the file's path."""
    layout, _, name = place.partition("/")
    folder = place.replace("/", "-")
    project.write({f"{folder}/{file}": text for file, text in LAYOUTS[layout].items()})
    return f"{folder}/{name}"


def folders_of(lines):
    return sorted(line.partition("/")[0] for line in lines)


@pytest.mark.parametrize("excess", EXCESSES)
def test_a_document_past_a_limit_is_refused_wherever_it_is(capped, helm, kustomize, excess):
    text, message = EXCESSES[excess]
    files = [lay_out(capped, place) for place in PLACES]
    capped.write({file: (capped / file).read_text() + text for file in files})
    errors = capped.errors()
    assert folders_of(errors) == folders_of(files)
    assert all(error.endswith(message) for error in errors), errors


@pytest.mark.parametrize("excess", EXCESSES)
def test_a_configuration_past_a_limit_stops_the_run(capped, excess):
    text, message = EXCESSES[excess]
    run = capped.write({"a.yaml": OBJECT, "kubevet.yaml": text}).run("check")
    assert run.code == 2 and run.stderr.startswith("kubevet: error: kubevet.yaml:") and message in run.stderr


@pytest.mark.parametrize("text", [EXCESSES["aliases"][0], "[" * 100_000], ids=["aliases", "nesting"])
def test_a_hostile_baseline_stops_the_run(capped, text):
    run = capped.write({"a.yaml": OBJECT, "known": text}).run("check", "--baseline", "known")
    assert run.code == 2 and "known:1: this is no kubevet baseline" in run.stderr


def replaced_everywhere(project, make):
    files = [lay_out(project, place) for place in PLACES]
    for file in files:
        (project / file).unlink()
        make(project / file)
    return files


def test_a_pipe_on_a_walk_is_never_opened(capped):
    files = replaced_everywhere(capped, os.mkfifo)
    for name in (".gitignore", "CODEOWNERS"):
        os.mkfifo(capped / name)
    assert sorted(capped.errors()) == sorted(f"{file}: this is not a regular file" for file in files)


@pytest.mark.parametrize("file", ["kubevet.yaml", "rules/pipe.py"])
def test_a_pipe_in_place_of_the_configuration_or_a_rule_stops_the_run(capped, file):
    os.mkfifo(capped.write({"a.yaml": OBJECT, "rules/a.py": ""}) / file)
    run = capped.run("check", "--rules", "rules")
    assert (run.code, run.stderr) == (2, f"kubevet: error: {file}: this is not a regular file\n")


def test_a_file_over_the_limit_is_never_read(capped):
    def make_sparse(path):
        path.touch()
        os.truncate(path, 4 << 30)

    files = replaced_everywhere(capped, make_sparse)
    assert [error.endswith("is over the limit of 512 MB") for error in capped.errors()] == [True] * len(files)


def test_links_that_loop_are_refused(capped, kustomize):
    files = replaced_everywhere(capped, lambda path: path.symlink_to(path.name))
    capped.write({"loops/kustomization.yaml": "resources: [left, right]"})
    for name in ("loops/left", "loops/right", "here"):
        (capped / name).symlink_to(".")
    assert folders_of(capped.errors()) == folders_of(["loops", *files])


def test_a_binary_file_is_refused_unless_it_is_another_tools(capped, helm, kustomize):
    files = replaced_everywhere(capped, lambda path: path.write_bytes(bytes(range(256)) * 20))
    assert folders_of(capped.errors()) == folders_of(file for file in files if not file.startswith("plain"))


def test_a_huge_line_with_a_finding_gives_a_short_report(capped):
    capped.write({"a.yaml": f"{OBJECT}immutable: ".encode() + b"a" * (10 << 20)})
    run = capped.run("lint")
    assert run.code == 1 and "immutable must be" in run.stdout and len(run.stdout) < 2000


@pytest.mark.parametrize("amount", ["1e999999999", "9" * 500_000 + "x"], ids=["exponent", "digits"])
def test_a_huge_quantity_is_refused(capped, amount):
    capped.write({"a.yaml": pod(container={"resources": {"requests": {"cpu": amount}}})})
    [error] = capped.errors()
    assert error.startswith("a.yaml: requests.cpu must be a quantity")


def test_an_ignore_pattern_with_many_stars_is_quick_and_still_matches(capped):
    names = {"a" * 200 + ".yaml": config_map("Kept"), "a" * 200 + "b.yaml": config_map("Ignored")}
    [error] = capped.write({".gitignore": "*a" * 30 + "*[b]*\n", **names}).errors()
    assert "Kept" in error


@pytest.mark.parametrize(("program", "files"), [("helm", CHART), ("kustomize", BUILD)])
def test_a_render_that_hangs_or_floods_is_ended(capped, program, files):
    capped.write({f"app/{name}": text for name, text in files.items()})
    capped.fake(program)
    [error] = capped.errors(setup="import kubevet.limits; kubevet.limits.RENDER_SECONDS = 0.3")
    assert error.endswith(f"{program} took longer than the limit of 0.3 seconds")
    capped.fake(program, "head -c 2000000 /dev/zero; exec sleep 600")
    [error] = capped.errors(setup="import kubevet.limits; kubevet.limits.FILE_BYTES = 1 << 20")
    assert error.endswith(f"{program} printed more than the limit of 1 MB")


def test_a_huge_name_or_key_gives_a_short_report(capped):
    huge = "x" * 100_000
    text = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {huge}\n? {huge}\n: 1\n"
    run = capped.write({"a.yaml": text}).run("lint")
    assert run.code == 1 and "unknown field" in run.stdout and len(run.stdout) < 5000
