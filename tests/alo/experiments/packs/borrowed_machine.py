"""A Python with no network, and no package but those that a cluster node usually has."""

import os
import sys
import sysconfig
import venv
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement

PRESENT = ("torch", "transformers", "peft", "accelerate", "scipy", "scikit-learn", "pillow")
_NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("this machine has no network")

sys.addaudithook(refuse)
"""


def make_machine(folder):
    """Returns its interpreter, and the environment to run it in."""
    venv.create(folder / "venv", symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": folder / "venv"}))
    for package in _with_their_needs(PRESENT):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
    (site / "no_network.py").write_text(_NO_NETWORK)
    (site / "no_network.pth").write_text("import no_network\n")
    environment = {"HOME": str(folder), "PATH": os.defpath, "OMP_NUM_THREADS": "1"}
    return folder / "venv" / "bin" / Path(sys.executable).name, environment


def _with_their_needs(names):
    found, left = {}, list(names)
    while left:
        try:
            package = distribution(left.pop())
        except PackageNotFoundError:
            continue
        if found.setdefault(package.name, package) is package:
            needs = map(Requirement, package.requires or ())
            left += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return found.values()
