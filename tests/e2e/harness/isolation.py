"""Commands to run another command under. Each is a list, to use as a `wrapper`."""

import os

NOBODY = 65534

ONE_CPU = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]

# Whole-machine modes run in this, and so see only what the test starts.
OWN_PID_NAMESPACE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


def as_nobody(*capabilities):
    """An unprivileged user with those capabilities alone, and no home."""
    kept = ",".join(["-all", *(f"+{name}" for name in capabilities)])
    user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    rights = [f"--inh-caps={kept}", f"--ambient-caps={kept}"]
    return ["setpriv", *user, *rights, "env", "-u", "XDG_CACHE_HOME", "HOME=/nonexistent"]


def after(script):
    return ["sh", "-ec", f'{script}\nexec "$@"', "sh"]


# Other work on the machine, such as a guest, then gets next to none of the command's CPUs. Where
# the kernel shares time among sessions first, the session has a niceness too.
AHEAD_OF_OTHERS = [
    *("nice", "-n", "-20"),
    *after("[ ! -e /proc/self/autogroup ] || echo -20 > /proc/self/autogroup"),
]


def with_mounts(script):
    """Runs `script` first, in a mount namespace that ends with the command."""
    return ["unshare", "--mount", *after(script)]


def hiding(*folders):
    return with_mounts("\n".join(f"[ ! -d {f} ] || mount -t tmpfs none {f}" for f in folders))
