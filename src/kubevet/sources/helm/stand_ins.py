"""Rewrites the calls in a template whose result would vary by run, or be wrong for the cluster."""

import json
import re
from collections.abc import Sequence
from functools import cache

from kubevet.model.bundle import bundle, in_version
from kubevet.sources.helm.template import ACTION, TOKEN

LETTERS, DIGITS, UUID = "qzxvj", "70914", "70914709-1470-4914-8091-470914709147"
_CERTIFICATE = r"-----BEGIN CERTIFICATE-----\nc3RhbmQtaW4=\n-----END CERTIFICATE-----\n"
_KEY = r"-----BEGIN PRIVATE KEY-----\ncGxhY2Vob2xkZXI=\n-----END PRIVATE KEY-----\n"
_PAIRS = ("genCA", "genSelfSignedCert", "genSignedCert")
_APIS = '(include "kubevet.apis" 0 | fromJson)'
# `or` gives its first argument, and so can stand for a function of any others.
_CALLS = {
    **dict.fromkeys(("randAlphaNum", "randAlpha", "randAscii"), 'include "kubevet.letters"'),
    **dict.fromkeys(
        (*_PAIRS, *(f"{name}WithKey" for name in _PAIRS), "buildCustomCert"),
        f'or (dict "Cert" "{_CERTIFICATE}" "Key" "{_KEY}")',
    ),
    "randNumeric": 'include "kubevet.digits"',
    "randBytes": 'include "kubevet.bytes"',
    "randInt": "min",
    "shuffle": "toString",
    "uuidv4": f'(print "{UUID}")',
    "now": '(toDate "2006-01-02T15:04:05Z07:00" "2026-07-09T14:07:09Z")',
    "genPrivateKey": f'or "{_KEY}"',
    "bcrypt": f'or "$2a$10${(LETTERS * 11)[:53]}"',
    "htpasswd": 'printf "%s:$2a$10$%.0s' + (LETTERS * 11)[:53] + '"',
    "encryptAES": f'or "{(LETTERS * 9)[:44]}"',
}
_MAY_NEED = re.compile(rf"\b(?:{'|'.join(_CALLS)}|APIVersions|keys)\b")
# Other beta APIs of the bundled versions are off until an administrator turns them on.
_SERVED_BETAS = ("flowcontrol.apiserver.k8s.io/", "autoscaling/", "storage.k8s.io/v1beta1 CSIStorageCapacity")


@cache
def served_apis(minor: int) -> list[str]:
    """Each `group/version` and `group/version/Kind` that a cluster has by default."""
    found = set()
    for name, entry in bundle()["kinds"].items():
        api_version, _, kind = name.partition(" ")
        is_stable = re.search(r"v\d+$", api_version)
        if (is_stable or name.startswith(_SERVED_BETAS)) and in_version(entry, minor):
            found |= {api_version, f"{api_version}/{kind}"}
    return sorted(found)


def definitions(apis: Sequence[str]) -> str:
    """The named templates that rewritten calls use."""
    bodies = {
        "letters": f'{{{{ repeat (int .) "{LETTERS}" | trunc (int .) }}}}',
        "digits": f'{{{{ repeat (int .) "{DIGITS}" | trunc (int .) }}}}',
        "bytes": '{{ include "kubevet.letters" . | b64enc }}',
        "apis": f"{{{{ {json.dumps(json.dumps(dict.fromkeys(apis, 1)))} }}}}",
    }
    return "".join(f'{{{{ define "kubevet.{name}" }}}}{body}{{{{ end }}}}' for name, body in bodies.items())


def with_stand_ins(source: str) -> str:
    """Every line keeps its number."""
    return ACTION.sub(_rewritten, source) if _MAY_NEED.search(source) else source


def _rewritten(action: re.Match[str]) -> str:
    start, end = action.start(2) - action.start(), action.end(2) - action.start()
    return action[0][:start] + rewritten_action(action[2]) + action[0][end:]


def rewritten_action(text: str) -> str:
    if text.startswith("/*") or not _MAY_NEED.search(text):
        return text
    depth = 0
    unsorted: list[int] = []  # the depths of open calls of `keys`, whose order Go leaves to chance

    def replace(match: re.Match[str]) -> str:
        nonlocal depth
        token, before = match[0], text[max(match.start() - 200, 0) : match.start()]
        if token in "|)" and unsorted and unsorted[-1] == depth:
            token = f" | sortAlpha {token}"
            unsorted.pop()
        depth += (match[0] == "(") - (match[0] == ")")
        if token == "keys":
            unsorted.append(depth)
        # Helm's own list also claims the versions that Kubernetes has removed.
        if token.endswith(".APIVersions.Has") and not before.endswith(")"):
            return f"hasKey {_APIS}"
        if token.endswith(".Capabilities.APIVersions") and re.search(r'\bhas\s+"[^"]*"\s+$', before):
            return f"(keys {_APIS})"
        return _CALLS.get(token, token)

    return TOKEN.sub(replace, text) + (" | sortAlpha " if unsorted else "")


def is_in(text: str) -> bool:
    return LETTERS[:3] in text or DIGITS[:3] in text
