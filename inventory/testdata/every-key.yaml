version: 1
captured_at: 2025-03-31T12:00:00Z
guest: {ram_gb: 4, cpu_util: 0.2}
ceph: {osd_ram_gb: 5, osd_cores: 1.5, ec: {k: 2, m: 2}, min_size: 2, failure_domain: rack, used_gb: 900.5, mons: [hci-0, ctl-1]}
hosts:
  - &hci {name: hci, count: 3, ram_gb: 256, cores: 56, osds: 10, osd_type: nvme, osd_size_tb: 3.84, rack: r1, price: 9000, watts: 450}
  - {<<: *hci, name: next, count: 0, osd_ram_gb: 8, osd_cores: 2}
  - name: gpu
    nodename: gpu.example.org
    cell: cell1
    memory_mb: 262000
    cores: 56
    storage: local
    disk_gb: 2000
    reserved_host_memory_mb: 0
    reserved_host_cpus: 2
    reserved_host_disk_mb: 100
    cpu_allocation_ratio: 8.214286
    ram_allocation_ratio: 1.5
    disk_allocation_ratio: 0.9
    enabled: false
    up: false
    ip: 2001:db8::1
    labels: {tier: gold, note: "a: “b”"}
    traits: [CUSTOM_GOLD]
    resources: {VGPU: 8}
    providers: [{name: card, resources: {CUSTOM_FPGA: 2}, traits: [CUSTOM_X]}]
    other_usage: {VCPU: -2}
    hypervisor: {type: Xen, version: 4}
    supported_instances: [[aarch64, kvm, hvm]]
    cpu_info: {vendor: Intel, model: "1", topology: {cores: 4, smt: true, none: null}, features: [aes]}
    metrics: {cpu.percent: 12}
    io_ops: 1
    failed_builds: 2
    numa: [{shared_cpus: 12, dedicated_cpus: 16, threads_per_core: 2, memory_mb: 131072, hugepages: {1GB: 64}}]
    pci: [{vendor_id: 0710, product_id: 1e30, count: 2, numa_node: 0, device_type: type-PF}]
  - {name: pinned, ram_gb: 128, cores: 0, osds: 2, osd_size_gb: 1000, resources: {PCPU: 40}}
aggregates:
  - {name: az1, hosts: [hci, next], metadata: {availability_zone: az1, ssd: true}}
shared_pools:
  - {name: nfs, hosts: [gpu], resources: {DISK_GB: 100}, traits: [CUSTOM_NFS], other_usage: {DISK_GB: 5}}
flavors:
  - {name: db, vcpus: 8, ram_mb: 32768, disk_gb: 100, ephemeral_gb: 1, swap_mb: 2, extra_specs: {"hw:cpu_sockets": 2}}
  - {name: m1.tiny, vcpus: 1, ram_mb: 256}
images:
  - {name: rhel9, id: i1, disk_format: qcow2, properties: {os_distro: rhel}}
  - {name: rhel9, id: i2}
server_groups:
  - {name: dbs, id: g1, policy: anti-affinity, max_server_per_host: 2, disruption_budget: 0}
  - {name: dbs, id: g2, policy: affinity}
rules:
  filters: [{name: gold, expr: 'host.labels.tier == "gold"'}]
  weighers: [{name: flat, expr: "1", multiplier: -2}]
instances:
  - {name: "no", id: s1, host: hci-0, flavor: db, project: shop, image: i2, group: g2, availability_zone: az1,
     boot_from_volume: true, volume_gb: 10, priority: -1, status: shutoff, tags: [a], cpu_util: 0, movable: false}
  - {name: web, count: 2, host: hci-1, flavor: {name: db, vcpus: 3, ram_mb: 6144}}
  - name: shelved
    flavor: m1.tiny
    status: shelved_offloaded
    hints: {same_host: [s1], different_host: gone, soft_same_host: "", soft_different_host: [web-1],
            query: [">=", $free_ram_mb, 1024], build_near_host_ip: 192.0.2.1, cidr: /24, reservation: r}
