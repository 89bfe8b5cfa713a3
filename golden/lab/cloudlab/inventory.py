"""Read the part of novacalc's inventory format that a lab can build."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from cloudlab.state import Json, LabError, say

NOVA_DEFAULTS: Json = {
    "reserved_host_memory_mb": 512,
    "reserved_host_cpus": 0,
    "reserved_host_disk_mb": 0,
    "cpu_allocation_ratio": 4.0,
    "ram_allocation_ratio": 1.0,
    "disk_allocation_ratio": 1.0,
}
BUILT_IN_FLAVORS: list[Json] = [
    {"name": "m1.tiny", "vcpus": 1, "ram_mb": 512, "disk_gb": 1},
    {"name": "m1.small", "vcpus": 1, "ram_mb": 2048, "disk_gb": 20},
    {"name": "m1.medium", "vcpus": 2, "ram_mb": 4096, "disk_gb": 40},
    {"name": "m1.large", "vcpus": 4, "ram_mb": 8192, "disk_gb": 80},
    {"name": "m1.xlarge", "vcpus": 8, "ram_mb": 16384, "disk_gb": 160},
]
UNLIMITED_DISK_GB = 10**6
NOT_MODELLED = ("numa", "pci", "metrics", "io_ops", "failed_builds")


def read(path: Path) -> tuple[Json, list[Json]]:
    """Give an inventory, and its hosts with their defaults filled in."""
    try:
        inventory = yaml.safe_load(path.read_text())
        hosts = [_complete_host(inventory, host) for host in expand(inventory.get("hosts"), first=0)]
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise LabError(f"cannot read the inventory {path}: {error}") from None
    if not hosts:
        raise LabError("the inventory has no hosts")
    if len({host["name"] for host in hosts}) < len(hosts):
        raise LabError("two hosts have the same name")
    return inventory, hosts


def expand(entries: list[Json] | None, first: int) -> Iterator[Json]:
    """Give each entry `count` times, with names numbered from `first`."""
    for entry in entries or []:
        count = entry.get("count", 1)
        single = {key: value for key, value in entry.items() if key != "count"}
        for number in range(first, first + count):
            yield single if count == 1 else {**single, "name": f"{entry['name']}-{number}"}


def _complete_host(inventory: Json, given: Json) -> Json:
    name = str(given.get("name", ""))
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name):
        raise LabError(f"bad host name {name!r}")
    if not given.get("cores") or not (given.get("memory_mb") or given.get("ram_gb")):
        raise LabError(f"host {name} needs cores, and ram_gb or memory_mb")
    for key in NOT_MODELLED:
        if given.get(key):
            say(f"{name}: {key} is not modelled, and is ignored")
    host = {
        "memory_mb": int(given.get("ram_gb", 0) * 1024),
        "disk_gb": UNLIMITED_DISK_GB,
        "enabled": True,
        "up": True,
        "ip": "127.0.0.1",
        "node": f"{name}.lab.test",
        "supported_instances": [["x86_64", "kvm", "hvm"], ["x86_64", "qemu", "hvm"]],
        **given,
        "hypervisor": {"type": "QEMU", "version": 7002000, **given.get("hypervisor", {})},
    }
    return {**_calculate(inventory, host), **host} if host.get("osds") else host


def _calculate(inventory: Json, host: Json) -> Json:
    """Apply the calculator's formula, for a host with OSDs whose settings are omitted."""
    guest = {"ram_gb": 2, "cpu_util": 0.1, **inventory.get("guest", {})}
    ceph = {"osd_ram_gb": 3, "osd_cores": 1, **inventory.get("ceph", {})}
    overhead_gb = 0.5
    ceph_gb = ceph["osd_ram_gb"] * host["osds"]
    guests = int((host["memory_mb"] / 1024 - ceph_gb) / (guest["ram_gb"] + overhead_gb))
    vcpus = (host["cores"] - ceph["osd_cores"] * host["osds"]) / guest["cpu_util"]
    return {
        "reserved_host_memory_mb": int(1000 * (ceph_gb + overhead_gb * guests)),
        "cpu_allocation_ratio": round(vcpus / host["cores"], 6),
        "ram_allocation_ratio": 1.0,
    }
