"""Build the rest of a lab's inventory: aggregates, flavors, images, groups and servers."""

import time

from cloudlab import expected
from cloudlab.inventory import BUILT_IN_FLAVORS, expand
from cloudlab.rest import Client
from cloudlab.state import Json, Lab, LabError, say

# An instance's lab.state: the action that leads to it, and the status that follows.
STATES: dict[str, tuple[Json, str]] = {
    "stopped": ({"os-stop": None}, "SHUTOFF"),
    "paused": ({"pause": None}, "PAUSED"),
    "suspended": ({"suspend": None}, "SUSPENDED"),
    "shelved": ({"shelve": None}, "SHELVED_OFFLOADED"),
    "error": ({"os-resetState": {"state": "error"}}, "ERROR"),
}


def seed(lab: Lab) -> None:
    if lab.seeded:
        raise LabError("already seeded; `lab down` and `lab up` give a fresh cloud")
    lab.seeded = True
    lab.save()
    began = time.monotonic()
    made = Seeder(lab).build()
    expected.write(lab, made)
    seconds = time.monotonic() - began
    say(f"{len(made.instances)} servers in {seconds:.0f} s; the true state is in {lab.root}/expected.yaml")


def _as_text(mapping: Json) -> dict[str, str]:
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in mapping.items()}


