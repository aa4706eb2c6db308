"""A copy of the repository as it was at a commit. The work tree and its index are only read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kubevet.errors import UsageError
from kubevet.sources import tools


@contextmanager
def checked_out(reference: str, folder: str) -> Iterator[tuple[str, str]]:
    """The top of the repository that holds `folder`, and that of the copy."""
    with tempfile.TemporaryDirectory(prefix="kubevet-") as scratch:
        copy = os.path.join(os.path.realpath(scratch), "tree")
        os.mkdir(copy)
        try:
            top = os.path.normpath(os.path.join(folder, _git(folder, "rev-parse", "--show-cdup")))
            _fill(copy, top, _commit(reference, top), os.path.join(scratch, "index"))
        except tools.ToolError as error:
            raise UsageError(f"--since {reference}: {error}") from None
        yield top, copy


def _git(folder: str, *arguments: str, **environment: str) -> str:
    settings = [
        "-c",
        "core.sparseCheckout=false",
        "-c",
        "core.splitIndex=false",
        "-c",
        f"core.hooksPath={os.devnull}",
    ]
    output = tools.run(["git", *settings, *arguments], folder=folder, environment=environment)
    return os.fsdecode(output).rstrip("\n")


def _commit(reference: str, top: str) -> str:
    try:
        return _git(top, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
    except tools.ToolError:
        raise tools.ToolError("git knows no such commit; a shallow clone must fetch it first") from None


def _fill(copy: str, top: str, commit: str, index: str) -> None:
    own = {"GIT_INDEX_FILE": index, "GIT_LFS_SKIP_SMUDGE": "1"}
    _git(top, "read-tree", commit, **own)
    _git(top, "checkout-index", "--all", f"--prefix={copy}/", **own)
    with open(os.path.join(copy, ".git"), "w", encoding="utf-8") as pointer:  # for the URLs of its remotes
        pointer.write(f"gitdir: {_git(top, 'rev-parse', '--absolute-git-dir')}\n")
    # No commit holds submodules or ignored chart dependencies, so both sides get today's.
    staged = _git(top, "ls-files", "-z", "--stage", **own).split("\0")
    ignored = _git(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").split(
        "\0"
    )
    borrowed = [line.partition("\t")[2] for line in staged if line.startswith("160000")]
    borrowed += [path.rstrip("/") for path in ignored if "charts" in path.split("/")]
    for path in borrowed:
        with suppress(OSError):
            os.rmdir(os.path.join(copy, path))
        with suppress(OSError):
            os.symlink(os.path.join(top, path), os.path.join(copy, path))
