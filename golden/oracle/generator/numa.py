"""Features about pinning, huge pages and NUMA cells."""

from .case import Case, Entry, put


def topologies(case: Case) -> None:
    if "NUMATopologyFilter" in case.filters:
        return
    case.enable("NUMATopologyFilter")
    case.pressure *= 0.7
    if case.chance(0.35):
        case.configure("compute", packing_host_numa_cells_allocation_strategy="true")
    threads = [2] + case.rng.sample([1, case.pick([1, 2])], 2)
    for i, kind in enumerate(case.kinds):
        if i == 2 and case.chance(0.5):
            continue
        ram, cores = kind[0]["ram_gb"], kind[0]["cores"]
        nodes = 4 if cores >= 64 and case.chance(0.5) else 2
        cpus = cores // nodes
        dedicated = cpus if i == 2 else max(4, int(cpus * case.pick([0.4, 0.5, 0.7])) // 2 * 2)
        put(kind, cpu_allocation_ratio=case.pick([2.0, 4.0]))
        for host in kind:
            host["numa"] = [
                {
                    "shared_cpus": cpus - dedicated,
                    "dedicated_cpus": dedicated,
                    "threads_per_core": threads[i],
                    "memory_mb": ram * 1024 // nodes,
                }
                for _ in range(nodes)
            ]


def run_special(case: Case, flavor: str, hosts: list[Entry]) -> None:
    for host in hosts:
        if host["name"] not in case.special:
            case.special.add(host["name"])
            case.run(host, flavor)


def with_numa(case: Case) -> list[Entry]:
    return [h for h in case.hosts if "numa" in h]


PINNED = {"hw:cpu_policy": "dedicated"}


def dedicated_cpus(case: Case) -> None:
    topologies(case)
    run_special(case, case.flavor("pin3", 3, 6, PINNED), case.some(of=with_numa(case)))
    case.ask("pin3", 3, 8)
    for vcpus in case.rng.sample([2, 4, 6, 8, 10], 2):
        case.ask(case.flavor(f"pin{vcpus}", vcpus, vcpus * 2, PINNED), 4, 10, **case.perhaps(0.25, atomic=True))
    case.ask(case.flavor("pcpu4", 4, 8, {"resources:PCPU": "4"}), 1, 4)
    case.ask("m1.large", 1, 4, image=case.image("realtime", {"hw_cpu_policy": "dedicated"}))


def hugepages(case: Case) -> None:
    topologies(case)
    for kind, size in zip(case.kinds, case.rng.sample(["1GB", "2MB"], 2) + ["1GB"]):
        share = case.pick([4, 3, 2])
        for host in kind:
            for cell in host.get("numa", []):
                gb = cell["memory_mb"] // 1024 // share
                cell["hugepages"] = {size: gb if size == "1GB" else gb * 512}
    sizes = ["1GB", case.pick(["2MB", "2048"]), "large", case.pick(["any", "small"])]
    for size in sizes:
        specs = {"hw:mem_page_size": size, **(PINNED if case.chance(0.3) else {})}
        case.ask(case.flavor(f"pages.{size.lower()}", 2, case.pick([8, 12, 16, 20]), specs), 4, 10)
    case.ask(case.flavor("pages.odd", 2, 4.5, {"hw:mem_page_size": "large"}), 2, 4)


def multi_node(case: Case) -> None:
    topologies(case)
    case.ask(case.flavor("two.nodes", 8, case.pick([16, 32]), {"hw:numa_nodes": "2"}), 3, 8)
    case.ask(case.flavor("two.pinned", case.pick([4, 8, 12]), 16, {"hw:numa_nodes": "2", **PINNED}), 3, 8)
    case.ask(case.flavor("four.nodes", 8, 16, {"hw:numa_nodes": "4"}), 1, 3)
    case.ask(
        case.flavor(
            "lopsided",
            6,
            24,
            {
                "hw:numa_nodes": "2",
                "hw:numa_cpus.0": "0-3",
                "hw:numa_cpus.1": "4,5",
                "hw:numa_mem.0": "20480",
                "hw:numa_mem.1": "4096",
            },
        ),
        2,
        6,
    )


def one_node(case: Case) -> None:
    topologies(case)
    cell_gb = min(h["numa"][0]["memory_mb"] for h in with_numa(case)) // 1024
    case.ask(case.flavor("node.ram", 2, cell_gb * 6 // 10, {"hw:numa_nodes": "1"}), 6, 14)
    case.ask(case.flavor("node.cpu", case.pick([6, 8, 10]), 4, {"hw:numa_nodes": "1"}), 5, 12)


def thread_policy(case: Case) -> None:
    topologies(case)
    for policy in ("isolate", "require", "prefer"):
        case.ask(
            case.flavor(
                f"threads.{policy}",
                case.pick([2, 4, 4, 6]) if policy == "require" else case.pick([1, 3, 4, 5]),
                4,
                {**PINNED, "hw:cpu_thread_policy": policy},
            ),
            5,
            11,
        )


def emulator_threads(case: Case) -> None:
    topologies(case)
    case.ask(
        case.flavor("emu.isolate", case.pick([2, 4]), 8, {**PINNED, "hw:emulator_threads_policy": "isolate"}), 8, 16
    )
    case.ask(case.flavor("emu.share", 4, 8, {**PINNED, "hw:emulator_threads_policy": "share"}), 2, 5)


def mixed_policy(case: Case) -> None:
    topologies(case)
    case.ask(
        case.flavor(
            "part.pinned", 6, 8, {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": case.pick(["0-3", "2-5", "0,1"])}
        ),
        6,
        14,
    )
