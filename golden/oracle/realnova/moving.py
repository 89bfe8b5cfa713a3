"""The cloud with Nova's compute API and conductor added, so that its guests can move."""

import contextlib
from typing import Any

from nova import context as nova_context
from nova import exception, objects, rpc, servicegroup, utils
from nova.compute import api as compute_api
from nova.compute import flavors, power_state
from nova.compute import utils as compute_utils
from nova.conductor import manager as conductor_manager
from nova.network import neutron
from nova.objects import Instance
from nova.scheduler.client import report
from oslo_utils import timeutils

from .cloud import Cloud
from .computes import Calls, Computes, NoPorts
from .entries import BadInput, Entry, look_up, texts, uuid_of
from .node import Node
from .request import flavor_object
from .services import Services

# An inventory's status, as Nova's vm_state and power state.
STATES = {
    "active": ("active", power_state.RUNNING),
    "shutoff": ("stopped", power_state.SHUTDOWN),
    "paused": ("paused", power_state.PAUSED),
    "suspended": ("suspended", power_state.SUSPENDED),
    "rescue": ("rescued", power_state.RUNNING),
    "error": ("error", power_state.NOSTATE),
}
MOVES = ("live-migrate", "migrate", "evacuate")
HOST_OPS = {"down": ("up", False), "up": ("up", True), "disable": ("enabled", False), "enable": ("enabled", True)}


def nothing(*args: Any, **kwargs: Any) -> None:
    pass


