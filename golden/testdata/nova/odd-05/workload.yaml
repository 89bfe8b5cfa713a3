# A host's stats in an extra spec, among random filters and extra specs.
flavors:
- name: f0
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f1
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f2
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:disk_mb_used': <= 30000}
- name: f3
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {host: <or> h1 h2 h3}
- name: f4
  vcpus: 2
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f5
  vcpus: 2
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f6
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'trait:CUSTOM_B': required}
- name: f7
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:stats:num_instances': '>= 1'}
- name: f8
  vcpus: 4
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'resources1:VCPU': '3'}
- name: f9
  vcpus: 4
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'trait:CUSTOM_A': forbidden}
- name: f10
  vcpus: 1
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'aggregate_instance_extra_specs:gbps': '>= 20'}
- name: f11
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:stats:num_instances': '>= 1'}
- name: f12
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f13
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:service:host': h1}
- name: f14
  vcpus: 4
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:cpu_info:features': <all-in> aes vmx}
- name: f15
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f16
  vcpus: 1
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f17
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f18
  vcpus: 1
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f19
  vcpus: 1
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'trait:CUSTOM_A': required}
- name: f20
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f21
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'capabilities:disk_mb_used': <= 30000}
- name: f22
  vcpus: 2
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f23
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'resources1:VCPU': '3'}
- name: f24
  vcpus: 4
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {cpu_allocation_ratio: <= 2}
- name: f25
  vcpus: 1
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'hw:watchdog_action': reset}
- name: f26
  vcpus: 2
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {vcpus_used: <= 4}
- name: f27
  vcpus: 4
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {failed_builds: '0'}
- name: f28
  vcpus: 2
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:disk_mb_used': <= 30000}
- name: f29
  vcpus: 2
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {cpu_allocation_ratio: '4'}
- name: f30
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:total_usable_disk_gb': == 400}
- name: f31
  vcpus: 1
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'capabilities:io_workload': '0'}
requests:
- name: r0x
  flavor: f0
  count: 2
  atomic: false
  project: a
  hints: {query: '["<=", "$disk_mb_used", 40960]'}
- name: r1x
  flavor: f1
  count: 3
  atomic: true
  project: c
  image: i1
  boot_from_volume: true
  hints:
    different_host: [old]
- {name: r2x, flavor: f2, count: 1, atomic: true, project: b, boot_from_volume: true}
- {name: r3x, flavor: f3, count: 3, atomic: false, project: a, image: i3}
- name: r4x
  flavor: f4
  count: 1
  atomic: true
  project: c
  boot_from_volume: true
  hints: {query: '["=", "$cpu_allocation_ratio", 4]'}
- name: r5x
  flavor: f5
  count: 1
  atomic: true
  project: a
  image: i5
  boot_from_volume: true
  hints: {build_near_host_ip: 192.0.2.9, cidr: /8}
- {name: r6x, flavor: f6, count: 1, atomic: false, project: b, image: i6}
- {name: r7x, flavor: f7, count: 2, atomic: false, project: c}
- name: r8x
  flavor: f8
  count: 3
  atomic: false
  project: c
  availability_zone: nova
  hints: {query: '["<=", "$disk_mb_used", 40960]'}
- {name: r9x, flavor: f9, count: 1, atomic: false, project: c}
- {name: r10x, flavor: f10, count: 3, atomic: false, project: c, image: i10}
- {name: r11x, flavor: f11, count: 3, atomic: true, project: c}
- name: r12x
  flavor: f12
  count: 1
  atomic: false
  project: a
  image: i12
  hints: {query: '["or", "$failed_builds"]'}
- {name: r13x, flavor: f13, count: 2, atomic: true, project: c}
- {name: r14x, flavor: f14, count: 2, atomic: false, project: c}
- {name: r15x, flavor: f15, count: 3, atomic: false, project: a, image: i15}
- {name: r16x, flavor: f16, count: 1, atomic: false, project: c, image: i16, group: soft-affinity}
- {name: r17x, flavor: f17, count: 3, atomic: false, project: b, boot_from_volume: true}
- {name: r18x, flavor: f18, count: 1, atomic: true, project: c}
- {name: r19x, flavor: f19, count: 2, atomic: false, project: b}
- {name: r20x, flavor: f20, count: 1, atomic: false, project: c, image: i20, availability_zone: z1}
- {name: r21x, flavor: f21, count: 2, atomic: true, project: a}
- {name: r22x, flavor: f22, count: 3, atomic: true, project: a, group: soft-affinity}
- {name: r23x, flavor: f23, count: 2, atomic: false, project: b, image: i23}
- name: r24x
  flavor: f24
  count: 2
  atomic: false
  project: a
  hints:
    different_host: [old]
- name: r25x
  flavor: f25
  count: 2
  atomic: false
  project: a
  image: i25
  availability_zone: nova
  hints: {query: '["=", "$hypervisor_version", 7002000]'}
- name: r26x
  flavor: f26
  count: 3
  atomic: true
  project: a
  image: i26
  hints: {query: '["or"]'}
- name: r27x
  flavor: f27
  count: 2
  atomic: true
  project: a
  image: i27
  group: soft-anti-affinity
  hints: {query: '["or", "$failed_builds"]'}
- {name: r28x, flavor: f28, count: 2, atomic: true, project: b, boot_from_volume: true, group: soft-anti-affinity}
- {name: r29x, flavor: f29, count: 2, atomic: false, project: c}
- {name: r30x, flavor: f30, count: 2, atomic: true, project: b, boot_from_volume: true}
- {name: r31x, flavor: f31, count: 2, atomic: true, project: a}
