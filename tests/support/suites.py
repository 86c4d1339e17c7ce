"""Running a user's own suite of tests."""

import subprocess
import sys

from harness import PATIENCE

CONFTEST = f"from omabox import expect\n\nexpect.set_options(timeout={PATIENCE})\n"


def run_pytest(host, *arguments, env=None):
    """Return what pytest prints, when it is run in the host's working folder."""
    command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", "-p", "no:cacheprovider", *arguments]
    return host.spawn(command, env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).communicate()[0]
