import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from core.errors import Exhausted, Refusal
from core.workers import Workers

FOREVER = signal.pause


@pytest.fixture
def workers():
    with closing(Workers(1, 256)) as workers:
        yield workers


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def busy(workers, tmp_path):
    """A call that the worker has begun and will never finish."""
    os.mkfifo(begun := tmp_path / "begun")
    call = asyncio.create_task(workers.call(60, exec, f"open({str(begun)!r}, 'w').close()\nwhile True: pass"))
    await asyncio.to_thread(begun.read_text)
    return call


async def test_one_warm_process_answers_calls_in_turn(workers):
    pids = await asyncio.gather(*(workers.call(60, os.getpid) for _ in range(5)))
    assert len(set(pids)) == 1
    assert os.getpid() not in pids


async def test_large_messages_and_stray_prints_do_not_garble_replies(workers):
    assert await workers.call(60, print, "noise", flush=True) is None
    assert await workers.call(60, bytes.upper, b"a" * 5_000_000) == b"A" * 5_000_000


async def test_refusals_and_bugs_come_back_and_keep_the_worker(workers):
    pid = await workers.call(60, os.getpid)
    with pytest.raises(Refusal, match=r"^No\.$"):
        await workers.call(60, exec, "from core.errors import Refusal; raise Refusal('No.')")
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        await workers.call(60, divmod, 1, 0)
    assert await workers.call(60, os.getpid) == pid


@pytest.mark.parametrize(
    ("seconds", "call", "words"),
    [
        (0.01, (FOREVER,), "time limit"),
        (60, (os._exit, 1), "stopped the process"),
        pytest.param(
            60, (bytearray, 300 << 20), "more memory", marks=pytest.mark.skipif(sys.platform != "linux", reason="cap")
        ),
    ],
)
async def test_an_exhausted_worker_is_replaced(workers, seconds, call, words):
    pid = await workers.call(60, os.getpid)
    with pytest.raises(Exhausted, match=words):
        await workers.call(seconds, *call)
    assert not is_running(pid)
    assert await workers.call(60, abs, -1) == 1


async def test_cancelling_kills_the_call_and_removes_its_files(workers, tmp_path):
    pid, spilled = await workers.call(60, os.getpid), await workers.call(60, tempfile.mkdtemp)
    call = await busy(workers, tmp_path)
    waiting = asyncio.create_task(workers.call(60, abs, -1))
    call.cancel()
    assert await waiting == 1
    assert call.cancelled()
    assert not is_running(pid)
    assert not Path(spilled).exists()


async def test_a_worker_that_died_while_idle_is_replaced_unnoticed(workers):
    pid = await workers.call(60, os.getpid)
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert await workers.call(60, os.getpid) != pid


async def test_closing_ends_running_and_later_calls(workers, tmp_path):
    call = await busy(workers, tmp_path)
    workers.close()
    with pytest.raises(Exhausted):
        await call
    with pytest.raises(RuntimeError, match="closed"):
        await workers.call(60, os.getpid)


async def test_a_failed_warm_up_is_reported_as_a_bug():
    with closing(Workers(1, 256, [divmod])) as workers, pytest.raises(RuntimeError, match="TypeError"):
        await workers.call(60, os.getpid)


async def test_secrets_in_the_environment_stay_with_the_parent(monkeypatch):
    monkeypatch.setenv("AI_API_KEY", "secret")
    with closing(Workers(1, 256)) as workers:
        assert await workers.call(60, os.getenv, "AI_API_KEY") is None


def test_a_busy_worker_ends_when_its_parent_is_killed():
    work = "import tempfile; print(tempfile.gettempdir(), flush=True)\nwhile True: pass"
    program = f"import asyncio, core.workers as w; asyncio.run(w.Workers(1, 256).call(60, exec, {work!r}))"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as parent:
        scratch = Path(parent.stderr.readline().strip())
        assert scratch.is_dir()
        parent.kill()
        parent.communicate(timeout=60)  # the worker holds this pipe open for as long as it lives
    assert not scratch.exists()
