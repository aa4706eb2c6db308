"""Makes applications that differ as real ones do. No two objects are the same."""

import base64
import random
from collections.abc import Iterator
from itertools import count

WORDS = """
account audit basket billing cache catalog checkout content coupon delivery email export feed fraud gateway
identity image import index inventory invoice ledger loyalty media metrics order partner payment price profile
queue rating refund report review router search session shipping stock tax ticket token user video wallet
""".split()  # noqa: SIM905
RBAC = "rbac.authorization.k8s.io"


class App:
    """Most are sound. Some lack probes or limits, and a few name a key or an object that is not there."""

    def __init__(self, number: int, namespace: str, chance: random.Random) -> None:
        self.chance = chance
        self.namespace = namespace
        self.name = f"{'-'.join(chance.sample(WORDS, 2))}-{number}"
        self.selector = {"app.kubernetes.io/name": self.name}
        self.version = ".".join(str(chance.randrange(30)) for _ in range(3))
        self.port = chance.randrange(3000, 9999)
        self.settings = {self.variable(): self.word() for _ in range(chance.randint(2, 12))}

    def often(self, share: float) -> bool:
        return self.chance.random() < share

    def word(self) -> str:
        return f"{self.chance.choice(WORDS)}-{self.chance.randrange(10**4)}"

    def variable(self) -> str:
        return "_".join([*self.chance.sample(WORDS, 2), "mode"]).upper()

    def labels(self) -> dict:
        return {
            **self.selector,
            "app.kubernetes.io/version": self.version,
            "app.kubernetes.io/managed-by": "flux",
        }

    def made(self, api_version: str, kind: str, **fields: object) -> dict:
        metadata = {"name": self.name, "namespace": self.namespace, "labels": self.labels()}
        if "template" in fields.get("spec", ()) and self.often(0.85):
            metadata["annotations"] = {
                "kubevet.dev/owner": self.word(),
                "kubevet.dev/description": self.word(),
            }
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}

    def container(self, name: str, port: int) -> dict:
        chance = self.chance
        key = chance.choice(list(self.settings)) + ("X" if self.often(0.005) else "")
        tag = self.version if self.often(0.95) else "latest"
        variables = dict.fromkeys(self.variable() for _ in range(chance.randint(0, 10)))
        made = {
            "name": name,
            "image": f"registry.example.com/{self.namespace}/{self.name}:{tag}",
            "args": [f"--{chance.choice(WORDS)}={self.word()}" for _ in range(chance.randint(1, 5))],
            "ports": [{"name": "http" if name == "app" else name, "containerPort": port, "protocol": "TCP"}],
            "env": [
                *({"name": variable, "value": self.word()} for variable in variables),
                {"name": "MODE", "valueFrom": {"configMapKeyRef": {"name": self.name, "key": key}}},
                {"name": "LOGIN", "valueFrom": {"secretKeyRef": {"name": self.name, "key": "login"}}},
            ],
            "volumeMounts": [{"name": "settings", "mountPath": f"/etc/{self.name}", "readOnly": True}],
        }
        if self.often(0.85):
            memory = f"{chance.randint(64, 2048)}Mi"
            made["resources"] = {
                "requests": {"cpu": f"{chance.randint(10, 900)}m", "memory": memory},
                "limits": {"cpu": "1", "memory": memory},
            }
        for probe in ("readinessProbe", "livenessProbe") if self.often(0.8) else ():
            made[probe] = {
                "httpGet": {"path": f"/{probe[:-5]}", "port": port},
                "periodSeconds": chance.randint(3, 30),
            }
        if self.often(0.8):
            drop = {"drop": ["ALL"]}
            made["securityContext"] = {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": drop,
            }
        return made

    def template(self, **more: object) -> dict:
        names = ["app", "proxy"] if self.often(0.25) else ["app"]
        spec = {
            "serviceAccountName": self.name + ("s" if self.often(0.02) else ""),
            "containers": [self.container(name, self.port + index) for index, name in enumerate(names)],
            "volumes": [{"name": "settings", "configMap": {"name": self.name}}],
            **more,
        }
        if self.often(0.8):
            confined = {"type": "RuntimeDefault"}
            spec["securityContext"] = {
                "runAsNonRoot": True,
                "runAsUser": self.port,
                "seccompProfile": confined,
            }
        if self.often(0.4):
            spread = {
                "maxSkew": 1,
                "topologyKey": "kubernetes.io/hostname",
                "whenUnsatisfiable": "ScheduleAnyway",
            }
            spec["topologySpreadConstraints"] = [{**spread, "labelSelector": {"matchLabels": self.selector}}]
        return {"metadata": {"labels": self.labels()}, "spec": spec}

    def objects(self) -> Iterator[dict]:
        yield self.made("v1", "ServiceAccount")
        yield self.made("v1", "ConfigMap", data=self.settings)
        yield self.made(
            "v1",
            "Secret",
            data={"login": base64.b64encode(self.chance.randbytes(18).hex().encode()).decode()},
        )
        if self.often(0.3):
            rules = [
                {
                    "apiGroups": [""],
                    "resources": self.chance.sample(["pods", "configmaps", "services"], 2),
                    "verbs": ["get", "list"],
                }
            ]
            yield self.made(f"{RBAC}/v1", "Role", rules=rules)
            subjects = [{"kind": "ServiceAccount", "name": self.name, "namespace": self.namespace}]
            role = {"apiGroup": RBAC, "kind": "Role", "name": self.name}
            yield self.made(f"{RBAC}/v1", "RoleBinding", roleRef=role, subjects=subjects)
        if self.often(0.15):
            job = {"spec": {"template": self.template(restartPolicy="Never")}}
            schedule = f"{self.chance.randrange(60)} {self.chance.randrange(24)} * * *"
            yield self.made("batch/v1", "CronJob", spec={"schedule": schedule, "jobTemplate": job})
        else:
            yield from self.served()

    def served(self) -> Iterator[dict]:
        kind = self.chance.choices(["Deployment", "StatefulSet", "DaemonSet"], [16, 3, 1])[0]
        selector = {"matchLabels": self.selector}
        spec = {"selector": selector, "template": self.template()}
        if kind == "StatefulSet":
            claim = {
                "accessModes": ["ReadWriteOnce"],
                "resources": {"requests": {"storage": f"{self.port}Mi"}},
            }
            spec |= {
                "serviceName": self.name,
                "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
            }
        if kind == "Deployment" and self.often(0.3):
            target = {"apiVersion": "apps/v1", "kind": kind, "name": self.name}
            yield self.made(
                "autoscaling/v2",
                "HorizontalPodAutoscaler",
                spec={"scaleTargetRef": target, "minReplicas": 2, "maxReplicas": self.chance.randint(3, 40)},
            )
        elif kind != "DaemonSet":
            spec["replicas"] = self.chance.randint(1, 5)
        yield self.made("apps/v1", kind, spec=spec)
        ports = [{"name": "http", "port": 80, "targetPort": "http"}]
        yield self.made("v1", "Service", spec={"selector": self.selector, "ports": ports})
        if self.often(0.5):
            yield self.made(
                "policy/v1", "PodDisruptionBudget", spec={"maxUnavailable": 1, "selector": selector}
            )
        if self.often(0.4):
            ingress = [{"from": [{"podSelector": {}}], "ports": [{"port": self.port}]}]
            yield self.made(
                "networking.k8s.io/v1", "NetworkPolicy", spec={"podSelector": selector, "ingress": ingress}
            )
        if self.often(0.3):
            path = {
                "path": "/",
                "pathType": "Prefix",
                "backend": {"service": {"name": self.name, "port": {"number": 80}}},
            }
            rules = [{"host": f"{self.name}.example.com", "http": {"paths": [path]}}]
            yield self.made("networking.k8s.io/v1", "Ingress", spec={"rules": rules})


def apps(seed: int, per_namespace: int = 12) -> Iterator[App]:
    chance = random.Random(seed)
    for number in count():
        yield App(number, f"team-{number // per_namespace}", chance)
