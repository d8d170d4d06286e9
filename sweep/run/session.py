"""Starts a private Ray that listens on loopback and contacts nothing, or joins a cluster."""

import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil
import ray
from ray._private import ray_constants
from ray._private.node import Node

from sweep.errors import InputError, SweepError

OBJECT_STORE_BYTES = 2**28
MAX_TEMP_DIR_BYTES = 39  # Ray's sockets lie below it, and a socket's path has a short limit
CONNECT_SECONDS = 10
_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}


@contextmanager
def session(workers: int | None, address: str | None) -> Iterator[None]:
    """Be connected to Ray. A connection that the caller made is used, and left open."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # where Ray prints its notices
        if ray.is_initialized():
            if address not in (None, "auto", current := ray.get_runtime_context().gcs_address):
                raise InputError(f"Ray is connected to {current}; call ray.shutdown() first")
        else:
            if threading.current_thread() is threading.main_thread():  # Ray replaces the handler
                usual = signal.getsignal(signal.SIGTERM) or signal.SIG_DFL
                stack.callback(signal.signal, signal.SIGTERM, usual)
            # Under `uv run`, Ray would upload the working directory and rebuild the environment.
            stack.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
            # Ray would print a paragraph of guesses at each death of a worker.
            stack.enter_context(patch("ray._private.worker.listen_error_messages", _do_nothing))
            stack.enter_context(_joined(address) if address else _private(workers))
        yield


@contextmanager
def private_settings() -> Iterator[None]:
    """While this holds, a Ray head that this process starts keeps to itself."""
    environment = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this selects loopback
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",  # at Ray's 15, any other busy program starves the games
        "RAY_AUTH_MODE": "token",  # other users of the machine can reach loopback too
        "RAY_AUTH_TOKEN": secrets.token_hex(32),  # or Ray would write one into ~/.ray
    }
    with ExitStack() as stack:
        stack.callback(_reread_environment)
        stack.enter_context(patch.dict(os.environ, environment))
        stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # The API server asks cloud metadata addresses where it is, and no option turns it off.
        # The two monitors only cost time.
        for process in ("start_api_server", "start_monitor", "start_log_monitor"):
            stack.enter_context(patch.object(Node, process, _do_nothing))
        _reread_environment()
        yield


def _do_nothing(*_: object, **__: object) -> None:
    pass


def _reread_environment() -> None:
    core: Any = ray._raylet
    core.Config.initialize("")
    core.AuthenticationTokenLoader.instance().reset_cache()


def private_options(workers: int | None, folder: str) -> dict[str, Any]:
    """The arguments of `ray.init`."""
    return {
        "address": "local",  # or Ray would join any cluster that it finds running
        "num_cpus": workers,
        "num_gpus": 0,
        "resources": {"TPU": 0},  # on finding a TPU, Ray asks the cloud's metadata about it
        "include_dashboard": False,
        "object_store_memory": OBJECT_STORE_BYTES,
        "_temp_dir": folder,
        **_QUIET,
    }


def short_temp_dir() -> tempfile.TemporaryDirectory[str]:
    fits = len(os.fsencode(tempfile.gettempdir())) + len("/sweep-12345678") <= MAX_TEMP_DIR_BYTES
    parent = None if fits or os.name == "nt" else "/tmp"
    return tempfile.TemporaryDirectory(prefix="sweep-", dir=parent, ignore_cleanup_errors=True)


@contextmanager
def _private(workers: int | None) -> Iterator[None]:
    with private_settings(), short_temp_dir() as folder:
        try:
            try:
                ray.init(**private_options(workers, folder))
            except Exception as error:
                raise SweepError(f"cannot start Ray: {error}; --workers 0 needs none") from None
            yield
        finally:
            # Ray's own shutdown leaves its agents, and any worker that is deep in a game.
            started = _started_in(folder)
            ray.shutdown()
            for process in started:
                with suppress(psutil.Error):
                    process.kill()
            psutil.wait_procs([p for p in started if _is_alive(p)], timeout=1)


def _started_in(folder: str) -> list[psutil.Process]:
    """This process's children that Ray started with `folder`, and their descendants."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if any(folder in word for word in child.cmdline()):
                found += [child, *child.children(recursive=True)]
    return found


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


@contextmanager
def _joined(address: str) -> Iterator[None]:
    try:
        try:
            if address != "auto":  # Ray itself would keep trying for minutes
                socket.create_connection(_host_and_port(address), CONNECT_SECONDS).close()
            ray.init(address=address, **_QUIET)
        except Exception as error:
            raise InputError(f"cannot join a Ray cluster at {address}: {error}") from None
        yield
    finally:
        ray.shutdown()


def _host_and_port(address: str) -> tuple[str, int]:
    parts = urlsplit(f"//{address}")
    if "://" in address or not parts.hostname or not parts.port:
        raise ValueError("give the head's HOST:PORT or auto, on a machine of the cluster")
    return parts.hostname, parts.port
