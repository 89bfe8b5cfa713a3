"""Random hosts and guests for fits.py: small, lopsided, and now and then invalid."""

import json
import random

from .case import Entry

PRODUCTS = ["aaaa", "bbbb"]
DEVICE_TYPES = ["type-PCI", "type-PCI", "type-VF", "type-PF"]
PCI_POLICIES = ["required", "legacy", "preferred", "socket"]


def random_host(rng: random.Random) -> Entry:
    threads, pages = rng.choice([1, 2, 2, 4]), rng.choice([[], ["1GB"], ["2MB"], ["1GB", "2MB"]])
    cells = [
        {
            "shared_cpus": threads * rng.choice([0, 1, 2, 4, 4]),
            "dedicated_cpus": threads * rng.choice([1, 2, 4, 6, 8]),
            "threads_per_core": threads,
            "memory_mb": 1024 * rng.choice([16, 16, 24, 32]),
            "hugepages": {size: rng.choice([0, 2, 4, 6]) * (1 if size == "1GB" else 512) for size in pages},
        }
        for _ in range(rng.choice([0, 1, 2, 2, 2, 3, 3, 4, 4, 4, 6]))
    ]
    nodes = [*range(len(cells)), None]
    kinds = {(rng.choice(PRODUCTS), rng.choice(nodes), rng.choice(DEVICE_TYPES)): 0 for _ in range(rng.randrange(9))}
    pools = [
        {"vendor_id": "10de", "product_id": product, "numa_node": node, "device_type": kind, "count": rng.randint(1, 4)}
        for product, node, kind in kinds
    ]
    return {
        "numa": cells,
        "pci": pools,
        "cpu_ratio": rng.choice([1.0, 1.5, 4.0]),
        "ram_ratio": rng.choice([0.9, 1.0, 1.5]),
    }


def random_aliases(rng: random.Random) -> list[str]:
    kind = rng.choice(DEVICE_TYPES)
    specs = [
        {"name": "a", "product_id": "aaaa", "numa_policy": rng.choice(PCI_POLICIES)},
        {"name": "b", "product_id": "bbbb", "device_type": rng.choice(DEVICE_TYPES), "numa_policy": "preferred"},
        *({"name": "c", "product_id": product, "device_type": kind} for product in PRODUCTS),
    ]
    return [json.dumps({"vendor_id": "10de", **spec}) for spec in specs]


def random_guest(rng: random.Random) -> Entry:
    cells = rng.choice([0, 1, 1, 2, 2, 2, 3])
    cpus = [rng.randint(1, 4) for _ in range(max(cells, 1))]
    memory = [rng.choice([512, 1024, 2048, 2048, 4096, 6144]) for _ in cpus]
    specs = {"hw:numa_nodes": str(cells)} if cells else {}
    if cells > 1 and rng.random() < 0.5:
        for i, count in enumerate(cpus):
            specs[f"hw:numa_cpus.{i}"] = f"{sum(cpus[:i])}-{sum(cpus[:i]) + count - 1}"
            specs[f"hw:numa_mem.{i}"] = str(memory[i])
    else:
        cpus, memory = [cpus[0]] * len(cpus), [memory[0]] * len(cpus)
    specs.update(pinning(rng, sum(cpus)))
    if rng.random() < 0.35:
        specs["hw:mem_page_size"] = rng.choice(["small", "large", "large", "any", "any", "2MB", "1GiB", "2048", "4"])
    if rng.random() < 0.35:
        specs["pci_passthrough:alias"] = ",".join(
            f"{name}:{rng.randint(1, 2)}" for name in rng.sample("abc", rng.choice([1, 1, 2]))
        )
        if rng.random() < 0.5:
            specs["hw:pci_numa_affinity_policy"] = rng.choice(PCI_POLICIES)
    guest: Entry = {"name": "f", "vcpus": sum(cpus), "ram_mb": sum(memory), "extra_specs": specs, "properties": {}}
    if rng.random() < 0.2:
        key, value = rng.choice(ODD_SPECS)
        specs[key] = value
    if rng.random() < 0.15:
        key, value = rng.choice(ODD_PROPERTIES)
        guest["properties"][key] = value
    return guest


def pinning(rng: random.Random, vcpus: int) -> dict[str, str]:
    mask = rng.choice(["0", "^0", f"0-{vcpus // 2}", f"0,{vcpus - 1}"])
    specs = rng.choice(
        [
            *[{}] * 4,
            *[{"hw:cpu_policy": "dedicated"}] * 4,
            {"resources:PCPU": str(vcpus)},
            {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": mask},
            {"hw:cpu_policy": "mixed", "hw:cpu_realtime": "yes", "hw:cpu_realtime_mask": mask},
        ]
    )
    if specs and rng.random() < 0.4:
        specs["hw:cpu_thread_policy"] = rng.choice(["prefer", "isolate", "require", "require"])
    if specs and rng.random() < 0.3:
        specs["hw:emulator_threads_policy"] = rng.choice(["isolate", "isolate", "share"])
    return specs


ODD_SPECS = [
    ("hw:cpu_policy", "shared"),
    ("hw:cpu_policy", "pinned"),
    ("hw:cpu_thread_policy", "require"),
    ("hw:cpu_dedicated_mask", "1-2,^2"),
    ("hw:cpu_realtime", "true"),
    ("hw:emulator_threads_policy", "isolate"),
    ("hw:locked_memory", "true"),
    ("hw:mem_page_size", "2M"),
    ("hw:numa_nodes", "2"),
    ("hw:numa_nodes", "0"),
    ("hw:numa_cpus.0", "0"),
    ("hw:numa_mem.1", "1024"),
    ("hw:pmem", "4GB, small,4GB"),
    ("os:secure_boot", "required"),
    ("pci_passthrough:alias", "a"),
    ("pci_passthrough:alias", "d:1"),
    ("resources:VCPU", "0"),
    ("resources:VCPU", "2"),
    ("resources1:PCPU", "2"),
    ("resources:MEMORY_MB", "0"),
    ("resources_GPU:VGPU", "1"),
    ("trait:HW_CPU_HYPERTHREADING", "forbidden"),
    ("trait:HW_CPU_HYPERTHREADING", "required"),
]
ODD_PROPERTIES = [
    ("hw_cpu_policy", "dedicated"),
    ("hw_cpu_policy", "mixed"),
    ("hw_cpu_policy", "shared"),
    ("hw_cpu_realtime_mask", "^1"),
    ("hw_cpu_thread_policy", "require"),
    ("hw_cpu_thread_policy", "isolate"),
    ("hw_mem_page_size", "2MB"),
    ("hw_mem_page_size", "small"),
    ("hw_numa_nodes", "2"),
    ("hw_pci_numa_affinity_policy", "required"),
    ("os_secure_boot", "optional"),
    ("trait:HW_CPU_HYPERTHREADING", "required"),
    ("trait:CUSTOM_GOLD", "forbidden"),
]
