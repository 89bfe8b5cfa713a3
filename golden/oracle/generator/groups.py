"""Features about server groups, hints and multi-create."""

import json

from .case import Case, Entry


def members(case: Case, group: str, hosts: list[Entry], count: int = 1) -> None:
    for host in hosts:
        case.run(host, "m1.medium", count, group=group)


def affinity(case: Case) -> None:
    for started in (True, False):
        group = case.group("together", "affinity")
        if started:
            members(case, group, [case.pick(case.unpinned_hosts())])
        flavor = case.flavor("tight", 8, 24)
        how: Entry = {} if started or case.chance(0.5) else {"atomic": True}
        case.ask(flavor, 4, 9, group=group, **how)
        case.ask("m1.medium", 1, 3, group=group)


def anti_affinity(case: Case) -> None:
    group = case.group("apart", "anti-affinity")
    members(case, group, case.some(0.1, 0.3, case.unpinned_hosts()))
    n = min(len(case.hosts), 14)
    case.ask(case.ordinary(), n // 2, n // 2 + 1, group=group, **case.perhaps(0.4, atomic=True))
    case.ask(case.ordinary(), n // 2, n // 2 + 2, group=group)


def max_server_per_host(case: Case) -> None:
    limit = case.between(2, 3)
    group = case.group("thin", "anti-affinity", max_server_per_host=limit)
    members(case, group, [case.pick(case.unpinned_hosts())], 2)
    n = min(len(case.hosts) * limit, 24)
    case.ask("m1.small", n // 2, n // 2 + 1, group=group, **case.perhaps(0.4, atomic=True))
    case.ask("m1.medium", n // 2, n // 2 + 1, group=group)


def soft(case: Case, policy: str) -> None:
    group = case.group(policy.replace("-", ""), policy)
    members(case, group, case.some(0.1, 0.3, case.unpinned_hosts()), case.between(1, 2))
    if case.chance(0.6):
        case.configure(
            "filter_scheduler", **{policy.replace("-", "_") + "_weight_multiplier": case.pick([0.3, 3.0, 10.0])}
        )
    case.ask(case.pick(["m1.large", "m1.xlarge"]), 6, 14, group=group)
    case.ask(case.ordinary(), 3, 6, group=group, atomic=True)


def soft_affinity(case: Case) -> None:
    soft(case, "soft-affinity")


def soft_anti_affinity(case: Case) -> None:
    soft(case, "soft-anti-affinity")


def host_hints(case: Case) -> None:
    case.enable("SameHostFilter", "DifferentHostFilter")
    old = [case.run(h, "m1.medium") for h in case.rng.sample(case.unpinned_hosts(), 2)]
    anchor = case.ask("m1.small", 1, 1, "anchor", when=-1)["name"]
    case.ask("m1.xlarge", 3, 8, hints={"same_host": [case.pick(old + [anchor])]})
    case.ask(case.ordinary(), 3, 6, hints={"same_host": old})
    case.ask(case.ordinary(), 4, 8, hints={"different_host": old + [anchor]})
    case.ask(case.ordinary(), hints={"same_host": old, "different_host": [anchor, old[0]]})


def json_query(case: Case) -> None:
    case.enable("JsonFilter")
    rams = sorted(h["ram_gb"] * 1024 for h in case.hosts)
    queries = [
        [">=", "$free_ram_mb", rams[-1] * 2 // 3],
        ["<", "$total_usable_ram_mb", rams[-1]],
        ["and", [">", "$free_ram_mb", 16384], ["<=", "$num_instances", 3]],
        ["or", ["=", "$host", case.hosts[-1]["name"]], ["<", "$vcpus_used", 8]],
        ["in", "$hypervisor_hostname", *(h["name"] for h in case.some())],
        ["not", ["=", "$vcpus_total", case.hosts[0]["cores"]]],
        [">", "$no_such_field", 1],
    ]
    for query in case.rng.sample(queries, 4):
        case.ask(case.ordinary(), 2, 6, hints={"query": json.dumps(query)})


def cidr(case: Case) -> None:
    case.enable("SimpleCIDRAffinityFilter")
    for i, host in enumerate(case.hosts):
        host["ip"] = f"{'198.51.100' if i % 3 == 2 else '192.0.2'}.{(i * 37) % 240 + 10}"
    case.ask(case.ordinary(), hints={"build_near_host_ip": "198.51.100.1"})
    for mask in case.rng.sample(["/25", "/26", "/28", "/32"], 2):
        case.ask(case.ordinary(), hints={"build_near_host_ip": case.pick(case.hosts)["ip"], "cidr": mask})


def multi_create(case: Case) -> None:
    case.dress.append(lambda r: r["count"] > 1 and case.chance(0.6) and r.update(atomic=True))
    case.ask(
        case.flavor("fleet", 4, 8, disk_gb=100, swap_mb=2048), 6, 14, atomic=True, boot_from_volume=case.chance(0.5)
    )
    # One too many for the cloud, and then a request that finds the room given back.
    group, when = case.group("quorum", "anti-affinity"), case.rng.random()
    if len(case.hosts) < 15:
        case.ask("m1.large", len(case.hosts) + 1, len(case.hosts) + 1, group=group, atomic=True, when=when)
    case.ask("m1.large", 3, 3, group=group, atomic=True, when=when + 0.01)
