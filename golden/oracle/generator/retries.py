"""Features in which the scheduler picks hosts whose NUMA or PCI claim then fails."""

from . import numa, pci
from .case import Case


def switch_off(case: Case, *filters: str) -> None:
    """It also makes some of the requests multi-creates."""
    case.filters = [f for f in case.filters if f not in filters]
    for _, request in case.requests:
        if request["count"] > 1 and case.chance(0.3):
            request["atomic"] = True


def no_pci_filter(case: Case) -> None:
    pci.several_aliases(case)
    switch_off(case, "PciPassthroughFilter")


def no_numa_filter(case: Case) -> None:
    numa.multi_node(case)
    numa.emulator_threads(case)
    switch_off(case, "NUMATopologyFilter")


def pages(case: Case) -> None:
    numa.hugepages(case)
    switch_off(case, "NUMATopologyFilter")


def apart(case: Case) -> None:
    pci.alias(case, "fpga", "10ee", "5004")
    pci.plug(case, case.some(0.3, 0.6), "10ee", "5004", [2, 4])
    flavor = case.modest("fpga", pci.wants("fpga:1"))
    for _ in range(3):
        case.ask(flavor, 2, 3, group=case.group("apart", "anti-affinity"), atomic=True)
    switch_off(case, "PciPassthroughFilter")


def attempts(case: Case) -> None:
    pci.sriov(case)
    switch_off(case, "PciPassthroughFilter")
    case.configure("scheduler", max_attempts=case.pick([1, 2, 5]))
    if case.chance(0.4):
        case.configure("compute", consecutive_build_service_disable_threshold=0)
