"""A server in front of the real engine, to record requests, delay them, refuse them or add TLS."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import urllib3

_OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "date", "server"}


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


def refusal(status, reason="refused"):
    body = json.dumps({"error": {"type": "refused", "reason": reason}, "status": status})
    return status, {"content-type": "application/json"}, body.encode()


class Gateway:
    """`hook(request, forward)` returns status, headers and body; or None, to forward as usual."""

    def __init__(self, upstream):
        self.seen, self.hook, self.url = [], lambda request, forward: None, ""
        self._pool = urllib3.connection_from_url(upstream, maxsize=40)

    def forward(self, request):
        headers = {k: v for k, v in request.headers.items() if k not in _OWN_HEADERS}
        reply = self._pool.urlopen(
            request.method, request.path, request.body, headers, False, decode_content=False
        )
        return reply.status, dict(reply.headers), reply.data

    def to(self, part):
        return [request for request in self.seen if part in request.path]


def before_first(gateway, matches, action):
    """Runs `action` just before the engine gets the first request that `matches`."""
    pending = [action]

    def hook(request, _forward):
        if matches(request) and pending:
            pending.pop()()

    gateway.hook = hook


def is_ours(request):
    """Whether it goes to the store or to a companion."""
    return request.path.startswith("/senserank-")


def writes_entries(request):
    return (
        request.path.startswith("/senserank-companion-")
        and b'"entry"' in request.body
        and "_bulk" in request.path
    )


def documents_read(gateway):
    """The ids of the user's documents whose sources were read by id."""
    reads = (s for s in gateway.to("_mget") if not is_ours(s) and "_source=false" not in s.path)
    return {document["_id"] for seen in reads for document in json.loads(seen.body)["docs"]}


@contextmanager
def gateway_to(upstream, tls=None):
    gateway = Gateway(upstream)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self):
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            request = Seen(self.command, self.requestline.split()[1], headers, body)
            gateway.seen.append(request)
            status, headers, body = gateway.hook(request, gateway.forward) or gateway.forward(
                request
            )
            self.send_response(status)
            for name, value in headers.items():
                if name.lower() not in _OWN_HEADERS:
                    self.send_header(name, value)
            self.send_header("content-length", len(body))
            self.end_headers()
            self.wfile.write(body * (self.command != "HEAD"))

        do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = answer

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, *_):  # a client that the test has killed
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        gateway.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield gateway
        finally:
            server.shutdown()
