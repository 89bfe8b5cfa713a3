"""The ordinary guests around a case's features."""

from .case import Case

SHAPES = [
    (1, 1),
    (2, 2),
    (2, 8),
    (4, 4),
    (4, 16),
    (6, 12),
    (8, 8),
    (8, 24),
    (8, 32),
    (12, 24),
    (12, 48),
    (16, 32),
    (16, 64),
    (24, 48),
    (24, 96),
    (32, 128),
]


def fill(case: Case) -> None:
    """Running guests, then ordinary requests sized to press on what is left."""
    if case.chance(0.75):
        for host in case.some(0.4, 0.9, case.unpinned_hosts()):
            flavor = case.pick(["m1.medium", "m1.large", "m1.large", "m1.xlarge"])
            fit = min(r / d for r, d in zip(case.room(host), case.demand({"flavor": flavor, "count": 1})))
            count = min(case.between(1, 5), int(fit * 0.4)) if host.get("up", True) else 2
            if count:
                case.run(host, flavor, count, **case.perhaps(0.15, boot_from_volume=True))

    def asked() -> int:
        return sum(r["count"] for _, r in case.requests)

    while asked() > 125:
        max((r for _, r in case.requests), key=lambda r: r["count"])["count"] -= 1
    left = max(case.boots - asked(), 15)
    room = [sum(column) for column in zip(*map(case.room, case.hosts))]
    taken = [sum(column) for column in zip([0, 0, 0], *(case.demand(r) for _, r in case.requests))]
    spare = [max(r - t, r * 0.15) * case.pressure for r, t in zip(room, taken)]

    def misfit(shape: tuple[int, int]) -> float:
        load = left * max(shape[0] / spare[0], shape[1] * 1024 / spare[1])
        return max(load, 1 / load)

    shapes = case.rng.sample(sorted(SHAPES, key=misfit)[:5], 4)
    disk_per_gb = min(5, spare[2] / left / (sum(r for _, r in shapes) / 4) * case.disk_slack)
    menu = [
        case.flavor(f"g{v}.{r}", v, r, disk_gb=max(5, round(r * disk_per_gb * case.rng.uniform(0.7, 1.3) / 5) * 5))
        for v, r in shapes
    ] + [case.pick(["m1.small", "m1.medium"])]
    while left > 0:
        request = case.ask(case.pick(menu), 1, min(left, 9))
        for dress in case.dress:
            dress(request)
        left -= request["count"]
    # More vCPUs than any host has: within the overcommit, but over max_unit.
    case.ask(case.flavor("wide", max(h["cores"] for h in case.hosts) + 2, 8), 1, 1, "wide")
    case.ask(case.pick(["m1.tiny", "m1.small", "m1.medium"]), 3, 8, "late", when=2)
