"""Nova's NUMA and PCI code on one host, without a scheduler around it."""

import copy
import types

from nova import exception, objects
from nova.compute import claims
from nova.pci import request as pci_request
from nova.pci import stats as pci_stats
from nova.scheduler import host_manager
from nova.scheduler import utils as scheduler_utils
from nova.scheduler.filters.numa_topology_filter import NUMATopologyFilter
from nova.scheduler.filters.pci_passthrough_filter import PciPassthroughFilter
from nova.virt import hardware

from .devices import numa_topology
from .entries import Entry, uuid_of
from .request import flavor_object, image_object


def request_spec(guest: Entry) -> objects.RequestSpec | None:
    """None where the API would refuse the flavor and image."""
    try:
        flavor, image = flavor_object(guest), image_object(guest)
        policy = hardware.get_pci_numa_policy_constraint(flavor, image)
        spec = objects.RequestSpec(
            flavor=flavor,
            image=image,
            instance_uuid=uuid_of("guest", 0),
            is_bfv=False,
            numa_topology=hardware.numa_get_constraints(flavor, image),
            pci_requests=pci_request.get_pci_requests_from_flavor(flavor, affinity_policy=policy),
        )
        scheduler_utils.ResourceRequest.from_request_spec(spec)
    except (exception.NovaException, ValueError):
        return None
    return spec


def demand(spec: objects.RequestSpec) -> Entry:
    request = scheduler_utils.ResourceRequest.from_request_spec(spec)
    plain = request.get_request_group(None)
    return {
        "resources": request.merged_resources(),
        "required": sorted(plain.required_traits),
        "forbidden": sorted(plain.forbidden_traits),
    }


class Machine:
    """One host's cells and pools, as the scheduler and the compute node both see them."""

    def __init__(self, host: Entry, filtered: bool) -> None:
        self.filtered = filtered
        self.state = state = host_manager.HostState("host", "node", None)
        state.cpu_allocation_ratio, state.ram_allocation_ratio = host["cpu_ratio"], host["ram_ratio"]
        state.numa_topology = numa_topology(host["numa"]) if host["numa"] else None
        state.pci_stats = pci_stats.PciDeviceStats(state.numa_topology)
        self.pools = sorted(host["pci"], key=lambda pool: pool["device_type"] != "type-PCI")
        state.pci_stats.pools = [dict(pool, dev_type=pool["device_type"], at=i) for i, pool in enumerate(self.pools)]

    def filters(self, spec: objects.RequestSpec) -> Entry:
        self.state.limits = {}
        verdicts = {
            "numa": NUMATopologyFilter().host_passes(self.state, spec),
            "pci": PciPassthroughFilter().host_passes(self.state, spec),
        }
        if not self.filtered:
            self.state.limits = {}
        return verdicts

    def boot(self, spec: objects.RequestSpec) -> Entry:
        """One guest: the filters' verdicts, then the compute node's claim."""
        step, state = self.filters(spec), self.state
        if self.filtered and not step["numa"]:
            return step
        node = objects.ComputeNode(numa_topology=state.numa_topology._to_json() if state.numa_topology else None)
        tracker = types.SimpleNamespace(pci_tracker=types.SimpleNamespace(stats=state.pci_stats))
        instance = objects.Instance(uuid=spec.instance_uuid, numa_topology=spec.numa_topology)
        try:
            claim = claims.Claim(None, instance, "node", tracker, node, spec.pci_requests, limits=state.limits)
        except exception.ComputeResourcesUnavailable:
            return step
        fitted = claim.claimed_numa_topology
        state.numa_topology = hardware.numa_usage_from_instance_numa(state.numa_topology, fitted)
        state.pci_stats.apply_requests(spec.pci_requests.requests, fitted.cells if fitted else None)
        return {**step, "left": self.left()}

    def multi_create(self, spec: objects.RequestSpec, count: int) -> list[Entry]:
        """The scheduler's own bookkeeping, which is forgotten afterwards."""
        before = copy.deepcopy((self.state.numa_topology, self.state.pci_stats))
        steps = []
        for _ in range(count):
            steps.append(self.filters(spec))
            if not all(steps[-1].values()):
                break
            self.state._locked_consume_from_request(spec)
            steps[-1]["left"] = self.left()
        self.state.numa_topology, self.state.pci_stats = before
        return steps

    def left(self) -> str:
        """Each cell's shared CPUs and MiB in use, free threads by core and free MiB by page size; then free devices."""
        words = []
        for cell in self.state.numa_topology.cells if self.state.numa_topology else []:
            cores = "".join(str(len(core - cell.pinned_cpus)) for core in cell.siblings if core <= cell.pcpuset)
            pages = "+".join(str(pages.free_kb // 1024) for pages in cell.mempages)
            words.append(f"{cell.cpu_usage}/{cell.memory_usage}/{cores}/{pages}")
        free = {pool["at"]: pool["count"] for pool in self.state.pci_stats.pools}
        return " ".join(words + [str(free.get(i, 0)) for i in range(len(self.pools))])
