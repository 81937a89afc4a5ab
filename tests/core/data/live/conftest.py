import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import pytest

from tests.core.data.live.warehouse import Warehouse
from tests.database_servers import empty_postgres

TRINO_FILES = {
    "jvm.config": "-Xmx1G\n-XX:TieredStopAtLevel=1\n-XX:+UseG1GC\n-Djdk.attach.allowAttachSelf=true",
    "node.properties": "node.environment=test\nnode.data-dir={folder}/data\nnode.bind-ip=127.0.0.1\n"
    "node.internal-address=127.0.0.1",
    "config.properties": "coordinator=true\nhttp-server.http.port={port}\ndiscovery.uri=http://127.0.0.1:{port}\n"
    "plugin.dir={folder}/plugins",
    "catalog/memory.properties": "connector.name=memory",
}


def postgres(_folder):
    return empty_postgres()


@contextmanager
def trino(folder):
    if not (home := os.environ.get("SAYSO_TEST_TRINO_HOME")):
        pytest.skip("SAYSO_TEST_TRINO_HOME does not name a Trino installation")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for name, text in TRINO_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text.format(folder=folder, port=port))
    (folder / "plugins").mkdir()
    (folder / "plugins/memory").symlink_to(Path(home, "plugin/memory"))
    command = [sys.executable, Path(home, "bin/launcher.py"), "run", "--etc-dir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            said = list(takewhile(lambda line: "SERVER STARTED" not in line, server.stdout))
            assert server.poll() is None, "".join(said[-30:])
            threading.Thread(target=server.stdout.read, daemon=True).start()
            yield f"trino://sayso@127.0.0.1:{port}/memory/default"
        finally:
            server.kill()


@pytest.fixture(scope="session", params=[postgres, trino])
def warehouse(request, query_workers, shop_dir, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("warehouse")) as url:
        yield Warehouse(query_workers, shop_dir, url)
