"""Makes CRDs with patterns, defaults and CEL rules, and resources of their kinds."""

from benchmarks.corpus import WORDS, App

_GROUP = "queues.example.com"


def _record(required: str, *rules: str, **properties: dict) -> dict:
    schema = {"type": "object", "required": required.split(), "properties": properties}
    return schema | {"x-kubernetes-validations": [{"rule": rule} for rule in rules]} if rules else schema


def definition(kind: str) -> dict:
    name = {"type": "string", "pattern": "^[a-z][-a-z0-9]*$", "maxLength": 63}
    count = {"type": "integer", "minimum": 1, "default": 1}
    topic = _record("name", "self.replicas <= self.partitions", name=name, partitions=count, replicas=count)
    spec = _record(
        "size topics",
        "quantity(self.size).isLessThan(quantity('1Ti'))",
        "self.topics.all(topic, !topic.name.startsWith('internal'))",
        size={"type": "string", "maxLength": 20},
        topics={"type": "array", "maxItems": 50, "items": topic},
        # Real CRDs are mostly descriptions of fields that few objects set.
        **{word: _record("", enabled={"type": "boolean", "description": " ".join(WORDS)}) for word in WORDS},
    )
    schema = {"openAPIV3Schema": _record("spec", spec=spec)}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{_GROUP}"},
        "spec": {
            "group": _GROUP,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def resource(app: App, kinds: list[str]) -> dict:
    chance = app.chance
    topics = [{"name": app.word(), "partitions": chance.randint(1, 64)} for _ in range(chance.randint(1, 4))]
    return app.made(f"{_GROUP}/v1", chance.choice(kinds), spec={"size": f"{app.port}Mi", "topics": topics})
