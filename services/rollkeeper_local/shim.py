"""Ties a new process to its parent's life, drops root, and becomes the real program.

This is what `preexec_fn` would do, but that can deadlock in a parent that has threads.
The file runs as a script, so it imports only the standard library.
"""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1


def command(argv: list[str], orphan_signal: int, user: tuple[int, int] | None = None) -> list[str]:
    """Wrap argv in this script. The signal is sent when the spawning thread ends, so spawn from the event loop's."""
    account = f"{user[0]}:{user[1]}" if user else ""
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(int(orphan_signal)), account, *argv]


def main(parent: str, orphan_signal: str, account: str, *argv: str) -> None:
    # Ignored signals stay ignored across exec, and both Python and a shell's `&` ignore some.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    try:
        if account:
            uid, gid = map(int, account.split(":"))
            os.setgroups([])
            os.setgid(gid)
            os.setuid(uid)
        if sys.platform == "linux":  # After setuid, which clears this setting.
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(int(orphan_signal)))
        if os.getppid() != int(parent):
            sys.exit("The parent process has already gone.")
        # Not execvp for a full path: it imports a module, which the new user may be unable to read.
        (os.execv if os.sep in argv[0] else os.execvp)(argv[0], argv)
    except OSError as error:
        sys.exit(f"Cannot run {argv[0]}: {error.strerror}")


if __name__ == "__main__":
    main(*sys.argv[1:])
