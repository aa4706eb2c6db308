"""Placement, meta and grants, as docs/packages.md gives them."""

import json

import pytest

from support.manifests import config_map, deployment, manifest, service

RBAC = "rbac.authorization.k8s.io/v1"
INSTANCE, NAME = "app.kubernetes.io/instance", "app.kubernetes.io/name"
SHOW_PACKAGES = """
    import json
    from kubevet import rule

    @rule("show.package", level="package")
    def show(ctx):
        fields = {name: getattr(ctx.meta, name) for name in ("owner", "description", "unsafe", "deprecated")}
        return json.dumps({"parts": list(ctx.parts), "config": ctx.config, **fields})
"""


def packages(project, files):
    check = project.write({**files, "show.py": SHOW_PACKAGES}).check("--rules", "show.py")
    assert check.code == 0, check
    return {(f["namespace"], f["instance"]): json.loads(f["message"]) for f in check.where("show.package")}


def placed(project, files):
    return {key: set(package["parts"]) for key, package in packages(project, files).items()}


def named(name, **fields):
    return deployment(name, labels={NAME: name}, **fields)


def test_annotations_then_labels_then_the_folder_name_a_workload(project):
    def pod_labels(labels):
        return {"template": {"metadata": {"labels": labels}}}

    moved = {"kix.run/package": "moved", "kix.run/package-namespace": "far"}
    workloads = [
        deployment("a", annotations={"kubevet.dev/package": "stated"}, labels={INSTANCE: "x"}),
        deployment("b", annotations=moved),
        deployment("c", annotations={"kix.run/package": "_cluster"}, labels={INSTANCE: "own", NAME: "x"}),
        deployment("d", labels={NAME: "x"}, spec=pod_labels({INSTANCE: "template"})),
        deployment("e", labels={NAME: "name"}, spec=pod_labels({NAME: "x"})),
        deployment("f", labels={"app": "x"}),
        deployment("g", namespace="other"),
    ]
    assert placed(project, {"apps/web/all.yaml": workloads, "top.yaml": deployment("h")}) == {
        ("default", "stated"): {"Deployment/a"},
        ("far", "moved"): {"Deployment/b"},
        ("default", "own"): {"Deployment/c"},
        ("default", "template"): {"Deployment/d"},
        ("default", "name"): {"Deployment/e"},
        ("default", "apps/web"): {"Deployment/f"},
        ("other", "apps/web"): {"Deployment/g"},
        ("default", "."): {"Deployment/h"},
    }


def test_other_objects_follow_links_that_lead_to_one_package(project):
    def reading(*names):
        return {"envFrom": [{"configMapRef": {"name": name}} for name in names]}

    subjects = [{"kind": "ServiceAccount", "name": "robot", "namespace": "default"}]
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "read"}
    files = {
        "apps/all.yaml": [
            named("api", container=reading("own", "shared"), pod_spec={"serviceAccountName": "robot"}),
            named("web", container=reading("shared")),
        ],
        "misc/all.yaml": [
            manifest(RBAC, "ClusterRole", "read"),
            manifest(RBAC, "ClusterRoleBinding", "bind", subjects=subjects, roleRef=role),
            manifest("v1", "ServiceAccount", "robot"),
            *(service("web"), config_map("own"), config_map("shared")),
        ],
    }
    through_account = {"ServiceAccount/robot", "ClusterRoleBinding/bind", "ClusterRole/read"}
    assert placed(project, files) == {
        ("default", "api"): {"Deployment/api", "ConfigMap/own", *through_account},
        ("default", "web"): {"Deployment/web", "Service/web"},
        ("default", "misc"): {"ConfigMap/shared"},
    }


def test_what_is_left_joins_its_file_or_else_its_folder(project):
    files = {
        "one/a.yaml": named("a"),
        "one/rest.yaml": [config_map("folder"), config_map("abroad", namespace="other")],
        "one/sub/rest.yaml": config_map("below"),
        "two/b.yaml": [named("b"), config_map("file")],
        "two/c.yaml": named("c"),
        "two/rest.yaml": config_map("torn"),
    }
    assert placed(project, files) == {
        ("default", "a"): {"Deployment/a", "ConfigMap/folder"},
        ("other", "one"): {"ConfigMap/abroad"},
        ("default", "one/sub"): {"ConfigMap/below"},
        ("default", "b"): {"Deployment/b", "ConfigMap/file"},
        ("default", "c"): {"Deployment/c"},
        ("default", "two"): {"ConfigMap/torn"},
    }


