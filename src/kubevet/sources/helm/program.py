"""Runs `helm` apart from the user's cluster, plug-ins and cache."""

import os
import re
import tempfile

from kubevet.sources import tools
from kubevet.sources.urls import without_credentials


def helm(arguments: list[str], folder: str, *, keeps_indexes: bool = False) -> bytes:
    """`folder` is temporary. `keeps_indexes` lets Helm read the indexes of the user's repositories."""
    cache = os.path.join(folder, "cache")
    environment = {
        **{name: "" for name in os.environ if name.startswith("HELM_KUBE")},
        **({} if keeps_indexes else {"HELM_CACHE_HOME": cache, "HELM_REPOSITORY_CACHE": cache}),
        "HELM_CONTENT_CACHE": cache,
        "HELM_PLUGINS": os.path.join(folder, "plugins"),
        "HELM_DEBUG": "false",
        "KUBECONFIG": os.devnull,
    }
    return tools.run(["helm", *arguments], folder=folder, environment=environment)


def complaint(error: tools.ToolError) -> str:
    """What Helm said, without its warnings and its advice on flags."""
    said = re.split(r"^Error: ", str(error), maxsplit=1, flags=re.MULTILINE)[-1]
    return said.partition("\n\nUse --debug")[0].strip()


def pull(chart: str, repository: str = "", version: str = "") -> bytes:
    """The archive of a remote chart. Raises ToolError."""
    options = [f"--{name}={value}" for name, value in (("repo", repository), ("version", version)) if value]
    if re.match(r"oci://(?:localhost|127\.0\.0\.1)[:/]", chart):
        options.append("--plain-http")
    with tempfile.TemporaryDirectory(prefix="kubevet-") as folder:
        try:
            helm(["pull", *options, "--", chart], folder, keeps_indexes=not repository and "://" not in chart)
        except tools.ToolError as error:
            said = without_credentials(complaint(error)).replace(folder + os.sep, "")
            raise tools.ToolError(" ".join(said.split())) from None
        for entry in os.scandir(folder):
            if entry.is_file():
                with open(entry.path, "rb") as file:
                    return file.read()
    raise tools.ToolError("Helm downloaded no archive")
