"""Write down a seeded lab's true state, as an inventory to compare an import with."""

from typing import NamedTuple

import yaml  # type: ignore[import-untyped]

from cloudlab.inventory import NOVA_DEFAULTS
from cloudlab.state import Json, Lab

HOST_KEYS = (
    "name",
    "memory_mb",
    "cores",
    "osds",
    "disk_gb",
    "enabled",
    "up",
    "ip",
    "traits",
    "resources",
    "hypervisor",
)
HEADING = """\
# The state of the seeded lab: what was asked for, not what its APIs say. They
# do not show `osds`, and Nova adds COMPUTE_* traits to those listed.
"""


class Made(NamedTuple):
    """What `seed` made."""

    flavors: dict[str, Json]
    images: list[Json]
    groups: list[Json]
    instances: list[Json]


def write(lab: Lab, made: Made) -> None:
    deleted = {name for name, flavor in made.flavors.items() if flavor.get("lab", {}).get("deleted")}
    spelt_out = {name: _without_lab_keys(made.flavors[name]) for name in deleted}
    aggregates = lab.inventory.get("aggregates", [])
    hosts_of = {aggregate["name"]: aggregate.get("hosts", []) for aggregate in aggregates}
    sections = {
        "hosts": [{key: host[key] for key in (*HOST_KEYS, *NOVA_DEFAULTS) if key in host} for host in lab.hosts],
        "aggregates": aggregates,
        "shared_pools": [
            {"name": pool["name"], "hosts": hosts_of[pool["aggregate"]], "resources": pool["resources"]}
            for pool in lab.inventory.get("lab", {}).get("sharing_providers", [])
        ],
        "flavors": [flavor for name, flavor in made.flavors.items() if name not in deleted],
        "images": made.images,
        "server_groups": made.groups,
        "instances": [{**entry, "flavor": spelt_out.get(entry["flavor"], entry["flavor"])} for entry in made.instances],
    }
    lines = [HEADING + "version: 1"]
    for section, entries in sections.items():
        lines.append(f"{section}:" if entries else f"{section}: []")
        lines += ["  - " + _on_one_line(_without_lab_keys(entry)) for entry in entries]
    (lab.root / "expected.yaml").write_text("\n".join(lines) + "\n")


def _without_lab_keys(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if key != "lab"}


def _on_one_line(entry: Json) -> str:
    return str(yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=10**6, allow_unicode=True)).strip()
