"""Runs the real openstack client without the second that it spends on imports.

`serve` imports it once, listens on descriptor 3, and forks for each `call SOCKET ARGS...`.
"""

import importlib
import json
import os
import signal
import socket
import sys
import threading

MODULES = ("shell", "compute.v2.server", "compute.v2.server_migration", "compute.v2.service")
MESSAGE_BYTES = 1 << 17


def serve(listener: socket.socket) -> None:
    shell, *_ = [importlib.import_module(f"openstackclient.{name}") for name in MODULES]
    for name in ("novaclient.v2.client", "keystoneclient.v3.client", "keystoneauth1.extras._saml2.v3"):
        importlib.import_module(name)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener.setblocking(True)
    while True:
        with listener.accept()[0] as caller:
            if os.fork():
                continue
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            message, descriptors, _, _ = socket.recv_fds(caller, MESSAGE_BYTES, 3)
            args, environment = json.loads(message)
            os.environ.update(environment)
            for number, descriptor in enumerate(descriptors):
                os.dup2(descriptor, number)
            threading.Thread(target=end_with, args=(caller,), daemon=True).start()
            status = shell.main(args)
            sys.stdout.flush()
            caller.send(bytes([status or 0]))
            os._exit(0)


def end_with(caller: socket.socket) -> None:
    """A client that is killed must make no more requests."""
    caller.recv(1)
    os._exit(1)


def call(server: socket.socket, args: list[str]) -> int:
    socket.send_fds(server, [json.dumps([args, dict(os.environ)]).encode()], [0, 1, 2])
    return (server.recv(1) or b"\1")[0]


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(socket.socket(fileno=3))
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        connection.connect(sys.argv[2])
        sys.exit(call(connection, sys.argv[3:]))
