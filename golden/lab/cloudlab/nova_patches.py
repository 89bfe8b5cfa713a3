"""All that differs from a stock Nova: the virt driver, a nova.conf for each host, and no Neutron."""

import contextlib
import io
import json
import threading
from collections.abc import Callable, Iterator
from typing import Any

import nova.conf
from nova import utils
from nova.compute import power_state, resource_tracker
from nova.conf import compute as compute_options
from nova.image import glance
from nova.network import neutron
from nova.virt import driver, fake
from oslo_config import cfg

from cloudlab.inventory import NOVA_DEFAULTS
from cloudlab.state import Json

_acting = threading.local()  # local to a green thread, under eventlet


def apply() -> None:
    resource_tracker.CONF = driver.CONF = fake.CONF = HostConf()
    resource_tracker.ResourceTracker = Tracker
    fake.LabDriver = Driver
    utils.tpool_execute = lambda call, *args, **kwargs: call(*args, **kwargs)  # the pool opens a port of its own
    neutron.get_client = lambda *_args, **_kwargs: NoNeutron()


def read_host_conf(shared_path: str, own_path: str) -> Any:
    conf = cfg.ConfigOpts()
    compute_options.register_opts(conf)
    conf(["--config-file", shared_path, "--config-file", own_path], default_config_files=[], default_config_dirs=[])
    return conf


@contextlib.contextmanager
def acting_as(host: Json) -> Iterator[None]:
    before, _acting.host = getattr(_acting, "host", None), host
    try:
        yield
    finally:
        _acting.host = before


class HostConf:
    """Stands in for CONF: reserves and ratios come from the acting host's file."""

    def __getattr__(self, name: str) -> Any:
        host = getattr(_acting, "host", None)
        return getattr(host["conf"] if host and name in NOVA_DEFAULTS else nova.conf.CONF, name)


class Tracker(resource_tracker.ResourceTracker):
    """Counts a host's usage with that host's reserves."""

    def _update_usage_from_instances(self, *args: Any, **kwargs: Any) -> Any:
        with acting_as(self.driver.spec):
            return super()._update_usage_from_instances(*args, **kwargs)


def _stock(total: int) -> Json:
    return {"total": total, "max_unit": total, "min_unit": 1, "step_size": 1, "reserved": 0, "allocation_ratio": 1.0}


class Driver(fake.FakeLiveMigrateDriver):
    """Nova's fake driver, with the size, traits and devices of an inventory's host."""

    def __init__(self, virtapi: Any) -> None:
        self.spec = spec = _acting.host
        self.vcpus, self.memory_mb, self.local_gb = spec["cores"], spec["memory_mb"], spec["disk_gb"]
        super().__init__(virtapi)
        self.host_status_base.update(
            hypervisor_type=spec["hypervisor"]["type"],
            hypervisor_version=spec["hypervisor"]["version"],
            supported_instances=[tuple(triple) for triple in spec["supported_instances"]],
        )

    def init_host(self, host: str) -> None:
        super().init_host(host)
        self._set_nodes([self.spec["node"]])

    def get_host_ip_addr(self) -> str:
        return str(self.spec["ip"])

    def get_available_resource(self, nodename: str) -> Json:
        found: Json = super().get_available_resource(nodename)
        found["cpu_info"] = json.dumps(json.loads(found["cpu_info"]) | self.spec.get("cpu_info", {}))
        found["disk_available_least"] = self.local_gb - found["local_gb_used"]
        return found

    def update_provider_tree(self, provider_tree: Any, nodename: str, allocations: Any = None) -> None:
        with acting_as(self.spec):
            super().update_provider_tree(provider_tree, nodename, allocations)
        provider_tree.add_traits(nodename, *self.spec.get("traits", []))
        resources = dict(self.spec.get("resources", {}))
        vgpus = resources.pop("VGPU", 0)
        own = {resource: _stock(total) for resource, total in resources.items()}
        provider_tree.update_inventory(nodename, provider_tree.data(nodename).inventory | own)
        # VGPU lives on nested providers, one for each card. Here there are two cards.
        for slot, total in (("3b", vgpus - vgpus // 2), ("d8", vgpus // 2)):
            card = f"{nodename}_pci_0000_{slot}_00_0"
            if total:
                if not provider_tree.exists(card):
                    provider_tree.new_child(card, nodename)
                provider_tree.update_inventory(card, {"VGPU": _stock(total)})

    def snapshot(self, context: Any, instance: Any, image_id: str, update_task_state: Any) -> None:
        super().snapshot(context, instance, image_id, update_task_state)
        formats = {"disk_format": "raw", "container_format": "bare"}
        glance.API().update(context, image_id, formats, io.BytesIO(bytes(512)), purge_props=False)

    def pause(self, instance: Any) -> None:
        self.instances[instance.uuid].state = power_state.PAUSED

    def unpause(self, instance: Any) -> None:
        self.instances[instance.uuid].state = power_state.RUNNING

    def suspend(self, _context: Any, instance: Any) -> None:
        self.instances[instance.uuid].state = power_state.SHUTDOWN

    def resume(self, _context: Any, instance: Any, *_args: Any, **_kwargs: Any) -> None:
        self.instances[instance.uuid].state = power_state.RUNNING


class NoNeutron:
    """Nova lists ports even for servers without a network. Every list is empty."""

    def __getattr__(self, name: str) -> Callable[..., Json]:
        if not name.startswith("list_"):
            raise AttributeError(f'the lab has no Neutron ({name}); boot with networks "none"')
        return lambda *_args, **_kwargs: {name.removeprefix("list_"): []}
