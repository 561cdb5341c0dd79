"""Chooses the account that the servers run as.

OpenSearch refuses to run as root, so root runs it as `nobody`, in a folder that `nobody` can reach.
"""

import os
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

_FOLDER_FOR_ROOT = Path("/var/lib/senserank")


def as_server_account() -> dict[str, Any]:
    """Return the arguments that make `subprocess.Popen` run as `nobody`, if we are root."""
    if os.geteuid() != 0:
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def make_reachable_folder(folder: Path) -> None:
    """Create `folder`, as a link to a folder elsewhere if the server's account can't reach it."""
    if folder.exists():
        return
    folder.unlink(missing_ok=True)  # a link to a folder that was deleted
    account = as_server_account()
    if account and subprocess.run(["test", "-x", folder.parent], check=False, **account).returncode:
        _FOLDER_FOR_ROOT.mkdir(exist_ok=True)
        _FOLDER_FOR_ROOT.chmod(0o755)
        folder.symlink_to(mkdtemp(prefix="stack-", dir=_FOLDER_FOR_ROOT))
    else:
        folder.mkdir()
    folder.chmod(0o755)


def hand_over(folder: Path) -> None:
    """Create a folder if need be, and let only the server's account enter it."""
    folder.mkdir(exist_ok=True)
    folder.chmod(0o700)
    if account := as_server_account():
        for path in [folder, *folder.iterdir()]:
            os.chown(path, account["user"], account["group"], follow_symlinks=False)
