"""Which features a case of each family has."""

from collections.abc import Callable

from . import aggregates, capacity, groups, libvirt, nested, numa, pci, retries, traits, weighers
from .case import Case

Feature = Callable[[Case], None]

# Features that change the hardware come first, as later ones add running guests.
FAMILIES: dict[str, list[Feature]] = {
    "capacity": [
        capacity.ratios,
        capacity.conf_ratios,
        capacity.reserved,
        capacity.tight_disk,
        capacity.boot_from_volume,
        capacity.swap,
        capacity.hci,
        capacity.out_of_service,
        capacity.overfull,
    ],
    "weighers": [
        weighers.multipliers,
        weighers.packing,
        weighers.io_ops_weight,
        weighers.metrics_filter,
        weighers.metrics_optional,
        weighers.build_failures,
        weighers.pci_weight,
        weighers.aggregate_multipliers,
        weighers.weight_classes,
    ],
    "aggregates": [
        aggregates.zone_filter,
        aggregates.zones,
        aggregates.extra_specs,
        aggregates.tenants,
        aggregates.tenants_in_placement,
        aggregates.image_isolation,
        aggregates.type_affinity,
        aggregates.isolated_hosts,
        aggregates.isolated_aggregates,
        aggregates.instance_limit,
        aggregates.io_ops_limit,
    ],
    "groups": [
        groups.affinity,
        groups.anti_affinity,
        groups.max_server_per_host,
        groups.soft_affinity,
        groups.soft_anti_affinity,
        groups.host_hints,
        groups.json_query,
        groups.cidr,
        groups.multi_create,
    ],
    "traits": [
        traits.required_traits,
        traits.forbidden_traits,
        traits.custom_resources,
        traits.resource_overrides,
        traits.capabilities,
        traits.image_properties,
    ],
    "numa": [
        numa.dedicated_cpus,
        numa.hugepages,
        numa.multi_node,
        numa.one_node,
        numa.thread_policy,
        numa.emulator_threads,
        numa.mixed_policy,
    ],
    "pci": [
        pci.affinity_required,
        pci.affinity_preferred,
        pci.affinity_legacy,
        pci.gpus,
        pci.several_aliases,
        pci.sriov,
    ],
    "nested": [
        nested.one_provider,
        nested.provider_traits,
        nested.numbered_groups,
        nested.group_policy,
        nested.gpu_multi_create,
    ],
    "libvirt": [libvirt.pin_set, libvirt.reserved_pages, libvirt.mostly_pages, libvirt.driver_traits],
    "retries": [retries.no_pci_filter, retries.no_numa_filter, retries.pages, retries.apart, retries.attempts],
}
CLASHES = [
    {weighers.metrics_filter, weighers.metrics_optional},
    {aggregates.zone_filter, aggregates.zones},
    {capacity.swap, capacity.tight_disk},
    {capacity.swap, capacity.boot_from_volume},
    {capacity.swap, capacity.reserved},
    {capacity.hci, capacity.ratios},
    {capacity.hci, capacity.reserved},
    {aggregates.tenants, aggregates.tenants_in_placement},
]


def choose(case: Case, seed: int, family: str) -> list[Feature]:
    if family == "mixed":
        names = case.rng.sample(["numa", "pci"], case.between(0, 2))
        chosen = [case.pick(FAMILIES[n]) for n in sorted(names)]
        if chosen and chosen[-1] in (pci.gpus, pci.several_aliases, pci.sriov) or not chosen:
            chosen.append(capacity.hci if len(names) < 2 else capacity.out_of_service)
        chosen.append(
            case.pick([capacity.conf_ratios, capacity.tight_disk, capacity.boot_from_volume, capacity.overfull])
        )
        return (
            chosen
            + [case.pick(FAMILIES[n]) for n in ("weighers", "aggregates", "groups")]
            + [case.pick([f for f in FAMILIES["traits"] if f is not traits.custom_resources or not names])]
        )
    features = FAMILIES[family]
    chosen = features[seed % 7 :: 7]
    for extra in case.rng.sample(features, len(features)):
        if (
            len(chosen) < 3
            and extra not in chosen + [weighers.weight_classes]
            and not any({extra, f} in CLASHES for f in chosen)
        ):
            chosen.append(extra)
    return sorted(chosen, key=features.index)
