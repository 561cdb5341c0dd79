"""The private OpenSearch and Redis."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.local_stack.account import hand_over
from senserank.local_stack.server import HOST, Server


class LocalStack(Server):
    """A single OpenSearch node that listens only on this machine."""

    title = "OpenSearch"
    folder_name = "stack"
    scheme = "http"
    packages: tuple[str, ...] = ("opensearch ==3.5.0", "openjdk 21.*")

    @property
    def _distribution(self) -> Path:
        """The folder of OpenSearch's own files."""
        return self.folder / "env" / "libexec" / "opensearch"

    @property
    def _marker(self) -> str:
        return f"-Epath.data={self.folder / 'data'}"

    def _configure(self) -> None:
        (self._distribution / "plugins").mkdir(exist_ok=True)  # it won't start without
        config = self.folder / "config"
        shutil.copytree(self._distribution / "config", config, dirs_exist_ok=True)
        settings = {
            "cluster.name": "senserank-local",
            "discovery.type": "single-node",
            "network.host": HOST,
            "transport.port": 0,
            # A laptop's disk is often over 90% full with gigabytes to spare.
            "cluster.routing.allocation.disk.watermark.low": "1gb",
            "cluster.routing.allocation.disk.watermark.high": "500mb",
            "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))

    def _command(self, port: int) -> tuple[list[Any], dict[str, str]]:
        folder, program = self.folder, self._distribution / "bin" / "opensearch"
        logs = self._distribution / "logs"  # its JVM options name this folder
        for writable in (folder / "config", folder / "data", logs):
            hand_over(writable)
        return [program, self._marker, f"-Ehttp.port={port}"], {
            "OPENSEARCH_HOME": str(self._distribution),
            "OPENSEARCH_JAVA_HOME": str(folder / "env" / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": os.environ.get("OPENSEARCH_JAVA_OPTS", ""),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
        }

    def _is_ready(self, url: str) -> bool:
        """Tell whether the shards have recovered, even if the cluster stays red."""
        health = Cluster.at(url).once().request("GET", ("_cluster", "health"))
        is_recovering = health["initializing_shards"] or health["number_of_pending_tasks"]
        return health["status"] != "red" or bool(health["active_shards"] and not is_recovering)


class LocalRedis(Server):
    """A Redis for the workers' tasks. It keeps nothing on disk, as a job resends what is lost."""

    title = "Redis"
    folder_name = "redis"
    scheme = "redis"
    packages = ("redis-server",)

    @property
    def _marker(self) -> str:
        return str(self.folder / "redis.conf")

    def _configure(self) -> None:
        settings = (f"bind {HOST}", 'save ""', "appendonly no", "set-proc-title no")
        Path(self._marker).write_text("\n".join(settings))

    def _command(self, port: int) -> tuple[list[Any], dict[str, str]]:
        return [self.folder / "env" / "bin" / "redis-server", self._marker, "--port", str(port)], {}

    def _is_ready(self, url: str) -> bool:
        from senserank.indexer.workers.leases import redis_at

        redis_at(url)
        return True
