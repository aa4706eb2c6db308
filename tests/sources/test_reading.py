"""What `kubevet check` takes for input, and what it says when it cannot."""

import json

import pytest

from support.manifests import config_map, deployment, manifest, pod, to_yaml

LATEST = "security.noLatestTag"
POD = """\
# café
apiVersion: v1
kind: Pod
metadata: {name: NAME}
spec:
  containers:
    - name: app
      image: app:latest
"""


def unpinned(name):
    return POD.replace("NAME", name)


def places(check, rule):
    return [(finding["file"], finding["line"]) for finding in check.where(rule)]


def names(check):
    return [finding["resource"] for finding in check.where(LATEST)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "a b c"),
        (["apps"], "a b"),
        (["c.yaml", "apps"], "c a b"),
        (["apps/a.yaml", "apps", "./apps/a.yaml"], "a b"),
        (["**/*.yaml"], "a c"),
        (["apps/*"], "a b"),
        (["apps/d.txt"], "d"),
        (["-", "c.yaml"], "piped c"),
    ],
)
def test_paths_are_read_once_and_in_order(project, arguments, expected):
    files = {"apps/a.yaml": "a", "apps/deep/b.yml": "b", "c.yaml": "c", "apps/d.txt": "d"}
    project.write({file: unpinned(name) for file, name in files.items()})
    assert names(project.check(*arguments, stdin=unpinned("piped"))) == expected.split()


def test_files_are_named_from_the_working_directory(project):
    project.write({"a/x.yaml": unpinned("x"), "b/y.yaml": unpinned("y")})
    check = project.check(project / "a/x.yaml", "../b", "-", cwd="a", stdin=unpinned("z"))
    assert places(check, LATEST) == [("x.yaml", 8), ("../b/y.yaml", 8), ("-", 8)]


def test_json_and_lists_keep_their_lines(project):
    def listing(kind, *items):
        return {"apiVersion": "v1", "kind": kind, "items": list(items)}

    def item(name):
        return pod(name, container={"image": f"{name}:latest"})

    bare = {key: value for key, value in item("bare").items() if key not in ("apiVersion", "kind")}
    files = {
        "a.json": json.dumps(item("single"), indent="\t"),
        "b.json": json.dumps(listing("List", item("first"), item("second")), indent=2),
        "c.yaml": to_yaml(listing("List", config_map(), item("third"), listing("List", item("nested")))),
        "d.yaml": to_yaml(listing("PodList", bare)),
    }
    check = project.write(files).check()
    assert names(check) == ["single", "first", "second", "third", "nested", "bare"]
    for finding in check.where(LATEST):
        assert f"{finding['resource']}:latest" in files[finding["file"]].splitlines()[finding["line"] - 1]


def test_a_broken_document_hides_no_other(project):
    broken = "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: b: c\n"
    project.write(
        {
            "a.yaml": "---\n".join([unpinned("before"), broken, unpinned("after"), broken]),
            "b.json": '{\n  "apiVersion": "v1",\n  "kind": "Pod"\n  "metadata": {}\n}\n',
            "c.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n\tname: tabbed\n",
        }
    )
    check = project.check()
    assert check.code == 1
    assert places(check, "input.syntax") == [("a.yaml", 13), ("a.yaml", 27), ("b.json", 4), ("c.yaml", 4)]
    assert places(check, LATEST) == [("a.yaml", 8), ("a.yaml", 22)]


def test_the_last_of_two_equal_keys_counts_and_is_reported(project):
    project.write(
        {
            "a.yaml": unpinned("a") + "      image: app:1.0\n",
            "b.json": '{"apiVersion": "v1", "kind": "ConfigMap",\n"metadata": {"name": "x",\n"name": "y"}}',
        }
    )
    check = project.check()
    assert (check.code, names(check)) == (0, [])
    assert places(check, "input.duplicateKey") == [("a.yaml", 9), ("b.json", 3)]
    assert [finding["related"][0]["line"] for finding in check.where("input.duplicateKey")] == [8, 2]


def test_an_object_defined_twice_among_plain_files_is_a_warning(project):
    project.write({"a.yaml": config_map(), "b.yaml": [config_map(namespace="other"), config_map()]})
    [finding] = project.check().where("input.*")
    assert (finding["rule"], finding["severity"]) == ("input.duplicateObject", "warning")
    assert (finding["file"], finding["related"][0]["file"]) == ("b.yaml", "a.yaml")


def test_half_an_object_is_an_error(project):
    project.write(
        {"a.yaml": "kind: Pod\nmetadata: {}\n", "b.yaml": "apiVersion: v1\nKind: Pod\nmetadata: {}\n"}
    )
    check = project.check()
    assert check.code == 1
    assert places(check, "input.incompleteObject") == [("a.yaml", 1), ("b.yaml", 2)]


def test_a_list_whose_items_lack_their_dash_is_an_error(project):
    project.write({"a.yaml": "apiVersion: v1\nkind: List\nitems:\n  kind: Pod\n", "b.yaml": config_map()})
    assert places(project.check(), "input.incompleteObject") == [("a.yaml", 3)]


