"""Small, tight clouds with a list of steps for moves.py."""

import json
import os
import random
from typing import Any

import yaml

from .case import STOCK_FILTERS, Entry


class MovesCase:
    def __init__(self, seed: int, family: str) -> None:
        self.rng = rng = random.Random(f"{family.removeprefix('moves-')}/{seed}")
        self.hosts: list[Entry] = [
            {
                "name": f"node-{i}",
                "ram_gb": rng.choice([32, 40, 48]),
                "cores": rng.choice([8, 12, 16]),
                "reserved_host_memory_mb": rng.choice([2048, 4096]),
                "cpu_allocation_ratio": 2.0,
                "ram_allocation_ratio": 1.0,
            }
            for i in range(rng.choice([4, 5]))
        ]
        self.flavors: dict[str, Entry] = {}
        self.aggregates: list[Entry] = []
        self.groups: list[Entry] = []
        self.guests: list[Entry] = []
        self.filters = list(STOCK_FILTERS)
        self.conf: dict[str, Entry] = {"filter_scheduler": {}}
        self.requests: list[Entry] = []  # what a boot step may ask for
        self.ops = {"move": 6, "boot": 1, "delete": 1, "resize": 1}
        self.fill = rng.uniform(0.5, 0.68)
        self.plain = [self.flavor("s", 2, 4, 20), self.flavor("m", 4, 8, 40), self.flavor("l", 6, 14, 60)]
        self.kinds: list[Entry] = [{"flavor": f} for f in self.plain]

    def flavor(self, name: str, vcpus: int, ram_gb: int, disk_gb: int, specs: Entry | None = None, **more: Any) -> str:
        self.flavors[name] = dict(name=name, vcpus=vcpus, ram_mb=ram_gb * 1024, disk_gb=disk_gb, **more)
        if specs:
            self.flavors[name]["extra_specs"] = specs
        return name

    def used(self, host: Entry, key: str) -> int:
        return sum(self.flavors[g["flavor"]][key] for g in self.guests if g["host"] == host["name"])

    def disk(self, guest: Entry) -> int:
        f = self.flavors[guest["flavor"]]
        return (0 if guest.get("boot_from_volume") else f["disk_gb"]) + f.get("ephemeral_gb", 0)

    def fits(self, host: Entry, kind: Entry) -> bool:
        f = self.flavors[kind["flavor"]]
        disk = sum(self.disk(g) for g in self.guests if g["host"] == host["name"]) + self.disk(kind)
        cpus = sum(c["shared_cpus"] for c in host["numa"]) if "numa" in host else host["cores"]
        return (
            self.used(host, "ram_mb") + f["ram_mb"] <= host["ram_gb"] * 1024 - host["reserved_host_memory_mb"]
            and self.used(host, "vcpus") + f["vcpus"] <= cpus * 2
            and disk <= host.get("disk_gb", disk)
        )

    def run(self, stem: str, host: Entry, **kind: Any) -> None:
        if self.fits(host, kind):
            self.guests.append(dict(name=f"{stem}{len(self.guests)}", host=host["name"], **kind))
        if kind not in self.requests and "status" not in kind:
            self.requests.append(kind)

    def some(self, n: int) -> list[Entry]:
        return self.rng.sample(self.hosts, n)

    def aggregate(self, name: str, hosts: list[Entry], **metadata: str) -> None:
        self.aggregates.append({"name": name, "hosts": [h["name"] for h in hosts], "metadata": metadata})

    def group(self, name: str, policy: str, hosts: list[Entry], **more: Any) -> None:
        self.groups.append(dict(name=name, policy=policy, **more))
        for host in hosts:
            self.run(name, host, flavor="s", group=name)

    def fill_up(self) -> None:
        for _ in range(60):
            if sum(self.used(h, "ram_mb") for h in self.hosts) > self.fill * 900 * sum(h["ram_gb"] for h in self.hosts):
                break
            self.run("vm", self.rng.choice(self.hosts), **self.rng.choice(self.kinds))

    def trace_steps(self) -> list[Entry]:
        """Only what a trace can say: boots, and deletes and resizes of the guests that it boots."""
        rng = self.rng
        alive: dict[str, str] = {}
        steps: list[Entry] = []
        for i in range(40):
            op = rng.choices(["boot", "delete", "resize"], [5, 2, 3])[0] if alive else "boot"
            if op == "boot":
                steps.append(dict(op="boot", name=f"new{i}", **rng.choice(self.requests)))
                alive[f"new{i}"] = steps[-1]["flavor"]
                continue
            guest = rng.choice(list(alive))
            if op == "delete":
                steps.append({"op": "delete", "guest": guest})
                del alive[guest]
            else:
                alive[guest] = rng.choice([f for f in self.flavors if f != alive[guest]])
                steps.append({"op": "resize", "guest": guest, "flavor": alive[guest]})
        return steps

    def steps(self) -> list[Entry]:
        if "move" not in self.ops:
            return self.trace_steps()
        rng, names = self.rng, [h["name"] for h in self.hosts]
        alive = {g["name"]: g for g in self.guests}
        steps: list[Entry] = []
        closed, lost = rng.sample(names, 2)
        for i in range(30 if self.ops["boot"] > 1 else 18):
            op = rng.choices(list(self.ops), list(self.ops.values()))[0]
            guest = rng.choice(list(alive))
            if i in (5, 11):
                steps.append({"op": "disable" if i == 5 else "enable", "host": closed})
            if op == "move":
                steps.append(
                    {
                        "op": rng.choice(["live-migrate", "live-migrate", "migrate"]),
                        "guest": guest,
                        "to": rng.choice([None, rng.choice(names)]),
                    }
                )
            elif op == "boot":
                steps.append(dict(op="boot", name=f"new{i}", **rng.choice(self.requests)))
                alive[f"new{i}"] = {"host": None}
            elif op == "delete":
                steps.append({"op": "delete", "guest": guest})
                del alive[guest]
            else:
                steps.append({"op": "resize", "guest": guest, "flavor": rng.choice(list(self.flavors))})
        steps.append({"op": "down", "host": lost})
        for name, entry in alive.items():  # those that left it earlier are refused
            if entry["host"] == lost:
                steps.append({"op": "evacuate", "guest": name, "to": rng.choice([None, None, rng.choice(names)])})
        return steps

    def write(self, folder: str, title: str) -> None:
        os.makedirs(folder, exist_ok=True)
        lists = {
            "hosts": self.hosts,
            "aggregates": self.aggregates,
            "flavors": list(self.flavors.values()),
            "server_groups": self.groups,
            "instances": self.guests,
        }
        with open(os.path.join(folder, "inventory.yaml"), "w") as f:
            f.write(f"# {title}\n")
            for key, rows in lists.items():
                if rows:
                    f.write(f"{key}:\n")
                    f.writelines(
                        "  - " + yaml.safe_dump(r, default_flow_style=True, sort_keys=False, width=999) for r in rows
                    )
        self.conf["filter_scheduler"]["enabled_filters"] = ",".join(self.filters)
        with open(os.path.join(folder, "nova.conf"), "w") as f:
            f.write(f"# {title}\n")
            f.writelines(
                f"\n[{section}]\n" + "".join(f"{k} = {v}\n" for k, v in options.items())
                for section, options in self.conf.items()
            )
        with open(os.path.join(folder, "steps.json"), "w") as f:
            f.write("[\n" + ",\n".join(map(json.dumps, self.steps())) + "\n]\n")


