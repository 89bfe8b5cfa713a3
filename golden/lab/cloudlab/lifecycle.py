"""Start and stop a lab's processes."""

import contextlib
import importlib.util
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from cloudlab import config, inventory
from cloudlab.rest import Client
from cloudlab.state import PROJECT_OF_USER, SERVICES, Lab, LabError, say, started_at

DIRECTORIES = ("db", "etc", "etc/hosts", "log", "run")


def up(root: Path, inventory_path: Path, settings: list[config.Setting]) -> None:
    """Start an empty cloud with the hosts of an inventory."""
    began = time.monotonic()
    _require_packages()
    cloud, hosts = inventory.read(inventory_path)
    _prepare_directory(root)
    listeners = {name: socket.create_server(("127.0.0.1", 0), backlog=128) for name in SERVICES}
    lab = Lab(
        root=root,
        ports={name: listener.getsockname()[1] for name, listener in listeners.items()},
        passwords={user: secrets.token_hex(12) for user in (*PROJECT_OF_USER, "service")},
        inventory=cloud,
        hosts=hosts,
    )
    lab.save()
    try:
        config.write_all(lab, settings)
        for name, listener in listeners.items():
            _spawn(lab, name, listener)
        # The sockets already listen, so each first call waits until its service is ready or dead.
        _fill_keystone(lab)
        (root / "run" / "catalog-ready").touch()
        _await_hosts(lab)
    except BaseException:
        down(lab)
        raise
    say(f"{len(hosts)} hosts up in {time.monotonic() - began:.0f} s; . {root}/openrc")


def down(lab: Lab) -> None:
    """End the processes that `up` started, and no others."""
    for ending in (signal.SIGTERM, signal.SIGKILL):
        for pid in lab.running():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, ending)  # each service leads its own process group
        deadline = time.monotonic() + 10
        while lab.running() and time.monotonic() < deadline:
            time.sleep(0.05)
    if lab.running():
        raise LabError(f"still running: {lab.running()}")
    lab.processes = {}
    lab.save()


def _require_packages() -> None:
    missing = [f"python3-{name}" for name in (*SERVICES, "fixtures", "werkzeug") if not importlib.util.find_spec(name)]
    if missing:
        raise LabError("install Debian's " + " ".join(missing))


def _prepare_directory(root: Path) -> None:
    if not re.fullmatch(r"[\w/.+-]+", str(root)):
        raise LabError("DIR goes into database URLs: use only letters, digits and / . _ + -")
    if root.is_dir() and any(root.iterdir()):
        if not (root / "lab.json").exists():
            raise LabError(f"{root} is neither empty nor an old lab")
        if Lab.load(root).running():
            raise LabError(f"a lab is running in {root}; `lab down` it first")
        for old in DIRECTORIES:
            shutil.rmtree(root / old, ignore_errors=True)
        (root / "expected.yaml").unlink(missing_ok=True)
    for new in DIRECTORIES:
        (root / new).mkdir(0o700, parents=True)


def _spawn(lab: Lab, name: str, listener: socket.socket) -> None:
    environment = {
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "HOME": str(lab.root / "run"),
        "LANG": "C.UTF-8",
        "EVENTLET_NO_GREENDNS": "yes",
        "PYTHONPATH": str(Path(__file__).resolve().parents[1]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONWARNINGS": "ignore",
    }
    lab.save()  # the service reads it
    with listener, (lab.root / "log" / f"{name}.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "cloudlab.services", name, lab.root, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=lab.root,
            env=environment,
            start_new_session=True,
        )
    lab.processes[name] = (process.pid, started_at(process.pid))
    lab.save()


def _fill_keystone(lab: Lab) -> None:
    admin = Client(lab)
    for kind, name in (("compute", "nova"), ("placement", "placement"), ("image", "glance")):
        service = admin.call("keystone", "POST", "/services", {"service": {"type": kind, "name": name}})["service"]
        endpoint = {"service_id": service["id"], "region_id": "RegionOne", "url": lab.url(name)}
        for interface in ("public", "internal"):
            admin.call("keystone", "POST", "/endpoints", {"endpoint": {**endpoint, "interface": interface}})
    for name, project, role in (("service", "service", "admin"), ("demo", PROJECT_OF_USER["demo"], "member")):
        user = {"name": name, "domain_id": "default", "password": lab.passwords[name]}
        admin.grant(admin.call("keystone", "POST", "/users", {"user": user})["user"]["id"], project, role)
    service_user = admin.call("keystone", "GET", "/users?name=service")["users"][0]["id"]
    reader = admin.call("keystone", "GET", "/roles?name=reader")["roles"][0]["id"]
    admin.call("keystone", "PUT", f"/system/users/{service_user}/roles/{reader}")


def _await_hosts(lab: Lab) -> None:
    admin = Client(lab)
    admin.call("glance", "GET", "/v2/images")
    admin.set_services()
    providers = admin.call("placement", "GET", "/resource_providers?resources=VCPU:1")["resource_providers"]
    names = {provider["name"] for provider in providers}
    for host in lab.hosts:
        if host["node"] not in names:
            raise LabError(f"{host['name']} reported no usable inventory; see log/nova.log")
