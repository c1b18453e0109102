"""Threads, signals and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest
import textmill as tm

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes and fork")
DOCS = [f"word{number % 5000} and some more text" for number in range(100_000)]


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_all_cores():
    encoder = tm.Encoder(threads=3).fit(DOCS)
    expected = encoder.transform(DOCS).values.tolist()

    def check():
        assert encoder.transform(DOCS).values.tolist() == expected
        assert tm.Encoder().fit_transform(DOCS).values.tolist() == expected

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@posix
def test_other_threads_run_during_a_call(tmp_path):
    """The call can end only if this thread feeds its pipe meanwhile."""
    os.mkfifo(tmp_path / "pipe")
    encoder = tm.Encoder()
    fitting = threading.Thread(target=encoder.fit, args=[tm.read(tmp_path / "pipe")])
    fitting.start()
    (tmp_path / "pipe").write_text("\n".join(DOCS))
    fitting.join()
    assert encoder.summary_.documents == len(DOCS)


def test_threads_may_share_a_model():
    encoder, results = tm.Encoder().fit(DOCS), []
    expected = encoder.transform(DOCS).values.tolist()

    def apply():
        results.append(encoder.transform(DOCS).values.tolist())

    threads = [threading.Thread(target=apply) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [expected] * 4


@posix
@pytest.mark.parametrize("threads", [1, 3])
def test_an_endless_call_shows_progress_and_stops_on_ctrl_c(threads):
    code = f"""
import itertools, signal, textmill as tm
signal.signal(signal.SIGINT, signal.default_int_handler)
tm.show_progress(True)
tm.Encoder(threads={threads}).fit(itertools.repeat("again and again " * 100))
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as child:
        try:
            assert child.stderr.read(18) == b"\rtextmill: reading"
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()
