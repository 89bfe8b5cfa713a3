"""What stands between Nova's API, conductor and scheduler during a move."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import oslo_messaging
from nova import exception, objects
from nova.compute import power_state
from nova.conductor.tasks import migrate as migrate_task
from nova.context import RequestContext
from nova.objects import Flavor, Instance, Migration, RequestSpec
from nova.scheduler.client import report

from .entries import BadInput, Entry

if TYPE_CHECKING:
    from .moving import MovingCloud

REFUSED = (exception.RescheduledException, exception.ComputeResourcesUnavailable)


def unwrapped(call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls an RPC method, and raises what its caller would see."""
    try:
        return call(*args, **kwargs)
    except oslo_messaging.ExpectedException as e:
        raise e.exc_info[1] from None


class NoPorts:
    """Neutron, for guests that have no network."""

    def instance_has_extended_resource_request(self, uuid: str) -> bool:
        return False

    def has_port_binding_extension(self, ctxt: RequestContext) -> bool:
        return False

    def get_requested_resource_for_instance(self, ctxt: RequestContext, uuid: str) -> tuple[list, object]:
        return [], objects.RequestLevelParams()


class Calls:
    """Stands for RPC: from the API to the conductor, and from there to the scheduler."""

    def __init__(self, cloud: "MovingCloud") -> None:
        self.cloud = cloud

    def live_migrate_instance(self, ctxt: RequestContext, instance: Instance, host: str | None, **options: Any) -> None:
        self.cloud.conductor.live_migrate_instance(
            ctxt, instance, {"host": host}, options["block_migration"], None, options["request_spec"]
        )

    def resize_instance(
        self, ctxt: RequestContext, instance: Instance, scheduler_hint: Entry, flavor: Flavor, **options: Any
    ) -> None:
        kept = {key: options.get(key) for key in ("request_spec", "host_list")}
        migrate = self.cloud.conductor.migrate_server
        unwrapped(migrate, ctxt, instance, scheduler_hint, False, False, flavor, None, None, **kept)

    def rebuild_instance(self, ctxt: RequestContext, **arguments: Any) -> None:
        self.cloud.conductor.rebuild_instance(ctxt, **arguments)

    def select_destinations(self, ctxt: RequestContext, spec: RequestSpec, uuids: list[str], **options: Any) -> Any:
        select = self.cloud.scheduler.select_destinations
        return unwrapped(select, ctxt, spec_obj=spec.obj_clone(), instance_uuids=uuids, **options)


class Computes:
    """Stands for the compute services: Nova's checks and claims, then a move that takes no time."""

    def __init__(self, cloud: "MovingCloud") -> None:
        self.cloud = cloud
        self.refusals: list[str] = []  # the conductor only logs why a host refused a live move

    def check_can_live_migrate_destination(
        self, ctxt: RequestContext, instance: Instance, host: str, *rest: Any
    ) -> None:
        node, (migration, limits) = self.cloud.nodes[host], rest[-2:]
        try:
            node.check_group(ctxt, instance, None)
            if instance.numa_topology:
                node.live_migration_claim(ctxt, instance, host, migration, limits, None)
        except REFUSED as e:
            self.refusals.append(f"{host}: {e.format_message().rstrip('.')}")
            raise exception.MigrationPreCheckError(reason=e.format_message()) from e

    def live_migration(
        self, ctxt: RequestContext, instance: Instance, dest: str, migration: Migration, **unused: Any
    ) -> None:
        self.cloud.arrive(instance, dest, migration, "completed")

    def prep_resize(
        self,
        ctxt: RequestContext,
        instance: Instance,
        image: object,
        flavor: Flavor,
        host: str,
        migration: Migration,
        request_spec: RequestSpec,
        filter_properties: Entry,
        host_list: list | None,
        **unused: Any,
    ) -> None:
        node = self.cloud.nodes[host]
        if host == instance.host and instance.pci_requests.requests:
            raise BadInput("a resize on the same host is not supported for a guest with PCI devices")
        instance.new_flavor, limits = flavor, filter_properties.get("limits", {})
        try:
            node.check_group(ctxt, instance, request_spec.scheduler_hints)
            node.resize_claim(ctxt, instance, flavor, host, migration, None, image_meta=image, limits=limits)
        except REFUSED:
            migrate_task.revert_allocation_for_migration(ctxt, self.cloud.nodes[instance.host], instance, migration)
            if not filter_properties.get("retry"):
                raise
            hint = {"filter_properties": filter_properties}
            self.cloud.calls.resize_instance(
                ctxt, instance, hint, flavor, request_spec=request_spec, host_list=host_list
            )
        else:
            instance.flavor, instance.instance_type_id = flavor, flavor.id
            self.cloud.arrive(instance, host, migration, "confirmed")

    def rebuild_instance(
        self, ctxt: RequestContext, instance: Instance, host: str, migration: Migration, **options: Any
    ) -> None:
        node, image = self.cloud.nodes[host], instance.image_meta
        try:
            node.rebuild_claim(
                ctxt, instance, host, None, limits=options["limits"], image_meta=image, migration=migration
            )
            node.check_group(ctxt, instance, options["request_spec"].scheduler_hints)
        except REFUSED:
            report.PLACEMENTCLIENT.remove_provider_tree_from_instance_allocation(ctxt, instance.uuid, node.uuid)
            node.recount(ctxt)
            raise
        if instance.vm_state != "stopped":
            instance.vm_state, instance.power_state = "active", power_state.RUNNING
        self.cloud.arrive(instance, host, migration, "done")