def test_a_cluster_scoped_object_joins_its_likeliest_namesake(project):
    def role(name, package):
        return manifest(RBAC, "ClusterRole", name, labels={NAME: package})

    files = {
        "a.yaml": [config_map(namespace="a", labels={NAME: "op"}), role("near", "op")],
        "b.yaml": [named("op", namespace="c"), named("op", namespace="b")],
        "c.yaml": [role("far", "op"), role("alone", "solo")],
        "d.yaml": manifest("v1", "Namespace", "c", labels={NAME: "op"}),
    }
    assert placed(project, files) == {
        ("a", "op"): {"ConfigMap/settings", "ClusterRole/near"},
        ("b", "op"): {"Deployment/op", "ClusterRole/far"},
        ("c", "op"): {"Deployment/op", "Namespace/c"},
        (None, "solo"): {"ClusterRole/alone"},
    }


def test_configuration_comes_before_annotations_and_grants_add_up(project):
    said = {
        "kubevet.dev/owner": "ann",
        "kubevet.dev/description": "Shop",
        "kubevet.dev/unsafe": "raw-pvc, privileged",
    }
    files = {
        "kubevet.yaml": {"packages": {"a": {"owner": "conf", "description": " ", "unsafe": ["run-as-root"]}}},
        "CODEOWNERS": "* @all\n",
        "app.yaml": [
            named("a", annotations=said),
            named("b", annotations=said),
            config_map(labels={NAME: "b"}, annotations={"kubevet.dev/owner": "later"}),
            named("c"),
        ],
    }
    found = {
        name: (package["owner"], package["description"], sorted(package["unsafe"]))
        for (_, name), package in packages(project, files).items()
    }
    assert found == {
        "a": ("conf", "Shop", ["privileged", "raw-pvc", "run-as-root"]),
        "b": ("ann", "Shop", ["privileged", "raw-pvc"]),
        "c": ("@all", None, []),
    }


def test_a_chart_gives_its_package_meta_and_values(project, helm):
    chart = {
        "apiVersion": "v2",
        "name": "shop",
        "version": "1.0.0",
        "description": "Sells",
        "deprecated": True,
    }
    files = {
        "CODEOWNERS": "* @all\n",
        "chart/Chart.yaml": {**chart, "maintainers": [{"name": "first"}, {"name": "second"}]},
        "chart/values.yaml": {"replicas": 2},
        "chart/templates/web.yaml": named("web"),
    }
    package = packages(project, files)["default", "shop"]
    assert (package["owner"], package["description"], package["deprecated"]) == ("first", "Sells", True)
    assert package["config"] == {"replicas": 2}


def test_the_last_matching_line_of_the_first_codeowners_file_decides(project):
    files = {
        ".github/CODEOWNERS": "* @all\n/apps/ @acme/apps @second\n/apps/free/\n*.yml @short # note\n",
        "CODEOWNERS": "* @unused\n",
        "a.yaml": named("a"),
        "apps/deep/b.yaml": named("b"),
        "apps/free/c.yaml": named("c"),
        "apps/d.yml": named("d"),
    }
    owners = {name: package["owner"] for (_, name), package in packages(project, files).items()}
    assert owners == {"a": "@all", "b": "@acme/apps", "c": None, "d": "@short"}


@pytest.mark.parametrize(
    ("labels", "config", "reported"),
    [
        ({NAME: "shop"}, {}, []),
        (None, {}, ["other"]),
        (None, {"packages": {".": {"unsafe": ["run-as-root"]}}}, []),
        ({NAME: "shop"}, {"trustAnnotations": False}, ["asks", "other"]),
    ],
)
def test_how_far_a_grant_reaches(project, labels, config, reported):
    asks = deployment("asks", labels=labels, annotations={"kubevet.dev/unsafe": "run-as-root"})
    check = project.write(
        {"kubevet.yaml": config, "a.yaml": [asks, deployment("other", labels=labels)]}
    ).check()
    assert [finding["resource"] for finding in check.where("security.nonRoot")] == reported
