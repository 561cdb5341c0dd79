"""A hook for the gateway that allows just what the roles in docs/roles allow, on both engines.

Which actions a request takes, and which a privilege stands for, is from the engines' sources.
"""

import json
from base64 import b64decode
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from gateway import refusal

ROLES = Path(__file__).parents[2] / "docs" / "roles"
ENGINES = ("opensearch", "elasticsearch")
CLUSTER = ""  # in place of an index's name
READ, WRITE, ADMIN = "indices:data/read/", "indices:data/write/", "indices:admin/"

_PRIVILEGES = {  # Elasticsearch's
    "read": [f"{READ}*"],
    "view_index_metadata": [f"{ADMIN}get", f"{ADMIN}aliases/get", "indices:monitor/settings/get"],
    "index": [f"{WRITE}index*", f"{WRITE}bulk*", f"{WRITE}update*"],
    "delete": [f"{WRITE}delete*", f"{WRITE}bulk*"],
    "create_index": [f"{ADMIN}create"],
    "delete_index": [f"{ADMIN}delete"],
    "auto_configure": [f"{ADMIN}mapping/auto_put"],
}
_ACTIONS = {
    "_search": [f"{READ}search"],
    "_count": [f"{READ}search"],
    "_msearch": [f"{READ}search"],
    "_mget": [f"{READ}mget[shard]"],
    "_source": [f"{READ}get"],
    "_doc": [f"{READ}get"],
    "_update": [f"{WRITE}update"],
    "_analyze": [f"{ADMIN}analyze"],
    "_refresh": [f"{ADMIN}refresh", f"{ADMIN}refresh[s]"],
    "_bulk": [f"{WRITE}bulk[s]"],
}
# OpenSearch checks these for the cluster too.
_CLUSTER_WIDE = {"_mget": f"{READ}mget", "_msearch": f"{READ}msearch", "_bulk": f"{WRITE}bulk"}


class Grant(NamedTuple):
    engine: str
    role: str
    patterns: tuple
    right: str

    def allows(self, index, action):
        actions = [self.right]
        if self.engine == "elasticsearch":
            actions = _PRIVILEGES.get(self.right, [f"{self.right}*"])
        return _matches(index, self.patterns) and _matches(action, actions)


def _matches(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _grants(engine, path, index):
    role = json.loads(path.read_text().replace("YOUR_INDEX", index))
    if engine == "opensearch":
        parts = [(p["index_patterns"], p["allowed_actions"]) for p in role["index_permissions"]]
        parts.append(([CLUSTER], role["cluster_permissions"]))
    else:
        parts = [(p["names"], p["privileges"]) for p in role["indices"]]
        parts.append(([CLUSTER], role["cluster"]))
    name = path.stem.removeprefix("senserank_")
    return [Grant(engine, name, tuple(on), right) for on, rights in parts for right in rights]


def _needs(request, engine):
    """Each index and action that the engine would check. Nothing allows an unknown request."""
    index, endpoint, *_ = map(unquote, f"{request.path.partition('?')[0]}/".split("/")[1:])
    is_opensearch = engine == "opensearch"
    if not index:
        return [(CLUSTER, "cluster:monitor/main")]
    if index == "_render":  # Elasticsearch asks for the right on any index
        return [(CLUSTER, f"{READ}search/template/render")] if is_opensearch else []
    if endpoint:
        actions = list(_ACTIONS.get(endpoint, [endpoint]))
    else:
        actions = [ADMIN + {"GET": "get", "PUT": "create", "DELETE": "delete"}[request.method]]
    if endpoint == "_bulk":
        lines = iter(request.body.splitlines())
        for line in lines:
            (kind,) = json.loads(line)
            actions.append(WRITE + kind)
            if kind != "delete":
                next(lines)
        if not any(own in index for own in ("-store", "-companion")):  # it may map a new field
            actions.append(ADMIN + ("mapping/put" if is_opensearch else "mapping/auto_put"))
    needs = [(name, action) for name in index.split(",") for action in set(actions)]
    if request.method == "PUT" and (aliases := json.loads(request.body).get("aliases")):
        needs += [(name, f"{ADMIN}aliases") for name in (index, *aliases)]
    if is_opensearch and endpoint in _CLUSTER_WIDE:
        needs.append((CLUSTER, _CLUSTER_WIDE[endpoint]))
    return needs


class Roles:
    """A user's name lists its roles, as in `search+enrich`. `index` stands for YOUR_INDEX."""

    def __init__(self, index):
        paths = [(engine, path) for engine in ENGINES for path in (ROLES / engine).iterdir()]
        self.grants = {grant for engine, path in paths for grant in _grants(engine, path, index)}
        self.used, self.refused = set(), set()

    def __call__(self, request, _forward):
        scheme, _, login = request.headers.get("authorization", "").partition(" ")
        if scheme != "Basic":
            return refusal(401)
        roles = b64decode(login).decode().partition(":")[0].split("+")
        for engine in ENGINES:
            held = [
                grant for grant in self.grants if grant.engine == engine and grant.role in roles
            ]
            for index, action in _needs(request, engine):
                if not (granted := [grant for grant in held if grant.allows(index, action)]):
                    self.refused.add(action)
                    return refusal(403, f"no permissions for [{action}] on [{index}] in {engine}")
                self.used.update(granted)
        return None


def as_user(gateway, roles):
    return gateway.url.replace("//", f"//{roles}:secret@")
