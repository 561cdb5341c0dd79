"""Search templates: the engine renders one, and the result is rescored like any search."""

from collections.abc import Mapping

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.rescorer.plans import Call, Declined, Plan, Refused, ask_with_own_rights
from senserank.rescorer.request import BESIDES, SHOWING, read_object

# The engine reads these into a search that the template then replaces.
_IGNORED = SHOWING | BESIDES | {"q", "from", "size", "sort", "timeout", "stats", "profile"}
_IGNORED |= {"track_total_hits", "track_scores", "terminate_after"}


class _Rendered(msgspec.Struct):
    template_output: msgspec.Raw


def rendered(
    parameters: Mapping[str, str], content: bytes, cluster: Cluster
) -> Plan[tuple[dict[str, str], bytes]]:
    """Return the parameters and the body of the search that a template stands for."""
    template = read_object(content)
    if template.get("profile"):
        raise Declined("profile")
    try:
        reply = yield from ask_with_own_rights(Call("/_render/template", {}, content), cluster)
    except Refused as refusal:
        if refusal.reply.status in (401, 403):
            raise Declined("template-forbidden") from None
        raise
    body = read_object(bytes(wire.decode(reply.body, _Rendered).template_output))
    for name in ("explain", "profile"):  # only the template's own options count
        body.pop(name, None)
    if template.get("explain"):
        body["explain"] = template["explain"]
    return {k: v for k, v in parameters.items() if k not in _IGNORED}, wire.encode(body)