def zones(c: MovesCase) -> None:
    for zone, hosts in ("az1", c.hosts[:2]), ("az2", c.hosts[2:]):
        c.aggregate(zone, hosts, availability_zone=zone)
        for _ in range(3):
            c.run("pin", c.rng.choice(hosts), flavor=c.rng.choice(c.plain[:2]), availability_zone=zone)


def aggregates(c: MovesCase) -> None:
    c.filters += ["AggregateInstanceExtraSpecsFilter", "AggregateMultiTenancyIsolation"]
    own, *fast = c.some(3)
    c.aggregate("fast", fast, ssd="true")
    c.aggregate("own", [own], filter_tenant_id="shop")
    flavor = c.flavor("fast", 2, 6, 20, {"aggregate_instance_extra_specs:ssd": "true"})
    for host in fast + fast[:1]:
        c.run("ssd", host, flavor=flavor)
    c.run("shop", own, flavor="m", project="shop")
    c.kinds.append({"flavor": "s", "project": "shop"})
    c.fill -= 0.08


def anti_affinity(c: MovesCase) -> None:
    c.group("db", "anti-affinity", c.some(len(c.hosts) - 1))
    c.group("pair", "anti-affinity", c.some(2) * 2, max_server_per_host=2)
    c.group("broken", "anti-affinity", c.some(1) * 2)
    c.group("apart", "soft-anti-affinity", c.some(2))


