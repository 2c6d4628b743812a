"""The package shares the interpreter well, and its declarations are true."""

import doctest
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import gaussmap

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs named pipes, signals and fork")


def test_other_threads_run_during_a_job(scan, found, tmp_path):
    # The job cannot end until this thread has fed it, in Python.
    os.mkfifo(tmp_path / "pipe")
    results = []
    job = threading.Thread(target=lambda: results.append(gaussmap.detect(tmp_path / "pipe")))
    job.start()
    (tmp_path / "pipe").write_bytes(scan.read_bytes())
    job.join()
    assert results[0].shapes == found.shapes


def test_ctrl_c_does_not_wait_for_the_job(scan, found, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    interrupted = threading.Event()

    def interrupt():
        with (tmp_path / "pipe").open("wb"):
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait()

    # A process that was started in the background ignores the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        gaussmap.detect(tmp_path / "pipe")
    interrupted.set()
    signal.signal(signal.SIGINT, previous)
    assert gaussmap.detect(scan).shapes == found.shapes


def test_a_forked_process_can_work_too(scan, found):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(gaussmap.detect, [scan]).get(timeout=120).shapes == found.shapes


def test_the_stub_matches_the_compiled_module(tmp_path):
    root = Path(gaussmap.__file__).parents[1]
    line = [sys.executable, "-m", "mypy.stubtest", "gaussmap._native", "--concise"]
    environment = {**os.environ, "PYTHONPATH": str(root)}
    done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stdout


def test_the_example_in_the_docstring_runs():
    outcome = doctest.testmod(gaussmap)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)