def test_a_manifest_behind_a_foreign_comment_is_not_taken_for_another_tools(project):
    starts = {"a.json": "// ours\n", "b.json": "/* ours\n   too */\n", "c.yaml": "```json\n"}
    project.write({name: start + json.dumps(config_map(), indent=2) for name, start in starts.items()})
    check = project.write({"tsconfig.json": '// theirs\n{\n  "a": {"kind": "b"}\n}'}).check()
    assert [finding["file"] for finding in check.where("input.syntax")] == list(starts)


def test_a_kind_that_only_sounds_cluster_scoped_may_repeat_its_name(project):
    copies = [manifest("hive.openshift.io/v1", "ClusterDeployment", "main", place) for place in "aba"]
    assert len(project.write({"a.yaml": copies}).check().where("input.duplicateObject")) == 1


def test_other_tools_files_are_counted_and_left_alone(project):
    others = {
        ".github/workflows/ci.yml": "on: push\njobs: {}\n",
        "compose.yaml": "services:\n  web: {image: web}\n",
        "package.json": '{"name": "web"}',
        "playbook.yml": "- hosts: all\n  kind: of\n",
        "template.yaml": "{% if kind %}\na: b: c\n",
        "skaffold.yaml": "apiVersion: skaffold/v4\nkind: Config\nmetadata: {name: web}\n",
        "cluster.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
        "latin.yaml": "name: café\n".encode("latin-1"),
    }
    check = project.write({**others, "app.yaml": config_map()}).check()
    assert (check.code, check.findings) == (0, [])
    assert (check.summary["objects"], check.summary["skipped"]) == (1, len(others))


def test_gitignore_hides_files_from_a_walk_but_not_by_name(project):
    files = ["build/a", "apps/b.local", "apps/keep.local", "apps/c", "apps/d", ".git/e"]
    project.write({f"{file}.yaml": unpinned(file.split("/")[1]) for file in files})
    project.write({".gitignore": "build/\n*.local.yaml\n!keep.local.yaml\n", "apps/.gitignore": "/c.yaml\n"})
    assert names(project.check()) == ["d", "keep.local"]
    assert names(project.check("apps")) == ["d", "keep.local"]
    assert names(project.check("build", "apps/c.yaml")) == ["a", "c"]


def test_encodings_and_line_ends_change_nothing(project):
    codecs = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")
    files = {
        f"{codec}-{len(end)}.yaml": unpinned(f"{codec}-{len(end)}").replace("\n", end).encode(codec)
        for codec in codecs
        for end in ("\n", "\r\n")
    }
    check = project.write(files).check()
    assert check.where("input.*") == []
    assert [(f["line"], f["column"]) for f in check.where(LATEST)] == [(8, 14)] * len(files)


def test_a_manifest_in_another_encoding_is_named(project):
    check = project.write({"a.yaml": unpinned("a").encode("latin-1"), "b.yaml": unpinned("b")}).check()
    assert (check.code, names(check)) == (1, ["b"])
    assert check.where("input.unreadable", file="a.yaml", line=1, message="*UTF-8*")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["app.yaml", "gone.yaml"], "no such file or folder: gone.yaml"),
        (["*.json"], "nothing matches *.json"),
        (["other"], "no Kubernetes object in other"),
        (["-"], "no Kubernetes object"),
    ],
)
def test_nothing_to_check_is_never_a_pass(project, arguments, cause):
    run = project.write({"app.yaml": config_map(), "other/a.yaml": "a: b\n"}).run("check", *arguments)
    assert (run.code, run.stdout) == (2, "")
    assert cause in run.stderr


def test_a_chart_is_rendered_and_names_its_package(project, helm):
    project.write(
        {
            "chart/Chart.yaml": {"apiVersion": "v2", "name": "shop", "version": "1.0.0"},
            "chart/values.yaml": {"tag": "latest"},
            "chart/templates/pod.yaml": unpinned("{{ .Release.Name | quote }}").replace(
                "latest", "{{ .Values.tag }}"
            ),
        }
    )
    check = project.check()
    assert check.where("input.*") == []
    assert [(f["instance"], f["resource"]) for f in check.where(LATEST)] == [("shop", "shop")]


def test_only_the_top_kustomize_root_is_built_and_it_names_its_package(project, kustomize):
    overlay = {
        "resources": ["../../base"],
        "namePrefix": "live-",
        "images": [{"name": "nginx", "newTag": "latest"}],
    }
    project.write(
        {
            "base/kustomization.yaml": {"resources": ["web.yaml"]},
            "base/web.yaml": deployment(),
            "overlays/live/kustomization.yaml": overlay,
        }
    )
    check = project.check()
    assert (check.where("input.*"), check.summary["objects"]) == ([], 1)
    assert [(f["instance"], f["resource"]) for f in check.where(LATEST)] == [("overlays/live", "live-web")]


def test_a_folder_of_patches_is_checked_only_on_request(project):
    project.write({"web.yaml": deployment(), "patches/web.yaml": deployment(container={"image": None})})
    assert [f["rule"] for f in project.check().where(file="patches/*")] == ["input.unlisted"]
    assert project.check("patches").where("schema.missingField")