def affinity(c: MovesCase) -> None:
    c.group("app", "affinity", c.some(1) * 2)
    c.group("lone", "affinity", c.some(1))
    c.group("split", "affinity", c.some(2))
    c.group("near", "soft-affinity", c.some(2))


def overfull(c: MovesCase) -> None:
    c.fill = 0.45
    for host, key in zip(c.some(2), ("ram", "cpu")):
        for flavor in "m", "s", "m":
            c.run("vm", host, flavor=flavor)
        if key == "ram":
            host["reserved_host_memory_mb"] = host["ram_gb"] * 1024 - c.used(host, "ram_mb") + 2048
        else:
            host["cpu_allocation_ratio"] = 0.5
            host["cores"] = 16


def volumes(c: MovesCase) -> None:
    for host in c.hosts:
        host["disk_gb"] = c.rng.choice([90, 130, 170])
    c.kinds += [{"flavor": f, "boot_from_volume": True} for f in (*c.plain, c.flavor("eph", 2, 4, 80, ephemeral_gb=30))]


def numa(c: MovesCase) -> None:
    c.filters.append("NUMATopologyFilter")
    c.fill = 0.45
    pinned = c.flavor("pinned", 4, 4, 20, {"hw:cpu_policy": "dedicated", "hw:mem_page_size": "small"})
    huge = c.flavor("huge", 2, 4, 20, {"hw:mem_page_size": "1GB"})
    wide = c.flavor("wide", 4, 4, 20, {"hw:cpu_policy": "dedicated", "hw:numa_nodes": "2", "hw:mem_page_size": "small"})
    large = c.flavor("large", 2, 2, 20, {"hw:mem_page_size": "large"})
    for i, host in enumerate(c.hosts):
        pages = {"2MB": 3072} if i == 1 else {"1GB": 6}
        cell = {
            "shared_cpus": 6,
            "dedicated_cpus": c.rng.choice([6, 8]),
            "threads_per_core": 2,
            "memory_mb": host["ram_gb"] * 512,
        }
        host["numa"] = [dict(cell, hugepages=dict(pages)) for _ in range(2)]
        host["cores"] = 2 * (6 + cell["dedicated_cpus"])
        for flavor in c.rng.choice([pinned, wide]), large if i < 2 else c.rng.choice([huge, pinned]):
            c.run(flavor, host, flavor=flavor)


def states(c: MovesCase) -> None:
    c.conf["filter_scheduler"]["hypervisor_version_weight_multiplier"] = 0
    for host in c.some(2):
        host["hypervisor"] = {"type": "QEMU", "version": 8002000}
    for status in "shutoff", "shutoff", "paused", "error", "suspended":
        c.run(status, c.rng.choice(c.hosts[:3]), flavor="s", status=status)
    first = c.guests[0]
    c.filters += ["SameHostFilter", "DifferentHostFilter"]
    c.run("away", c.hosts[-1], flavor="s", hints={"different_host": [first["name"]]})
    c.run(
        "beside",
        next(h for h in c.hosts if h["name"] == first["host"]),
        flavor="s",
        hints={"same_host": [first["name"]]},
    )


def churn(c: MovesCase) -> None:
    c.ops = {"move": 1, "boot": 6, "delete": 4, "resize": 2}
    c.fill = 0.72
    c.group("db", "anti-affinity", c.some(2))
    c.group("app", "affinity", c.some(1))
    if c.rng.random() < 0.5:
        c.conf["filter_scheduler"]["ram_weight_multiplier"] = -1.0


def mixed(c: MovesCase) -> None:
    volumes(c)
    zones(c)
    c.group("db", "anti-affinity", c.some(3))
    c.filters.append("NumInstancesFilter")
    c.conf["filter_scheduler"]["max_instances_per_host"] = 6


def trace(c: MovesCase) -> None:
    c.ops = {}
    c.group("db", "anti-affinity", c.some(1))
    c.group("app", "affinity", [])
    c.group("apart", "soft-anti-affinity", c.some(1))
    c.requests += [{"flavor": "s", "group": "app"}, *c.kinds]
    if feature := c.rng.choice([zones, aggregates, numa, None]):
        feature(c)
    c.fill = 0.35
    c.conf["DEFAULT"] = {"allow_resize_to_same_host": c.rng.random() < 0.6}
    c.conf["filter_scheduler"]["ram_weight_multiplier"] = c.rng.choice([1.0, -1.0, -3.0])


MOVE_FAMILIES = {
    "moves-" + f.__name__.replace("_", "-"): f
    for f in (zones, aggregates, anti_affinity, affinity, overfull, volumes, numa, states, churn, mixed, trace)
}
