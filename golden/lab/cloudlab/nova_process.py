"""Nova's API, conductor, scheduler and every nova-compute, in one process."""

import json
import socket
import time
import uuid
from typing import Any

import eventlet.wsgi
from nova import objects
from oslo_log import log as logging

from cloudlab.state import Lab

# Most of Nova cannot be imported before this, so the functions below import what they need.
objects.register_all()


def serve(lab: Lab, listener: int) -> None:
    from nova import conf, config, context, service
    from nova.objects import host_mapping

    from cloudlab import nova_patches

    shared_conf = f"{lab.root}/etc/nova.conf"
    config.parse_args(["nova", "--config-file", shared_conf], default_config_files=[])
    logging.setup(conf.CONF, "nova")
    logging.getLogger("oslo_messaging.rpc.client").logger.setLevel("ERROR")  # a deprecation notice for each call
    nova_patches.apply()

    admin = context.get_admin_context()
    _create_cells(lab, admin)
    while not (lab.root / "run" / "catalog-ready").exists():
        time.sleep(0.1)

    for topic in ("conductor", "scheduler"):
        service.Service.create(host="controller", binary=f"nova-{topic}").start()
    for host in lab.hosts:
        host["conf"] = nova_patches.read_host_conf(shared_conf, f"{lab.root}/etc/hosts/{host['name']}.conf")
        with nova_patches.acting_as(host):
            compute = service.Service.create(host=host["name"], binary="nova-compute")
        compute.start()
    host_mapping.discover_hosts(admin)

    listening = socket.fromfd(listener, socket.AF_INET, socket.SOCK_STREAM)
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    eventlet.wsgi.server(listening, _api(), log_output=False)


def _create_cells(lab: Lab, admin: Any) -> None:
    from nova import conf, context
    from nova.db import migration

    migration.db_sync(database="api")
    for name, cell_id, transport in (
        ("cell0", objects.CellMapping.CELL0_UUID, "none:///"),
        ("cell1", str(uuid.uuid4()), conf.CONF.transport_url),
    ):
        database = f"sqlite:///{lab.root}/db/{name}.db"
        cell = objects.CellMapping(
            admin, name=name, uuid=cell_id, transport_url=transport, database_connection=database
        )
        cell.create()
        with context.target_cell(admin, cell) as target:
            migration.db_sync(database="main", context=target)


def _api() -> Any:
    from keystonemiddleware import auth_token
    from nova.api import auth, compute_req_id, openstack
    from nova.api.openstack import compute, requestlog, urlmap
    from nova.api.openstack.compute import versions

    def wrapped(application: Any) -> Any:
        return compute_req_id.ComputeReqIdMiddleware(openstack.FaultWrapper(requestlog.RequestLog(application)))

    routes = urlmap.URLMap()
    routes["/"] = wrapped(versions.Versions())
    routes["/v2.1"] = wrapped(versions.VersionsV2())
    routes["/v2.1/+"] = wrapped(auth_token.AuthProtocol(auth.NovaKeystoneContext(compute.APIRouterV21()), {}))
    routes["/v2.1/lab-conf"] = auth_token.AuthProtocol(_set_options, {})
    return routes


def _set_options(environ: dict[str, Any], start_response: Any) -> list[bytes]:
    """Take {"SECTION.OPTION": VALUE}, so that a test can change the quota driver without a second lab."""
    from nova import conf

    for name, value in json.loads(environ["wsgi.input"].read()).items():
        section, option = name.split(".")
        conf.CONF.set_override(option, value, section)
    start_response("200 OK", [])
    return [b"{}"]
