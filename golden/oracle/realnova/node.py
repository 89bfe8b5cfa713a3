"""A compute node: Nova's resource tracker on a stand-in hypervisor."""

import functools
import json
from unittest import mock

import os_traits
from nova import objects
from nova.compute import manager as compute_manager
from nova.compute import resource_tracker
from nova.context import RequestContext
from nova.virt.libvirt import driver as libvirt_driver
from oslo_config import cfg
from oslo_utils import timeutils

from . import CONF
from .devices import numa_topology, pci_devices
from .entries import Entry, uuid_of

ENDLESS = 2**31 - 1


def set_in_nova_conf(key: str) -> bool:
    source = CONF.get_location(key)
    written = source is not None and source.location is cfg.Locations.user
    return written and (bool(CONF[key]) or not key.endswith("ratio"))


def host_settings(spec: Entry, inventory: Entry) -> Entry:
    """A host's own values, else those set in nova.conf, else the calculator's, else the defaults."""
    values = {f"reserved_host_{k}": CONF[f"reserved_host_{k}"] for k in ("memory_mb", "cpus", "disk_mb")}
    for k in ("cpu", "ram", "disk"):
        values[f"{k}_allocation_ratio"] = CONF[f"{k}_allocation_ratio"] or CONF[f"initial_{k}_allocation_ratio"]
    osds = spec.get("osds", 0)
    if osds:
        guest, ceph = inventory.get("guest") or {}, inventory.get("ceph") or {}
        osd_ram = ceph.get("osd_ram_gb", 3) * osds
        guests = int((spec["memory_mb"] / 1024 - osd_ram) / (guest.get("ram_gb", 2) + 0.5))
        guest_vcpus = (spec["cores"] - ceph.get("osd_cores", 1) * osds) / guest.get("cpu_util", 0.1)
        advice = {
            "reserved_host_memory_mb": int(1000 * (osd_ram + guests * 0.5)),
            "cpu_allocation_ratio": round(guest_vcpus / spec["cores"], 6),
            "ram_allocation_ratio": 1.0,
        }
        values.update({k: v for k, v in advice.items() if not set_in_nova_conf(k)})
    return {k: spec.get(k, v) for k, v in values.items()}


@functools.cache
def libvirt_traits() -> set[str]:
    """What the real driver reports without asking libvirt."""
    with mock.patch.object(libvirt_driver, "libvirt"), mock.patch.object(libvirt_driver.host, "Host"):
        driver = libvirt_driver.LibvirtDriver(None)
    traits = {**driver.capabilities_as_traits(), **driver._get_vif_model_traits()}
    return set(os_traits.check_traits([name for name, has in traits.items() if has])[0])


