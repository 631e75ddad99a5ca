"""The real command in a subprocess, and an experiment whose tasks can be made to wait or to fail."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
from projects import write_config

COMMAND = [sys.executable, "-m", "kmpsvm_cli"]
PATIENCE = 120  # seconds; only a broken run takes this long

GATED = '''
import os, pathlib, time
from kmpsvm_cli import Method
from kmpsvm_cli.methods.registry import METHODS


def fit(X, y, request):
    """KMP-SSE. While a file `gate` is in the working folder, only as many fits as it says go through."""
    gate = pathlib.Path("gate")
    with open("fits", "a") as fits:
        print(os.getpid(), file=fits, flush=True)
    if gate.exists() and len(pathlib.Path("fits").read_text().split()) > int(gate.read_text()):
        pathlib.Path(f"waiting-{os.getpid()}").touch()
        while gate.exists():
            time.sleep(0.02)
    if pathlib.Path("broken").exists() and request.gamma > 1:
        raise ValueError("broken on purpose")
    return METHODS["kmp-sse"].fit(X, y, request)


METHOD = Method(fit, options=METHODS["kmp-sse"].options)
'''


def write_gated_config(**changes):
    Path("gated.py").write_text(GATED)
    methods = {"gated": {"method": "gated:METHOD", "fixed": {"log2_lambda": -2}}, "kmp-loo": {}, "lssvm": {}}
    return write_config(
        split={"train": 300, "realizations": 6}, sweep={"from": 1, "to": 40}, methods=methods, **changes
    )


def start(*arguments, **options):
    """In a session of its own, as a terminal would start it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return subprocess.Popen([*COMMAND, *arguments], **pipes, **options)


def finish(process, status=0):
    """Its standard error, once it and all that it started have ended."""
    try:
        stderr = process.communicate(timeout=PATIENCE)[1]
        wait_until(lambda: not session_of(process))
    finally:
        for left in session_of(process):
            left.kill()
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr, stderr
    return stderr


def session_of(process):
    members = []
    for other in psutil.process_iter(["status"]):
        try:
            if os.getsid(other.pid) == process.pid and other.info["status"] != psutil.STATUS_ZOMBIE:
                members.append(other)
        except OSError:
            continue
    return members


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return found


def waiting_workers(folder="."):
    return [int(file.name.split("-")[1]) for file in Path(folder).glob("waiting-*")]
