"""Builders of Flux and Argo CD objects, and of the repository around them."""

from support.manifests import deployment, manifest, to_yaml

URL = "https://git.example/shop/deploy.git"
REMOTE = {".git/config": '[remote "origin"]\n\turl = git@git.example:Shop/deploy.git\n'}
_TEMPLATE = to_yaml(deployment("NAME", spec={"replicas": "COUNT"}))
# It does not render with its own values.
CHART = {
    "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
    "chart/templates/web.yaml": _TEMPLATE.replace("NAME", "{{ .Release.Name }}").replace(
        "COUNT", '{{ required "set replicas" .Values.replicas }}'
    ),
}


def kustomization(path, source="flux-system", **spec):
    spec = {"path": f"./{path}", "sourceRef": {"kind": "GitRepository", "name": source}, **spec}
    name = path.replace("/", "-").strip(".-")
    return manifest(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        name,
        "flux-system",
        spec={"interval": "1h", "prune": True, **spec},
    )


def source(name, url, kind="GitRepository", namespace="flux-system"):
    return manifest("source.toolkit.fluxcd.io/v1", kind, name, namespace, spec={"interval": "1h", "url": url})


def helm_release(name, chart=None, **spec):
    own = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec |= {"interval": "1h", "chart": {"spec": {"chart": "./chart", "sourceRef": own, **(chart or {})}}}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "shop", spec=spec)


def application(name, *sources, namespace=None, cluster=None):
    sources = [{"repoURL": URL, **source} for source in sources]
    where = {"name": cluster} if cluster else {"server": "https://kubernetes.default.svc"}
    spec = {"project": "default", "destination": {**where, "namespace": namespace or name}}
    spec |= {"sources": sources} if len(sources) > 1 else {"source": sources[0]}
    return manifest("argoproj.io/v1alpha1", "Application", name, "argocd", spec=spec)


def objects(run):
    """How many objects each target has."""
    return {t["name"]: sum(unit["objects"] for unit in t["units"]) for t in run.report["targets"]}
