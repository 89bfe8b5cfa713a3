"""Features about zones, aggregates and isolation."""

import uuid

from .case import Case, give_traits


def zones(case: Case, outside: int = 0) -> None:
    if any("availability_zone" in a["metadata"] for a in case.aggregates):
        return
    hosts = case.rng.sample(case.hosts, len(case.hosts) - outside)
    names = ["az1", "az2", "az3"][: case.between(2, 3)]
    for i, zone in enumerate(names):
        members = sorted(hosts[i :: len(names)], key=case.hosts.index)
        for part, some in enumerate([members[:1], members[1:]] if i == 0 and len(members) > 1 else [members]):
            case.aggregate(f"{zone}-row{part}", some, {"availability_zone": zone})
    case.dress.append(lambda r: case.chance(0.7) and r.update(availability_zone=case.pick(names)))
    if case.chance(0.3):
        case.configure("DEFAULT", default_schedule_zone=names[-1])


def zone_filter(case: Case) -> None:
    if not any("availability_zone" in a["metadata"] for a in case.aggregates):
        zones(case, outside=2)
        case.enable("AvailabilityZoneFilter")
        case.ask(case.ordinary(), 3, 8, availability_zone="nova")


def extra_specs(case: Case) -> None:
    case.enable("AggregateInstanceExtraSpecsFilter")
    case.aggregate("fast", case.some(), {"ssd": "true", "net_gbps": "25", "tier": "gold, silver", "cpu": "icelake-sp"})
    case.aggregate("slow", case.some(), {"ssd": "false", "net_gbps": "10", "tier": "bronze", "cpu": "skylake-sp"})
    case.aggregate("fabric", case.some(0.1, 0.3), {"net_gbps": "100"})
    wants = [
        ("ssd", "true"),
        ("net_gbps", ">= 25"),
        ("net_gbps", "= 20"),
        ("net_gbps", "<= 10"),
        ("net_gbps", "== 25.0"),
        ("net_gbps", "!= 10"),
        ("tier", "silver"),
        ("tier", "<or> bronze <or> platinum"),
        ("tier", "s!= bronze"),
        ("tier", "s== gold"),
        ("cpu", "<in> ice"),
        ("cpu", "<all-in> sky sp"),
        ("cpu", "s< k"),
        ("cpu", "s>= k"),
        ("ssd", "True"),
    ]
    for i, (key, want) in enumerate(case.rng.sample(wants, 6)):
        scope = case.pick(["", "aggregate_instance_extra_specs:", "aggregate_instance_extra_specs:"])
        case.ask(case.modest(f"spec{i}", {scope + key: want, "quota:cpu_shares": "1024"}), 2, 5)


def tenants(case: Case) -> None:
    case.enable("AggregateMultiTenancyIsolation")
    case.aggregate("for-bank", case.some(0.2, 0.4), {"filter_tenant_id": "bank"})
    case.aggregate("for-labs", case.some(0.2, 0.4), {"filter_tenant_id": "lab, uni"})
    case.dress.append(lambda r: r.update(project=case.pick(["bank", "lab", "uni", "shop"])))


def tenants_in_placement(case: Case) -> None:
    case.configure("scheduler", limit_tenants_to_placement_aggregate="true")
    case.aggregate("only-gov", case.some(), {"filter_tenant_id": "gov"})
    case.aggregate("only-tv", case.some(), {"filter_tenant_id": "tv"})
    for project in ("gov", "tv", "gov"):
        case.ask(case.pick(["m1.large", "m1.xlarge"]), 3, 8, project=project)


def image_isolation(case: Case) -> None:
    case.enable("AggregateImagePropertiesIsolation")
    case.aggregate("licensed", case.some(), {"os_distro": "windows", "licence": "datacenter"})
    case.aggregate("linux", case.some(), {"os_distro": "rhel,centos"})
    images = [
        case.image("win2022", {"os_distro": "windows", "licence": "standard"}),
        case.image("rhel9", {"os_distro": "rhel"}),
        case.image("jammy", {"os_distro": "ubuntu"}),
        case.image("cirros", {}),
    ]
    case.dress.append(lambda r: r.update(image=case.pick(images)))


def type_affinity(case: Case) -> None:
    case.enable("AggregateTypeAffinityFilter")
    case.aggregate("small-only", case.some(0.2, 0.35), {"instance_type": "m1.small, m1.medium"})
    case.aggregate("large-only", case.some(0.2, 0.35), {"instance_type": "m1.xlarge"})
    for flavor in ("m1.medium", "m1.xlarge"):
        case.ask(flavor, 3, 8)


def isolated_hosts(case: Case) -> None:
    case.enable("IsolatedHostsFilter")
    image_id = str(uuid.UUID(int=case.rng.getrandbits(128), version=4))
    case.configure(
        "filter_scheduler", isolated_hosts=",".join(h["name"] for h in case.some(0.2, 0.4)), isolated_images=image_id
    )
    if case.chance(0.4):
        case.configure("filter_scheduler", restrict_isolated_hosts_to_isolated_images="false")
    case.image("hardened", {}, id=image_id)
    for _ in range(2):
        case.ask(case.ordinary(), 3, 7, image="hardened")


def isolated_aggregates(case: Case) -> None:
    case.configure("scheduler", enable_isolated_aggregate_filtering="true")
    hosts = case.some(0.2, 0.4)
    give_traits(hosts, "CUSTOM_LICENSED")
    case.aggregate("fenced", hosts, {"trait:CUSTOM_LICENSED": "required"})
    case.ask(case.modest("licensed", {"trait:CUSTOM_LICENSED": "required"}), 4, 9)


def instance_limit(case: Case) -> None:
    limit = case.boots // len(case.hosts) + case.between(1, 3)
    case.configure("filter_scheduler", max_instances_per_host=limit)
    if case.chance(0.35):
        return case.enable("NumInstancesFilter")
    case.enable("AggregateNumInstancesFilter")
    case.aggregate("few", case.some(), {"max_instances_per_host": str(max(1, limit // 2))})
    case.aggregate("many", case.some(), {"max_instances_per_host": str(limit * 2)})


def io_ops_limit(case: Case) -> None:
    for host in case.some(0.6, 0.9):
        host["io_ops"] = case.between(1, 6)
    case.configure(
        "filter_scheduler", max_io_ops_per_host=case.between(3, 5), io_ops_weight_multiplier=case.pick([0.0, -0.1])
    )
    case.ask("m1.small", len(case.hosts), len(case.hosts) + 6, atomic=True)
    if case.chance(0.4):
        return case.enable("IoOpsFilter")
    case.enable("AggregateIoOpsFilter")
    case.aggregate("spinning", case.some(), {"max_io_ops_per_host": "2"})
    case.aggregate("nvme", case.some(), {"max_io_ops_per_host": "12"})
