"""A whole cloud, and the API's and the conductor's glue around its scheduler."""

import collections
import json
import time
from collections.abc import Iterator, Sequence

import eventlet
from nova import context as nova_context
from nova import exception, objects
from nova.pci import request as pci_request
from nova.scheduler import manager as scheduler_manager
from nova.scheduler import utils as scheduler_utils
from nova.scheduler.client import report
from nova.virt import hardware

from . import CONF
from .candidates import order_candidates
from .entries import STOCK_FLAVORS, BadInput, Entry, guest_names, look_up, note, text, texts, uuid_of
from .node import Node, host_settings
from .providers import add_custom_names, fill_placement
from .request import flavor_object, image_object, scheduler_hints
from .services import Services, check_release
from .ties import break_ties

# A guest's host, or else the reason why it has none.
Outcome = tuple[str | None, str | None]


class Cloud:
    def __init__(self, services: Services, inventory: Entry, workload: Entry) -> None:
        check_release(inventory)
        self.placement, cell = services
        self.admin = nova_context.get_admin_context()
        self.instances: dict[str, objects.Instance] = {}  # by uuid
        self.uuids: dict[str, str] = {}  # by guest name
        self.wall = self.cpu = 0.0
        self.keep_instances_in_memory()

        def merged(key: str, first: Sequence[Entry] = ()) -> dict[str, Entry]:
            return {e["name"]: e for e in [*first, *(inventory.get(key) or []), *(workload.get(key) or [])]}

        self.flavors = merged("flavors", STOCK_FLAVORS)
        self.images = merged("images")
        self.groups = {name: self.add_group(g) for name, g in merged("server_groups").items()}

        self.nodes: dict[str, Node] = {}
        for entry in inventory["hosts"]:
            names = [f"{entry['name']}-{i}" for i in range(entry["count"])] if "count" in entry else [entry["name"]]
            for name in names:
                spec = dict(entry, name=name)
                if "memory_mb" not in spec:
                    spec["memory_mb"] = int(spec["ram_gb"] * 1024)
                self.nodes[name] = Node(spec, host_settings(spec, inventory))
        for node in self.nodes.values():
            node.power_on(self.admin)
            objects.HostMapping(self.admin, host=node.host, cell_mapping=cell).create()

        member_of = self.add_aggregates(inventory.get("aggregates") or [])
        allocations = self.add_running(inventory.get("instances") or [])
        nodes = list(self.nodes.values())
        add_custom_names(self.placement, nodes, [*self.flavors.values(), *self.images.values()])
        fill_placement(self.placement, nodes, member_of, allocations)

        self.scheduler = scheduler_manager.SchedulerManager()
        eventlet.sleep(0)  # lets the host manager's start-up task run
        self.apply_tie_rule()
        for node in self.nodes.values():
            node.publish()
            self.sync(node)

    def keep_instances_in_memory(self) -> None:
        def by_filters(ctxt: object, filters: Entry, **kw: object) -> objects.InstanceList:
            return objects.InstanceList(
                objects=[self.instances[u] for u in filters.get("uuid", []) if u in self.instances]
            )

        objects.Instance.save = lambda *a, **k: None
        objects.InstanceList.get_by_filters = staticmethod(by_filters)
        objects.InstanceList.get_by_host_and_node = staticmethod(lambda *a, **k: objects.InstanceList(objects=[]))
        objects.InstanceList.get_uuids_by_host = staticmethod(lambda ctxt, host: list(self.nodes[host].guests))
        objects.MigrationList.get_in_progress_by_host_and_node = staticmethod(lambda *a, **k: [])
        objects.MigrationList.get_in_progress_and_error = staticmethod(lambda *a, **k: [])

    def apply_tie_rule(self) -> None:
        rank = {name: i for i, name in enumerate(self.nodes)}
        manager = self.scheduler.host_manager
        weigh = manager.get_weighed_hosts
        manager.get_weighed_hosts = lambda hosts, spec: break_ties(weigh(hosts, spec), rank)
        providers = [uuid for node in self.nodes.values() for uuid in (node.uuid, *node.nested)]
        order_candidates({uuid: i for i, uuid in enumerate(providers)})

    def sync(self, node: Node) -> None:
        # A compute node's periodic report. The first call reloads a stale
        # list, and the second marks it as good.
        for _ in range(2):
            self.scheduler.sync_instance_info(self.admin, node.host, node.guests)

    def add_group(self, entry: Entry) -> str:
        group = objects.InstanceGroup(
            self.admin,
            uuid=uuid_of("group", entry["name"]),
            name=entry["name"],
            policy=entry["policy"],
            project_id="default",
            user_id="oracle",
        )
        if "max_server_per_host" in entry:
            group._rules = {"max_server_per_host": str(entry["max_server_per_host"])}
        group.create()
        return group.uuid

    def add_aggregates(self, entries: list[Entry]) -> dict[str, list[str]]:
        member_of = collections.defaultdict(list)
        for entry in entries:
            aggregate = objects.Aggregate(
                self.admin,
                name=entry["name"],
                uuid=uuid_of("aggregate", entry["name"]),
                metadata=texts(entry.get("metadata")),
            )
            aggregate.create()
            for host in entry.get("hosts") or []:
                look_up(self.nodes, "host", host)
                aggregate.add_host(host)
                member_of[host].append(aggregate.uuid)
        return member_of

    def add_running(self, entries: list[Entry]) -> Entry:
        allocations = {}
        taken: dict[tuple[str, str], int] = collections.Counter()
        for entry in entries:
            node = look_up(self.nodes, "host", entry["host"])
            limits = {
                "numa_topology": objects.NUMATopologyLimits(
                    cpu_allocation_ratio=node.settings["cpu_allocation_ratio"],
                    ram_allocation_ratio=node.settings["ram_allocation_ratio"],
                )
            }
            names = guest_names(entry)
            spec, instances = self.prepare(entry, names)
            request = scheduler_utils.ResourceRequest.from_request_spec(
                spec, enable_pinning_translate=bool(node.dedicated)
            )
            wanted = request.merged_resources()
            for name, instance in zip(names, instances):
                try:
                    node.admit(self.admin, instance, spec.is_bfv, limits)
                except exception.ComputeResourcesUnavailable as e:
                    raise BadInput(f"running guest {name} cannot be on {node.host}: {e}") from e
                allocations[instance.uuid] = {
                    "allocations": node.allocations(wanted, taken),
                    "consumer_generation": None,
                    "project_id": spec.project_id,
                    "user_id": spec.user_id,
                }
        return allocations

    def prepare(self, entry: Entry, names: list[str]) -> tuple[objects.RequestSpec, list[objects.Instance]]:
        """The API service's part: one RequestSpec, and an Instance for each name."""
        flavor = flavor_object(look_up(self.flavors, "flavor", entry["flavor"]))
        image = image_object(look_up(self.images, "image", entry["image"]) if entry.get("image") else {"name": ""})
        is_bfv = bool(entry.get("boot_from_volume"))

        project = text(entry.get("project", "default"))
        ctxt = nova_context.RequestContext("oracle", project, is_admin=False)
        for name in names:
            made_up = uuid_of("guest", f"{name}/{len(self.instances)}")
            self.uuids[name] = entry.get("id", made_up) if len(names) == 1 else made_up
        uuids = [self.uuids[name] for name in names]

        topology = hardware.numa_get_constraints(flavor, image)
        devices = pci_request.get_pci_requests_from_flavor(
            flavor, affinity_policy=hardware.get_pci_numa_policy_constraint(flavor, image)
        )

        hints = scheduler_hints(entry, self.uuids)
        group = None
        if entry.get("group"):
            hints["group"] = look_up(self.groups, "server group", entry["group"])
            objects.InstanceGroup.add_members(self.admin, hints["group"], uuids)
            group = objects.InstanceGroup.get_by_uuid(self.admin, hints["group"])

        spec = objects.RequestSpec.from_components(
            ctxt,
            uuids[0],
            image,
            flavor,
            topology,
            devices,
            {"scheduler_hints": hints},
            group,
            entry.get("availability_zone") or CONF.default_schedule_zone,
        )
        spec.is_bfv, spec.num_instances = is_bfv, len(names)

        instances = []
        for u in uuids:
            own_devices = devices.obj_clone()
            own_devices.instance_uuid = u
            self.instances[u] = objects.Instance(
                uuid=u,
                host=None,
                node=None,
                flavor=flavor,
                project_id=project,
                os_type=None,
                vm_state="active",
                task_state=None,
                resources=None,
                numa_topology=topology.obj_clone() if topology else None,
                pci_requests=own_devices,
                pci_devices=objects.PciDeviceList(objects=[]),
            )
            instances.append(self.instances[u])
        return spec, instances

    def boot(self, entry: Entry, names: list[str]) -> list[Outcome]:
        """One create request. Returns a (host, reason) pair for each name."""
        try:
            spec, instances = self.prepare(entry, names)
        except (exception.NovaException, ValueError) as e:
            raise BadInput(f"Nova rejects the request for {names[0]}: {e}") from e
        ctxt = spec._context
        wall, cpu = time.perf_counter(), time.process_time()
        try:
            scheduler_utils.setup_instance_group(ctxt, spec)
            choices = self.scheduler.select_destinations(
                ctxt,
                spec_obj=spec,
                instance_uuids=[i.uuid for i in instances],
                return_objects=True,
                return_alternates=True,
            )
            error = None
        except Exception as e:  # noqa: BLE001 - whatever the scheduler raises fails the boot
            error = e.exc_info[1] if hasattr(e, "exc_info") else e
        self.wall += time.perf_counter() - wall
        self.cpu += time.process_time() - cpu

        if error is None:
            return [self.build(name, spec, *pair) for name, pair in zip(names, zip(instances, choices))]
        reason = f"{type(error).__name__}: {error}".strip()
        if not isinstance(error, exception.NoValidHost):
            note(f"{names[0]}: the scheduler raised {reason}")
        if len(names) > 1:  # the scheduler's cache still lists the guests that it gave up on
            for node in self.nodes.values():
                self.sync(node)
        return [(None, reason)] * len(names)

    def build(
        self, name: str, spec: objects.RequestSpec, instance: objects.Instance, selections: list[objects.Selection]
    ) -> Outcome:
        """The compute node's part, with the conductor's retry on an alternate."""
        client = report.PLACEMENTCLIENT
        for attempt, selection in enumerate(selections):
            node = self.nodes[selection.service_host]
            if attempt and not scheduler_utils.claim_resources(
                self.admin,
                client,
                spec,
                instance.uuid,
                json.loads(selection.allocation_request),
                selection.allocation_request_version,
            ):
                continue
            try:
                # Only an alternate can break a group's policy: the scheduler saw to the first choices.
                node.admit(self.admin, instance, spec.is_bfv, selection.limits, spec.scheduler_hints if attempt else None)
            except (exception.ComputeResourcesUnavailable, exception.GroupAffinityViolation) as e:
                note(f"{name}: {node.host} refused the claim: {e}")
                client.delete_allocation_for_instance(self.admin, instance.uuid, force=True)
                counted = CONF.compute.consecutive_build_service_disable_threshold
                if counted and isinstance(e, exception.ComputeResourcesUnavailable):
                    node.build_failed(node.host)
                node.publish()
                self.sync(node)
                continue
            node.build_succeeded(node.host)
            node.publish()
            self.sync(node)
            return node.host, None
        return None, "MaxRetriesExceeded: every host tried refused the claim"

    def place(self, requests: list[Entry]) -> Iterator[Entry]:
        for entry in requests:
            names = guest_names(entry)
            for batch in [names] if entry.get("atomic") and names else [[n] for n in names]:
                for name, (host, reason) in zip(batch, self.boot(entry, batch)):
                    yield {"name": name, "host": host, "reason": reason}
