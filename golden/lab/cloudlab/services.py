"""One process of the lab: python3 -m cloudlab.services SERVICE DIR FD.

FD is a loopback socket that already listens. Each service is imported only in
its own process, and only after the guard and eventlet's patches are in place.
"""

import importlib
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from cloudlab.state import Lab, say

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


def main() -> None:
    service, lab, listener = sys.argv[1], Lab.load(Path(sys.argv[2])), int(sys.argv[3])
    del sys.argv[1:]  # the services would parse them
    _allow_only_the_lab(lab)
    if service == "nova":
        importlib.import_module("nova.monkey_patch")

    from oslo_utils import netutils

    netutils.get_my_ipv4 = lambda: "127.0.0.1"  # the stock one asks the routing table
    if service == "nova":
        from cloudlab import nova_process

        nova_process.serve(lab, listener)
    else:
        os.environ[f"OS_{service.upper()}_CONFIG_DIR"] = str(lab.root / "etc")
        application = {"keystone": _keystone, "placement": _placement, "glance": _glance}[service](lab)
        _serve(application, lab.ports[service], listener)


def _allow_only_the_lab(lab: Lab) -> None:
    """Whatever the configuration says, talk to the lab's own ports only."""
    allowed = {("127.0.0.1", port) for port in lab.ports.values()}

    def guard(event: str, args: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto") and args[1] not in allowed:
            say(f"refused a connection to {args[1]!r}")
            raise PermissionError(f"{args[1]!r} is outside the lab")

    sys.addaudithook(guard)


def _in_child(step: Callable[[], object]) -> None:
    """Run a *-manage step in a fork, which shares our imports but not our global state."""
    pid = os.fork()
    if pid == 0:
        step()
        sys.exit(0)
    if os.waitpid(pid, 0)[1]:
        sys.exit("lab: a set-up step failed")


def _serve(application: Application, port: int, listener: int) -> None:
    """Serve one request at a time, because SQLite has one writer."""
    import threading

    from werkzeug import serving

    lock = threading.Lock()

    def one_at_a_time(environ: dict[str, Any], start_response: Any) -> list[bytes]:
        with lock:
            body = application(environ, start_response)
            try:
                return list(body)
            finally:
                if hasattr(body, "close"):
                    body.close()

    class Handler(serving.WSGIRequestHandler):
        disable_nagle_algorithm = True

    server = serving.make_server("127.0.0.1", port, one_at_a_time, threaded=True, request_handler=Handler, fd=listener)
    server.serve_forever()


def _keystone(lab: Lab) -> Application:
    from keystone.server import wsgi

    def manage(*args: str) -> None:
        from keystone.cmd import cli

        cli.main(argv=["keystone-manage", "--config-file", f"{lab.root}/etc/keystone.conf", *args])

    options = [f"--bootstrap-password={lab.passwords['admin']}", "--bootstrap-region-id=RegionOne"]
    options += [f"--bootstrap-{interface}-url={lab.url('keystone')}" for interface in ("public", "internal", "admin")]
    _in_child(lambda: manage("db_sync"))
    _in_child(lambda: manage("bootstrap", *options))
    return wsgi.initialize_public_application()


def _placement(_: Lab) -> Application:
    from placement import wsgi

    return wsgi.init_application()


def _glance(lab: Lab) -> Application:
    def sync_database() -> None:
        from glance.cmd import manage

        sys.argv[1:] = ["--config-file", f"{lab.root}/etc/glance-api.conf", "db", "sync"]
        manage.main()

    _in_child(sync_database)
    from glance.common import wsgi_app

    return wsgi_app.init_app()


if __name__ == "__main__":
    main()
