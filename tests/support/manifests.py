"""Small valid objects. Keywords are merged into the result, and None removes a field.

deployment("api", spec={"replicas": 2}, container={"image": "api"}, pod_spec={"hostPID": True})
"""

import yaml


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def to_yaml(*objects):
    return yaml.dump_all(objects, Dumper=_Dumper, sort_keys=False)


def merged(base, changes):
    result = dict(base)
    for key, value in (changes or {}).items():
        if value is None:
            result.pop(key, None)
        elif value and isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def manifest(api_version, kind, name, namespace=None, labels=None, annotations=None, **fields):
    metadata = merged({"name": name}, {"namespace": namespace, "labels": labels, "annotations": annotations})
    return merged({"apiVersion": api_version, "kind": kind, "metadata": metadata}, fields)


def _pod_spec(name, container, pod_spec):
    base = {"name": name, "image": "nginx:1.27", "ports": [{"name": "http", "containerPort": 8080}]}
    return merged({"containers": [merged(base, container)]}, pod_spec)


def pod(name="web", *, container=None, spec=None, **fields):
    fields.setdefault("labels", {"app": name})
    return manifest("v1", "Pod", name, spec=_pod_spec(name, container, spec), **fields)


def deployment(name="web", *, container=None, pod_spec=None, spec=None, **fields):
    template = {"metadata": {"labels": {"app": name}}, "spec": _pod_spec(name, container, pod_spec)}
    base = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return manifest("apps/v1", "Deployment", name, spec=merged(base, spec), **fields)


def service(name="web", *, spec=None, **fields):
    """It selects the pod or deployment of the same name."""
    base = {"selector": {"app": name}, "ports": [{"name": "http", "port": 80, "targetPort": "http"}]}
    return manifest("v1", "Service", name, spec=merged(base, spec), **fields)


def config_map(name="settings", **fields):
    fields.setdefault("data", {"mode": "fast"})
    return manifest("v1", "ConfigMap", name, **fields)
