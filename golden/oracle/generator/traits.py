"""Features about traits, resource classes and host capabilities."""

from .case import Case, give_disks, give_traits, put


def required_traits(case: Case) -> None:
    give_traits(case.pick(case.kinds), "HW_CPU_X86_AVX512F")
    give_traits(case.some(), "CUSTOM_GOLD")
    give_traits(case.some(), "STORAGE_DISK_SSD")
    case.ask(case.modest("avx", {"trait:HW_CPU_X86_AVX512F": "required"}), 3, 9)
    case.ask(case.modest("gold.ssd", {"trait:CUSTOM_GOLD": "required", "trait:STORAGE_DISK_SSD": "required"}))
    case.ask(case.ordinary(), image=case.image("tuned", {"trait:STORAGE_DISK_SSD": "required"}))
    case.ask(case.modest("rare", {"trait:HW_CPU_X86_SGX": "required"}), 1, 2)


def forbidden_traits(case: Case) -> None:
    give_traits(case.some(0.4, 0.7), "CUSTOM_NOISY")
    give_traits(case.some(0.4, 0.7), "HW_CPU_X86_AESNI")
    case.ask(case.modest("quiet", {"trait:CUSTOM_NOISY": "forbidden"}), 4, 10)
    case.ask(case.modest("quiet.aes", {"trait:CUSTOM_NOISY": "forbidden", "trait:HW_CPU_X86_AESNI": "required"}))


def custom_resources(case: Case) -> None:
    for name, totals in (("VGPU", [2, 4, 8]), ("CUSTOM_FPGA", [1, 2])):
        for host in case.some(0.2, 0.5):
            host.setdefault("resources", {})[name] = case.pick(totals)
    case.run(
        next(h for h in case.hosts if "VGPU" in h.get("resources", {})), case.modest("vgpu1", {"resources:VGPU": "1"})
    )
    case.ask("vgpu1", 4, 10)
    case.ask(case.modest("vgpu3", {"resources:VGPU": "3"}), 2, 5)
    case.ask(case.modest("fpga", {case.pick(["resources", "resources1"]) + ":CUSTOM_FPGA": "1"}), 3, 8)


def resource_overrides(case: Case) -> None:
    give_disks(case)
    smallest = min(h["ram_gb"] for h in case.hosts)
    case.ask(case.flavor("thin.ram", 2, smallest // 2, {"resources:MEMORY_MB": "2048"}), 4, 8)
    case.ask(case.flavor("fat.ram", 2, 4, {"resources:MEMORY_MB": str(smallest * 512)}), 3, 8)
    case.ask(case.flavor("no.disk", 2, 4, {"resources:DISK_GB": "0"}, disk_gb=case.pick([1000, 4000])), 2, 4)
    case.ask(case.flavor("fat.cpu", 2, 4, {"resources:VCPU": str(max(h["cores"] for h in case.hosts))}), 3, 8)


def hypervisors(case: Case) -> list[int]:
    # Later releases prefer newer hypervisors; this keeps the case true for them too.
    case.configure("filter_scheduler", hypervisor_version_weight_multiplier=0.0)
    if "hypervisor" not in case.hosts[0]:
        for kind, version in zip(case.kinds, case.rng.sample([6002000, 7002000, 8002002], 3)):
            put(kind, hypervisor={"type": "QEMU", "version": version})
    return sorted({h["hypervisor"]["version"] for h in case.hosts})


def capabilities(case: Case) -> None:
    versions = hypervisors(case)
    cpus = [
        {"vendor": "Intel", "model": "Broadwell", "features": ["aes", "avx2"]},
        {"vendor": "AMD", "model": "EPYC-Rome", "features": ["aes", "avx2", "sha-ni"]},
        {"vendor": "Intel", "model": "Icelake-Server", "features": ["aes", "avx2", "avx512f", "sha-ni"]},
    ]
    for kind, cpu in zip(case.kinds, case.rng.sample(cpus, 3)):
        put(kind, cpu_info=cpu)
    wants = [
        ("capabilities:cpu_info:vendor", case.hosts[0]["cpu_info"]["vendor"]),
        ("capabilities:cpu_info:features", "<in> avx512"),
        ("capabilities:cpu_info:features", "<all-in> aes sha-ni"),
        ("capabilities:cpu_info:model", "<or> Broadwell <or> EPYC-Rome"),
        ("capabilities:hypervisor_version", f">= {versions[-1]}"),
        ("hypervisor_version", f"<= {versions[0]}"),
        ("capabilities:vcpus_total", f"== {case.hosts[-1]['cores']}"),
        ("capabilities:num_instances", "<= 2"),
        ("capabilities:free_ram_mb", ">= 100000"),
        ("capabilities:hypervisor_type", "s== qemu"),
    ]
    for i, (key, want) in enumerate(case.rng.sample(wants, 6)):
        case.ask(case.modest(f"cap{i}", {key: want}), 2, 5)


def image_properties(case: Case) -> None:
    versions = hypervisors(case)
    put(case.kinds[-1], supported_instances=[["aarch64", "kvm", "hvm"], ["aarch64", "qemu", "hvm"]])
    case.kinds[0][0]["supported_instances"] = [["x86_64", "qemu", "hvm"], ["i686", "qemu", "hvm"]]
    if case.chance(0.5):
        case.configure("filter_scheduler", image_properties_default_architecture="x86_64")
    newest = f">={versions[-1] // 10**6}.0"
    wants = [
        {"hw_architecture": "aarch64"},
        {"architecture": "x86_64", "hypervisor_type": "kvm"},
        {"hw_architecture": "i686"},
        {"hw_architecture": "ppc64le"},
        {"img_hv_type": "kvm", "hw_vm_mode": "hvm"},
        {"img_hv_type": "qemu", "img_hv_requested_version": newest},
        {"img_hv_requested_version": newest},
    ]
    for i, properties in enumerate(case.rng.sample(wants, 5)):
        case.ask(case.ordinary(), 2, 5, image=case.image(f"image{i}", properties))
