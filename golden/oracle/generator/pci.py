"""Features about PCI devices and their NUMA policies."""

import json

from .case import Case, Entry
from .numa import PINNED, run_special, topologies, with_numa


def alias(case: Case, name: str, vendor: str, product: str, device_type: str = "type-PCI", **more: str) -> None:
    case.enable("PciPassthroughFilter")
    spec = dict(name=name, vendor_id=vendor, product_id=product, device_type=device_type, **more)
    case.conf.setdefault("pci", {}).setdefault("alias", []).append(json.dumps(spec))


def plug(
    case: Case,
    hosts: list[Entry],
    vendor: str,
    product: str,
    counts: list[int],
    device_type: str = "type-PCI",
    nodes: tuple[int | None, ...] = (0, 1),
) -> list[Entry]:
    for host in hosts:
        for node in case.rng.sample(nodes, case.between(1, min(2, len(nodes)))):
            pool = {"vendor_id": vendor, "product_id": product, "count": case.pick(counts), "device_type": device_type}
            host.setdefault("pci", []).append(pool if node is None else dict(pool, numa_node=node))
    return hosts


def wants(aliases: str, **specs: str) -> Entry:
    return {"pci_passthrough:alias": aliases, **{"hw:" + k: v for k, v in specs.items()}}


def gpus(case: Case) -> None:
    alias(case, "t4", "10de", "1eb8")
    hosts = plug(case, case.some(0.4, 0.7, case.unpinned_hosts()), "10de", "1eb8", [1, 2, 4])
    run_special(case, case.modest("t4x1", wants("t4:1")), case.some(of=hosts))
    case.ask("t4x1", 4, 10)
    case.ask(case.modest("t4x2", wants("t4:2")), 2, 4, **case.perhaps(0.5, atomic=True))
    case.ask(case.modest("t4x3", wants("t4:3")), 1, 3)


def several_aliases(case: Case) -> None:
    for name, product in (("a100", "20b5"), ("anygpu", "20b5"), ("anygpu", "1db6")):
        alias(case, name, "10de", product)
    alias(case, "nvme", "144d", "a824")
    for vendor, product in (("10de", "20b5"), ("10de", "1db6"), ("144d", "a824")):
        plug(case, case.some(0.4, 0.7), vendor, product, [1, 2])
    case.ask(case.modest("any.gpu", wants("anygpu:1")), 4, 9)
    case.ask(case.modest("train", wants("a100:1,nvme:1")), 3, 6)
    case.ask(case.modest("pair", wants("anygpu:1,a100:1")), 2, 4)


def sriov(case: Case) -> None:
    alias(case, "vf", "8086", "154c", "type-VF")
    alias(case, "pf", "15b3", "101d", "type-PF")
    plug(case, case.some(0.4, 0.7), "8086", "154c", [4, 8], "type-VF")
    plug(case, case.some(), "15b3", "101d", [1, 2], "type-PF")
    # Without device_type an alias never gets a physical function.
    case.conf["pci"]["alias"].append(json.dumps({"name": "nic", "vendor_id": "15b3", "product_id": "101d"}))
    case.ask(case.modest("vfs", wants(f"vf:{case.between(2, 5)}")), 6, 14)
    case.ask(case.modest("pf", wants("pf:1")), 3, 7)
    case.ask(case.modest("nic", wants("nic:1")), 1, 1, when=0)


def affine(case: Case, policy: str, product: str) -> None:
    topologies(case)
    name, in_alias = "card" + policy[:3], case.chance(0.5)
    alias(case, name, "10ee", product, **({"numa_policy": policy} if in_alias and policy != "legacy" else {}))
    plug(case, case.some(0.6, 0.9, with_numa(case)), "10ee", product, [1, 2, 3], nodes=(0, 1, None))
    more = {} if in_alias else {"pci_numa_affinity_policy": policy}
    case.ask(
        case.flavor(f"{policy}.pinned", case.pick([4, 6]), 8, wants(f"{name}:1", cpu_policy="dedicated", **more)), 6, 12
    )
    case.ask(case.flavor(f"{policy}.node", 4, 16, wants(f"{name}:2", numa_nodes="1", **more)), 3, 6)
    case.ask(case.flavor(f"{policy}.wide", 4, 8, wants(f"{name}:2", numa_nodes="2", **more)), 1, 3)
    case.ask(case.flavor(f"{policy}.none", 4, 8, PINNED), 3, 7)


def affinity_required(case: Case) -> None:
    affine(case, "required", "500c")


def affinity_preferred(case: Case) -> None:
    affine(case, "preferred", "503c")


def affinity_legacy(case: Case) -> None:
    affine(case, "legacy", "505f")