class Seeder:
    """Makes things in order, and remembers their ids by name."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.admin = Client(lab)
        self.instances = list(expand(lab.inventory.get("instances"), first=1))
        self.clients: dict[str, Client] = {}

    def build(self) -> expected.Made:
        cloud = self.lab.inventory
        flavors = {flavor["name"]: flavor for flavor in BUILT_IN_FLAVORS + cloud.get("flavors", [])}
        images = list(cloud.get("images") or [])
        if not images or any("image" not in instance for instance in self.instances):
            images.append({"name": "blank"})
        groups = list(expand(cloud.get("server_groups"), first=1))

        aggregate_ids = {aggregate["name"]: self.add_aggregate(aggregate) for aggregate in cloud.get("aggregates", [])}
        ids = {
            "flavor": {name: self.add_flavor(flavor) for name, flavor in flavors.items()},
            "image": {image["name"]: self.add_image(image) for image in images},
            "group": {group["name"]: self.add_group(group) for group in groups},
        }
        self.admin.set_services(all_usable=True)
        instances = [self.boot(instance, ids) for instance in self.instances]
        self.admin.set_services()
        for name, flavor in flavors.items():
            if flavor.get("lab", {}).get("deleted"):
                self.admin.call("nova", "DELETE", "/flavors/" + ids["flavor"][name])
        for provider in cloud.get("lab", {}).get("sharing_providers", []):
            self.add_sharing_provider(provider, aggregate_ids[provider["aggregate"]])
        return expected.Made(flavors, images, groups, instances)

    def in_project(self, project: str) -> Client:
        if project not in self.clients:
            self.admin.grant(self.admin.user_id, project, "admin")
            self.clients[project] = Client(self.lab, project=project)
        return self.clients[project]

    def add_aggregate(self, aggregate: Json) -> str:
        made = self.admin.call("nova", "POST", "/os-aggregates", {"aggregate": {"name": aggregate["name"]}})
        action = f"/os-aggregates/{made['aggregate']['id']}/action"
        if aggregate.get("metadata"):
            self.admin.call("nova", "POST", action, {"set_metadata": {"metadata": _as_text(aggregate["metadata"])}})
        for host in aggregate.get("hosts", []):
            self.admin.call("nova", "POST", action, {"add_host": {"host": host}})
        return str(made["aggregate"]["uuid"])

    def add_flavor(self, flavor: Json) -> str:
        owner = flavor.get("lab", {}).get("private_to")
        classic_ids = {built_in["name"]: str(number) for number, built_in in enumerate(BUILT_IN_FLAVORS, 1)}
        body = {
            "name": flavor["name"],
            "id": classic_ids.get(flavor["name"]),
            "vcpus": flavor["vcpus"],
            "ram": flavor["ram_mb"],
            "disk": flavor.get("disk_gb", 0),
            "OS-FLV-EXT-DATA:ephemeral": flavor.get("ephemeral_gb", 0),
            "swap": flavor.get("swap_mb", 0),
            "os-flavor-access:is_public": not owner,
        }
        flavor_id = str(self.admin.call("nova", "POST", "/flavors", {"flavor": body})["flavor"]["id"])
        if flavor.get("extra_specs"):
            specs = {"extra_specs": _as_text(flavor["extra_specs"])}
            self.admin.call("nova", "POST", f"/flavors/{flavor_id}/os-extra_specs", specs)
        if owner:
            access = {"addTenantAccess": {"tenant": self.in_project(owner).project_id}}
            self.admin.call("nova", "POST", f"/flavors/{flavor_id}/action", access)
        return flavor_id

    def add_image(self, image: Json) -> str:
        body = {"name": image["name"], "visibility": "public", "disk_format": "raw", "container_format": "bare"}
        image_id = self.admin.call("glance", "POST", "/v2/images", body | _as_text(image.get("properties", {})))["id"]
        self.admin.call("glance", "PUT", f"/v2/images/{image_id}/file", bytes(512))
        return str(image_id)

    def add_group(self, group: Json) -> str:
        """Make the group in its members' project."""
        members = (instance for instance in self.instances if instance.get("group") == group["name"])
        owner = self.in_project(next(members, group.get("lab", {})).get("project", "admin"))
        body = {"name": group["name"], "policy": group["policy"]}
        if "max_server_per_host" in group:
            body["rules"] = {"max_server_per_host": group["max_server_per_host"]}
        return str(owner.call("nova", "POST", "/os-server-groups", {"server_group": body})["server_group"]["id"])

    def boot(self, instance: Json, ids: dict[str, dict[str, str]]) -> Json:
        """Boot a server, bring it to its state, and give its entry for expected.yaml."""
        instance = {"project": "admin", "image": "blank", **instance}
        owner, state = self.in_project(instance["project"]), instance.get("lab", {}).get("state")
        server_id = owner.call("nova", "POST", "/servers", _boot_request(instance, ids))["server"]["id"]
        server = self.admin.wait(server_id, "ERROR" if state == "no-valid-host" else "ACTIVE")
        if state in STATES:
            action, status = STATES[state]
            owner.call("nova", "POST", f"/servers/{server_id}/action", action)
            server = self.admin.wait(server_id, status)
        entry: Json = {key: instance[key] for key in ("name", "flavor", "project", "image", "group") if key in instance}
        if server["OS-EXT-SRV-ATTR:host"] and server["status"] != "SHELVED_OFFLOADED":
            entry["host"] = instance.get("host", server["OS-EXT-SRV-ATTR:host"])
        return {**entry, "id": server_id, "status": server["status"].lower()}

    def add_sharing_provider(self, provider: Json, aggregate_id: str) -> None:
        made = self.admin.call("placement", "POST", "/resource_providers", {"name": provider["name"]})
        parts = {
            "inventories": {resource: {"total": total} for resource, total in provider["resources"].items()},
            "traits": ["MISC_SHARES_VIA_AGGREGATE"],
            "aggregates": [aggregate_id],
        }
        for generation, (part, value) in enumerate(parts.items()):
            body = {part: value, "resource_provider_generation": generation}
            self.admin.call("placement", "PUT", f"/resource_providers/{made['uuid']}/{part}", body)


def _boot_request(instance: Json, ids: dict[str, dict[str, str]]) -> Json:
    if instance.get("boot_from_volume"):
        say(f"{instance['name']}: there is no Cinder, so it boots from its image")
    try:
        refs = {kind: ids[kind][instance[kind]] for kind in ids if kind in instance}
        server = {"name": instance["name"], "flavorRef": refs["flavor"], "imageRef": refs["image"], "networks": "none"}
    except KeyError as missing:
        raise LabError(f"{instance['name']}: {missing} is not defined") from None
    if "host" in instance:
        server["host"] = instance["host"]
    if zone := instance.get("lab", {}).get("availability_zone"):
        server["availability_zone"] = zone
    return {"server": server, "os:scheduler_hints": {"group": refs["group"]} if "group" in refs else {}}
