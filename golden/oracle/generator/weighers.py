"""Features that bear on the weighers."""

from .case import Case, Entry, give_disks, put


def packing(case: Case) -> None:
    case.configure(
        "filter_scheduler",
        ram_weight_multiplier=case.pick([-1.0, -2.0, -10.0]),
        cpu_weight_multiplier=case.pick([-1.0, -0.5, 0.0]),
        disk_weight_multiplier=case.pick([-1.0, 0.0]),
    )
    put(case.pick(case.kinds), ram_allocation_ratio=1.5)  # free RAM goes below zero


def multipliers(case: Case) -> None:
    give_disks(case)
    for what in ("ram", "cpu", "disk"):
        case.configure("filter_scheduler", **{f"{what}_weight_multiplier": case.pick([0.0, 0.5, 2.0, 3.0, 5.0, -0.5])})
    put(case.pick(case.kinds), cpu_allocation_ratio=case.pick([2.0, 8.0, 16.0]))


def io_ops_weight(case: Case) -> None:
    for host in case.some(0.5, 0.9):
        host["io_ops"] = case.between(1, 7)
    if case.chance(0.7):
        case.configure("filter_scheduler", io_ops_weight_multiplier=case.pick([-3.0, -0.3, 0.5]))


def metrics(case: Case) -> list[Entry]:
    for host in case.hosts:
        host["metrics"] = {
            "cpu.percent": case.pick([n for n in range(2, 95) if n not in (29, 57, 58)]),
            "cpu.frequency": case.pick([2100, 2400, 3000]),
        }
    case.configure(
        "metrics",
        weight_setting=case.pick(["cpu.percent=-1.0", "cpu.percent=-1.0, cpu.frequency=0.05"]),
        weight_multiplier=case.pick([0.5, 1.0, 2.0]),
    )
    return case.some(0.1, 0.3)


def metrics_filter(case: Case) -> None:
    for host in metrics(case):
        del host["metrics"]
    case.enable("MetricsFilter")


def metrics_optional(case: Case) -> None:
    for host in metrics(case):
        del host["metrics"]["cpu.percent"]
    case.configure("metrics", required="false")
    if case.chance(0.6):
        case.configure("metrics", weight_of_unavailable=case.pick([-50.0, -200.0]))


def build_failures(case: Case) -> None:
    for host in case.some():
        host["failed_builds"] = case.between(1, 5)
    if case.chance(0.6):
        case.configure("filter_scheduler", build_failure_weight_multiplier=case.pick([0.3, 1.0, 2.0]))


def pci_weight(case: Case) -> None:
    for host in case.some():
        host.setdefault("pci", []).append({"vendor_id": "8086", "product_id": "37c8", "count": case.pick([1, 2, 4, 8])})
    if case.chance(0.7):
        case.configure("filter_scheduler", pci_weight_multiplier=case.pick([0.2, 0.5, 3.0]))


def aggregate_multipliers(case: Case) -> None:
    key = case.pick(["ram", "ram", "cpu"]) + "_weight_multiplier"
    case.aggregate("preferred", case.some(), {key: case.pick(["2.0", "3.5"]), "disk_weight_multiplier": "0.5"})
    case.aggregate("packed", case.some(), {key: case.pick(["-1.0", "0.25"])})
    if case.chance(0.5):
        case.aggregate("mistyped", case.some(0.1, 0.3), {key: "high"})


def weight_classes(case: Case) -> None:
    classes = case.pick(
        [["ram.RAMWeigher"], ["cpu.CPUWeigher"], ["ram.RAMWeigher", "io_ops.IoOpsWeigher", "metrics.MetricsWeigher"]]
    )
    classes += ["affinity.ServerGroupSoftAffinityWeigher", "affinity.ServerGroupSoftAntiAffinityWeigher"]
    case.configure("filter_scheduler", weight_classes=",".join("nova.scheduler.weights." + w for w in classes))