class Node(resource_tracker.ResourceTracker):
    """Nova's resource tracker, and the hypervisor driver that it talks to."""

    def __init__(self, spec: Entry, settings: Entry) -> None:
        super().__init__(spec["name"], driver=self)
        self.spec, self.settings = spec, settings
        self.uuid = uuid_of("host", self.host)
        self.guests: list[str] = []
        self.nested = {uuid_of("provider", f"{self.host}/{i}"): p for i, p in enumerate(spec.get("providers") or [])}
        cells = spec.get("numa") or []
        self.shared = sum(c.get("shared_cpus", 0) for c in cells) if cells else spec["cores"]
        self.dedicated = sum(c.get("dedicated_cpus", 0) for c in cells)

    # The driver's side.

    rebalances_nodes = False

    def node_is_available(self, nodename: str) -> bool:
        return True

    def get_host_ip_addr(self) -> str:
        return self.spec.get("ip", "0.0.0.0")

    def get_available_nodes(self, refresh: bool = False) -> list[str]:
        return [self.host]

    def get_available_resource(self, nodename: str) -> Entry:
        spec = self.spec
        hypervisor = spec.get("hypervisor") or {}
        return {
            "uuid": self.uuid,
            "hypervisor_hostname": nodename,
            "vcpus": self.shared,
            "memory_mb": spec["memory_mb"],
            "local_gb": spec.get("disk_gb", 0),
            "vcpus_used": 0,
            "memory_mb_used": 0,
            "local_gb_used": 0,
            "disk_available_least": None,
            "hypervisor_type": hypervisor.get("type", "QEMU"),
            "hypervisor_version": hypervisor.get("version", 7002000),
            "cpu_info": json.dumps(spec.get("cpu_info") or {}),
            "supported_instances": spec.get(
                "supported_instances", [["x86_64", "kvm", "hvm"], ["x86_64", "qemu", "hvm"]]
            ),
            "numa_topology": numa_topology(spec["numa"])._to_json() if spec.get("numa") else None,
            "pci_passthrough_devices": json.dumps(pci_devices(spec.get("pci") or [])),
        }

    def inventories(self) -> dict[str, Entry]:
        settings = self.settings
        rows = {
            "VCPU": (self.shared, settings["reserved_host_cpus"], settings["cpu_allocation_ratio"]),
            "PCPU": (self.dedicated, 0, 1.0),
            "MEMORY_MB": (
                self.spec["memory_mb"],
                settings["reserved_host_memory_mb"],
                settings["ram_allocation_ratio"],
            ),
            "DISK_GB": (ENDLESS, 0, 1.0),
        }
        if "disk_gb" in self.spec:
            rows["DISK_GB"] = (
                self.spec["disk_gb"],
                -(-settings["reserved_host_disk_mb"] // 1024),
                settings["disk_allocation_ratio"],
            )
        rows.update({k: (n, 0, 1.0) for k, n in (self.spec.get("resources") or {}).items()})
        return {
            k: {"total": n, "max_unit": n, "reserved": reserved, "allocation_ratio": ratio}
            for k, (n, reserved, ratio) in rows.items()
            if n
        }

    def allocations(self, wanted: dict[str, int], taken: dict[tuple[str, str], int]) -> Entry:
        """A running guest's, each class from the first nested provider with room, or else from the host."""
        result: Entry = {}
        for name, amount in wanted.items():
            roomy = (u for u, p in self.nested.items() if p["resources"].get(name, 0) - taken[u, name] >= amount)
            provider = next(roomy, self.uuid)
            taken[provider, name] += amount
            result.setdefault(provider, {"resources": {}})["resources"][name] = amount
        return result

    def traits(self) -> list[str]:
        traits = {"COMPUTE_NODE", *(self.spec.get("traits") or [])}
        if not any(t.startswith("COMPUTE_") for t in self.spec.get("traits") or []):
            traits |= libvirt_traits()
        if not self.spec.get("enabled", True):
            traits.add("COMPUTE_STATUS_DISABLED")
        if any(c.get("threads_per_core", 1) > 1 for c in self.spec.get("numa") or []):
            traits.add("HW_CPU_HYPERTHREADING")
        return sorted(traits)

    # The tracker's side.

    def _get_host_metrics(self, context: RequestContext, nodename: str) -> list[Entry]:
        return [
            objects.MonitorMetric(name=k, value=v, timestamp=timeutils.utcnow(), source="inventory").to_dict()
            for k, v in (self.spec.get("metrics") or {}).items()
        ]

    def _update(self, context: RequestContext, compute_node: objects.ComputeNode, startup: bool = False) -> None:
        """Left to publish(), which runs when the build is over."""

    def power_on(self, ctxt: RequestContext) -> None:
        self.service_ref = objects.Service(
            ctxt,
            host=self.host,
            binary="nova-compute",
            topic="compute",
            report_count=1,
            disabled=not self.spec.get("enabled", True),
            forced_down=not self.spec.get("up", True),
            last_seen_up=timeutils.utcnow(),
        )
        self.service_ref.create()
        own: dict[tuple[str, str | None], object] = {
            ("initial_" + k if k.endswith("ratio") else k, None): v for k, v in self.settings.items()
        }
        own["my_ip", None] = self.spec.get("ip", "0.0.0.0")
        if self.spec.get("pci"):
            own["device_spec", "pci"] = ['{"vendor_id": "*", "product_id": "*"}']
        for (key, group), value in own.items():
            CONF.set_override(key, value, group)
        self.update_available_resource(ctxt, self.host)
        for key, group in own:
            CONF.clear_override(key, group)
        CONF.set_override("my_ip", "0.0.0.0")
        self.stats[self.host]["failed_builds"] = self.spec.get("failed_builds", 0)

    def admit(
        self, ctxt: RequestContext, instance: objects.Instance, is_bfv: bool, limits: object, hints: Entry | None = None
    ) -> None:
        self.is_bfv[instance.uuid] = is_bfv
        with self.instance_claim(ctxt, instance, self.host, None, limits):
            if hints:
                self.check_group(ctxt, instance, hints)
        self.guests.append(instance.uuid)

    def _remove_deleted_instances_allocations(self, *args: object) -> None:
        """It would read the table of instances, which is empty."""

    def recount(self, ctxt: RequestContext) -> None:
        """The periodic audit, under this host's own settings."""
        for key, value in self.settings.items():
            CONF.set_override(key, value)
        CONF.set_override("my_ip", self.get_host_ip_addr())
        self.update_available_resource(ctxt, self.host)
        for key in self.settings:
            CONF.clear_override(key)
        CONF.set_override("my_ip", "0.0.0.0")
        self.publish()

    def check_group(self, ctxt: RequestContext, instance: objects.Instance, hints: Entry | None) -> None:
        """The compute service's own late look at the guest's server group."""
        service = object.__new__(compute_manager.ComputeManager)
        service.host, service.driver = self.host, self
        service._validate_instance_group_policy(ctxt, instance, hints)

    def publish(self) -> None:
        record = self.compute_nodes[self.host]
        record.stats = dict(self.stats[self.host], io_workload=self.spec.get("io_ops", 0))
        record.save()
