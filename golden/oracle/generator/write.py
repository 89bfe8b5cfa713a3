"""A case's three files."""

import json
import os

import yaml

from .case import STOCK_FILTERS, Case, Entry


def write(case: Case, folder: str, title: str) -> None:
    hosts: list[Entry] = []
    for kind in case.kinds:
        bodies = [{k: v for k, v in h.items() if k != "name"} for h in kind]
        alike = all(b == bodies[0] for b in bodies)
        hosts += [dict(name=kind[0]["name"][:-2], count=len(kind), **bodies[0])] if alike else kind
    requests = [r for _, r in sorted(case.requests, key=lambda pair: pair[0])]
    for entry in requests + case.instances:
        if entry["count"] == 1:
            del entry["count"]
    running, wanted = ({e["flavor"] for e in entries} for entries in (case.instances, requests))
    inventory = dict(
        case.top,
        hosts=hosts,
        aggregates=case.aggregates,
        flavors=[f for n, f in case.flavors.items() if n in running],
        images=case.images,
        server_groups=case.groups,
        instances=case.instances,
    )
    workload = {"flavors": [f for n, f in case.flavors.items() if n in wanted - running], "requests": requests}

    def flow(value: object) -> str:
        return yaml.safe_dump(
            json.loads(json.dumps(value)), default_flow_style=True, sort_keys=False, width=10**6
        ).strip()

    os.makedirs(folder, exist_ok=True)
    for file, document in (("inventory.yaml", inventory), ("workload.yaml", workload)):
        with open(os.path.join(folder, file), "w") as out:
            out.write(f"# {title}\n")
            for key, value in document.items():
                if isinstance(value, dict):
                    out.write(f"{key}: {flow(value)}\n")
                elif value:
                    out.write(f"{key}:\n" + "".join(f"  - {flow(v)}\n" for v in value))
    if case.filters != STOCK_FILTERS:
        case.configure("filter_scheduler", enabled_filters=",".join(case.filters))
    with open(os.path.join(folder, "nova.conf"), "w") as out:
        out.write(f"# {title}\n")
        for section in sorted(case.conf):
            out.write(f"\n[{section}]\n")
            for key, value in case.conf[section].items():
                out.writelines(f"{key} = {v}\n" for v in (value if isinstance(value, list) else [value]))
