"""Features about ratios, reserves and disks."""

from .case import Case, cpu_hungry, give_disks, put


def ratios(case: Case) -> None:
    for kind in case.kinds:
        put(
            kind,
            cpu_allocation_ratio=case.pick([1.0, 1.5, 2.0, 2.3, 3.0]),
            ram_allocation_ratio=case.pick([0.9, 1.0, 1.2, 1.5]),
        )
    cpu_hungry(case)


def conf_ratios(case: Case) -> None:
    prefix = case.pick(["", "", "initial_"])
    case.configure(
        "DEFAULT",
        **{
            prefix + "cpu_allocation_ratio": case.pick([1.5, 2.0, 8.0]),
            prefix + "ram_allocation_ratio": case.pick([1.1, 1.25, 1.5]),
        },
        reserved_host_memory_mb=case.pick([4096, 8192, 16384]),
        reserved_host_cpus=case.pick([2, 4]),
    )
    put(case.kinds[-1], reserved_host_memory_mb=case.pick([2048, 24576]))
    cpu_hungry(case)


def reserved(case: Case) -> None:
    give_disks(case)
    for kind in case.kinds:
        put(
            kind,
            reserved_host_memory_mb=case.pick([0, 4096, 10000, 20480]),
            reserved_host_cpus=case.pick([2, 4, 8]),
            reserved_host_disk_mb=case.pick([10240, 50000, 200000]),
        )
    cpu_hungry(case)


def tight_disk(case: Case) -> None:
    for kind in case.kinds:
        put(
            kind,
            disk_gb=kind[0]["ram_gb"] * case.pick([3, 4, 5]) + case.between(200, 300),
            disk_allocation_ratio=case.pick([1.0, 1.2, 1.5]),
        )
    case.disk_slack = 1.1
    case.ask(case.flavor("scratch", 2, 4, disk_gb=20, ephemeral_gb=case.pick([60, 100, 150])), 3, 7, "scratch")
    # Fits the overcommitted capacity of the largest disk, but not the disk.
    case.ask(case.flavor("vault", 2, 4, disk_gb=max(h["disk_gb"] for h in case.hosts) + 1), 1, 1, "vault", when=0)


def swap(case: Case) -> None:
    """Disks that hold a whole number of guests only if swap or the reserve is rounded down."""
    root, swap_mb = case.pick([40, 60, 100]), case.pick([512, 1536, 2500])
    for kind in case.kinds:
        put(
            kind,
            disk_gb=case.between(2, 4) * (root + swap_mb // 1024 + 1) + case.pick([0, 1, 2]),
            reserved_host_disk_mb=case.pick([500, 1500]),
        )
    flavor = case.flavor("swappy", 2, 4, disk_gb=root, swap_mb=swap_mb)
    case.ask(flavor, min(40, 3 * len(case.hosts)), min(44, 4 * len(case.hosts)), "swappy", when=0)
    case.dress.append(lambda r: r.update(boot_from_volume=True))
    case.disk_slack = 100


def boot_from_volume(case: Case) -> None:
    for kind in case.kinds:
        put(kind, disk_gb=kind[0]["ram_gb"] * 3 + case.between(200, 300))
    case.disk_slack = 2
    case.dress.append(lambda r: r.update(case.perhaps(0.6, boot_from_volume=True)))
    case.ask(case.flavor("vol.eph", 2, 4, disk_gb=200, ephemeral_gb=30, swap_mb=1024), 3, 7, boot_from_volume=True)
    case.ask(case.flavor("vol.only", 2, 4, disk_gb=0), boot_from_volume=True)


def out_of_service(case: Case) -> None:
    first, second = case.rng.sample(case.hosts, 2)
    first["enabled"] = second["up"] = False


def hci(case: Case) -> None:
    if case.chance(0.7):
        case.top["guest"] = {"ram_gb": case.pick([2, 4, 8]), "cpu_util": case.pick([0.1, 0.3, 0.45, 0.7])}
    for kind in case.kinds[: case.between(1, len(case.kinds))]:
        put(kind, osds=case.between(2, min(12, kind[0]["cores"] // 4)))
    if case.chance(0.3):
        case.kinds[0][-1]["cpu_allocation_ratio"] = 1.5
    cpu_hungry(case)


def overfull(case: Case) -> None:
    host = case.pick(case.unpinned_hosts())
    case.run(host, case.flavor("legacy", 4, host["ram_gb"] // 2), 3)