class MovingCloud(Cloud):
    def __init__(self, services: Services, inventory: Entry) -> None:
        self.cell = services[1]
        self.specs: dict[str, objects.RequestSpec] = {}  # by uuid: what each guest was booted with
        self.stored: set[str] = set()  # the guests whose spec is in the API database
        super().__init__(services, inventory, {})

        for name in dir(compute_utils):
            if name.startswith("notify_"):
                setattr(compute_utils, name, nothing)
        compute_utils.add_instance_fault_from_exc = rpc.NOTIFIER.error = nothing
        compute_utils.EventReporter = lambda *a, **k: contextlib.nullcontext()
        compute_utils.is_volume_backed_instance = lambda ctxt, instance, bdms=None: self.specs[instance.uuid].is_bfv
        flavors.get_flavor_by_flavor_id = lambda name, **k: self.flavor(name)
        neutron.API = NoPorts

        self.calls, self.computes = Calls(self), Computes(self)
        self.api = object.__new__(compute_api.API)
        self.conductor = object.__new__(conductor_manager.ComputeTaskManager)
        for service in self.api, self.conductor:
            service.host, service.notifier = "controller", rpc.NOTIFIER
            service.network_api, service.servicegroup_api = NoPorts(), servicegroup.API()
        self.api.compute_task_api = self.conductor.query_client = self.calls
        self.api._record_action_start = self.api._check_quota_for_upsize = nothing
        self.api._allow_cross_cell_resize = lambda *a: False
        self.conductor.compute_rpcapi = self.computes

    def keep_instances_in_memory(self) -> None:
        super().keep_instances_in_memory()

        def save(instance: Instance, **unused: Any) -> None:  # the conductor reports a failure through a blank copy
            kept = self.instances.get(instance.uuid)
            if kept is not None and kept is not instance and "vm_state" in instance:
                kept.vm_state = instance.vm_state

        def on_host(ctxt: object, host: str, *args: Any, **kwargs: Any) -> objects.InstanceList:
            return objects.InstanceList(objects=[self.instances[u] for u in self.nodes[host].guests])

        objects.Instance.save, objects.Instance.refresh = save, nothing
        objects.InstanceList.get_by_host_and_node = staticmethod(on_host)
        objects.MigrationList.get_in_progress_by_host_and_node = staticmethod(lambda *a, **k: [])

    def flavor(self, name: str) -> objects.Flavor:
        flavor = flavor_object(look_up(self.flavors, "flavor", name))
        flavor.id = list(self.flavors).index(name) + 1
        return flavor

    def prepare(self, entry: Entry, names: list[str]) -> tuple[objects.RequestSpec, list[Instance]]:
        spec, instances = super().prepare(entry, names)
        if "host" in entry:  # a running guest is pinned only if the inventory says so
            spec.availability_zone = entry.get("availability_zone")
        spec.flavor.id = self.flavor(entry["flavor"]).id
        image = self.images[entry["image"]] if entry.get("image") else {}
        stored_image = {"disk_format": image.get("disk_format", "raw"), "properties": texts(image.get("properties"))}
        for instance in instances:
            self.specs[instance.uuid] = spec.obj_clone()
            instance._context = self.admin
            instance.vm_state, instance.power_state = look_up(STATES, "status", entry.get("status", "active").lower())
            instance.user_id, instance.locked, instance.launched_at = "oracle", False, timeutils.utcnow()
            instance.info_cache = instance.migration_context = instance.new_flavor = instance.old_flavor = None
            instance.instance_type_id = spec.flavor.id
            instance.image_ref = "" if spec.is_bfv else uuid_of("image", image.get("name"))
            instance.system_metadata = utils.get_system_metadata_from_image(stored_image)
        return spec, instances

    def guest(self, name: str) -> Instance | None:
        """The guest, with the records that the API and the conductor will look up; None if it has no host."""
        instance = self.instances[look_up(self.uuids, "guest", name)]
        if not instance.host:
            return None
        if instance.uuid not in self.stored:
            self.stored.add(instance.uuid)
            spec = self.specs[instance.uuid]
            spec._context, spec.instance_uuid = self.admin, instance.uuid
            spec.create()
            objects.InstanceMapping(
                self.admin,
                instance_uuid=instance.uuid,
                cell_mapping=self.cell,
                project_id=instance.project_id,
                user_id="oracle",
            ).create()
        service = objects.Service.get_by_compute_host(self.admin, instance.host)
        instance.services = objects.ServiceList(objects=[service])
        return instance

    def refresh(self, *nodes: Node) -> None:
        for node in dict.fromkeys(nodes):
            node.recount(self.admin)
            self.sync(node)

    def arrive(self, instance: Instance, host: str, migration: objects.Migration, status: str) -> None:
        source, target = self.nodes[instance.host], self.nodes[host]
        instance.apply_migration_context()
        instance.host = instance.node = host
        source.guests.remove(instance.uuid)
        target.guests.append(instance.uuid)
        migration.status = status
        migration.save()
        if status != "done":  # after an evacuation the dead host keeps its allocation
            report.PLACEMENTCLIENT.delete_allocation_for_instance(self.admin, migration.uuid, force=True)
        self.refresh(source, target)

    def put(self, node: Node, what: str, value: object) -> None:
        url = f"/resource_providers/{node.uuid}"
        generation = self.placement.must("GET", url).json()["generation"]
        self.placement.must("PUT", f"{url}/{what}", {what: value, "resource_provider_generation": generation})

    def set_host(self, node: Node, key: str, value: bool) -> None:
        node.spec[key] = value
        service = objects.Service.get_by_compute_host(self.admin, node.host)
        service.disabled, service.forced_down = not node.spec.get("enabled", True), not node.spec.get("up", True)
        service.save()
        self.put(node, "traits", node.traits())
        if key == "up" and value:  # a host that returns gives up its evacuated guests
            client = report.PLACEMENTCLIENT
            for uuid in self.stored.difference(node.guests):
                if node.uuid in client.get_allocations_for_consumer(self.admin, uuid):
                    client.remove_provider_tree_from_instance_allocation(self.admin, uuid, node.uuid)

    def delete(self, instance: Instance) -> None:
        node = self.nodes[instance.host]
        node.guests.remove(instance.uuid)
        instance.host = instance.node = None
        report.PLACEMENTCLIENT.delete_allocation_for_instance(self.admin, instance.uuid, force=True)
        self.refresh(node)

    def move(self, step: Entry, instance: Instance) -> None:
        """As an admin would ask at microversion 2.59: a named host goes through the scheduler."""
        ctxt = nova_context.RequestContext("oracle", instance.project_id, is_admin=True, roles=["admin"])
        op, to = step["op"], step.get("to")
        if to:
            look_up(self.nodes, "host", to)
        try:
            if op == "live-migrate":
                self.api.live_migrate(ctxt, instance, None, None, to, force=False, async_=True)
            elif op == "migrate":
                self.api.resize(ctxt, instance, host_name=to)
            elif op == "resize":
                self.api.resize(ctxt, instance, flavor_id=step["flavor"])
            else:
                self.api.evacuate(ctxt, instance, to, None, force=False)
        finally:
            instance.task_state = instance.migration_context = instance.new_flavor = None
            unfinished = {"instance_uuid": instance.uuid, "status": ["accepted", "pre-migrating"]}
            for record in objects.MigrationList.get_by_filters(ctxt, unfinished):
                record.status = "error"
                record.save()

    def apply(self, step: Entry) -> Entry:
        """One step. Returns the host that the guest went to, or None, and Nova's error."""
        op = step["op"]
        if op in HOST_OPS:
            self.set_host(look_up(self.nodes, "host", step["host"]), *HOST_OPS[op])
            return {"host": None, "error": ""}
        if op == "boot":
            guests = list(self.place([step]))
            result = {"host": guests[0]["host"], "error": next((g["reason"] for g in guests if g["reason"]), "")}
            return dict(result, hosts=[g["host"] for g in guests]) if len(guests) > 1 else result
        if op not in (*MOVES, "resize", "delete"):
            raise BadInput(f"unknown op {op!r}")
        instance = self.guest(step["guest"])
        if instance is None:
            return {"host": None, "error": "InstanceNotFound: the guest was deleted, or never got a host"}
        if op == "delete":
            self.delete(instance)
            return {"host": None, "error": ""}
        self.computes.refusals = []
        try:
            self.move(step, instance)
        except exception.NovaException as e:
            message = " ".join([e.format_message(), *(f"({r})" for r in self.computes.refusals)])
            message = " ".join(message.replace(instance.uuid, step["guest"]).split())
            if isinstance(e, (exception.AllocationUpdateFailed, exception.AllocationMoveFailed)):
                message = "Placement refused the allocation"  # its own text has a random request id
            return {"host": None, "error": f"{type(e).__name__}: {message}"}
        return {"host": instance.host, "error": ""}
