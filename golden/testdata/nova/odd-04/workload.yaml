# A netmask as the hint cidr, among random filters and extra specs.
flavors:
- name: f0
  vcpus: 4
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {host: <or> h1 h2 h3}
- name: f1
  vcpus: 2
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'capabilities:total_usable_disk_gb': == 400}
- name: f2
  vcpus: 2
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {vcpus_used: '0'}
- name: f3
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'capabilities:total_usable_disk_gb': == 400}
- name: f4
  vcpus: 2
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f5
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {free_disk_mb: '>= 300000'}
- name: f6
  vcpus: 2
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:num_instances': '!= 1'}
- name: f7
  vcpus: 4
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f8
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f9
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {failed_builds: '0'}
- name: f10
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f11
  vcpus: 4
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f12
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f13
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f14
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'capabilities:total_usable_disk_gb': == 400}
- name: f15
  vcpus: 2
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'capabilities:stats:num_instances': '>= 1'}
- name: f16
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'resources1:VCPU': '3'}
- name: f17
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f18
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'hw:watchdog_action': reset}
- name: f19
  vcpus: 4
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:disk_mb_used': <= 30000}
- name: f20
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {cpu_allocation_ratio: '4'}
- name: f21
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f22
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f23
  vcpus: 4
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f24
  vcpus: 4
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f25
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f26
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f27
  vcpus: 2
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f28
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f29
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f30
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f31
  vcpus: 1
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
requests:
- name: r0x
  flavor: f0
  count: 2
  atomic: false
  project: a
  image: i0
  availability_zone: z1
  hints:
    different_host: [old]
- name: r1x
  flavor: f1
  count: 3
  atomic: false
  project: a
  boot_from_volume: true
  hints: {build_near_host_ip: 192.0.2.9, cidr: /255.255.255.128}
- {name: r2x, flavor: f2, count: 2, atomic: true, project: c, boot_from_volume: true}
- {name: r3x, flavor: f3, count: 1, atomic: true, project: b, image: i3, boot_from_volume: true}
- {name: r4x, flavor: f4, count: 1, atomic: false, project: b, group: soft-anti-affinity}
- {name: r5x, flavor: f5, count: 2, atomic: false, project: b}
- {name: r6x, flavor: f6, count: 1, atomic: false, project: c, image: i6}
- name: r7x
  flavor: f7
  count: 2
  atomic: false
  project: c
  image: i7
  boot_from_volume: true
  hints:
    different_host: [old]
- name: r8x
  flavor: f8
  count: 3
  atomic: false
  project: a
  hints: {query: '["=", "$hypervisor_version", 7002000]'}
- {name: r9x, flavor: f9, count: 1, atomic: false, project: c, image: i9}
- name: r10x
  flavor: f10
  count: 1
  atomic: false
  project: a
  hints: {query: '["not", 0, 1]'}
- {name: r11x, flavor: f11, count: 1, atomic: false, project: b}
- {name: r12x, flavor: f12, count: 3, atomic: false, project: b}
- {name: r13x, flavor: f13, count: 1, atomic: true, project: b}
- {name: r14x, flavor: f14, count: 3, atomic: false, project: b}
- name: r15x
  flavor: f15
  count: 2
  atomic: false
  project: c
  boot_from_volume: true
  group: affinity
  hints: {query: '["<=", "$disk_mb_used", 40960]'}
- {name: r16x, flavor: f16, count: 2, atomic: true, project: a, image: i16}
- {name: r17x, flavor: f17, count: 3, atomic: true, project: c, boot_from_volume: true, group: soft-affinity}
- {name: r18x, flavor: f18, count: 3, atomic: false, project: c}
- name: r19x
  flavor: f19
  count: 2
  atomic: false
  project: a
  boot_from_volume: true
  group: affinity
  hints: {query: '["<", "$vcpus_used", 4, 100]'}
- name: r20x
  flavor: f20
  count: 3
  atomic: false
  project: b
  boot_from_volume: true
  hints: {query: '["=", "$service.disabled", false]'}
- name: r21x
  flavor: f21
  count: 2
  atomic: true
  project: c
  image: i21
  hints: {query: '["and", ["not", ["=", "$host", "h0"]], [">=", "$vcpus_total", 8]]'}
- {name: r22x, flavor: f22, count: 2, atomic: false, project: c}
- {name: r23x, flavor: f23, count: 3, atomic: false, project: c, group: affinity}
- name: r24x
  flavor: f24
  count: 1
  atomic: false
  project: b
  boot_from_volume: true
  availability_zone: nova
  group: affinity
  hints: {build_near_host_ip: 192.0.2.9, cidr: /8}
- {name: r25x, flavor: f25, count: 3, atomic: true, project: a, image: i25, availability_zone: nova}
- {name: r26x, flavor: f26, count: 2, atomic: true, project: a}
- {name: r27x, flavor: f27, count: 1, atomic: false, project: a}
- name: r28x
  flavor: f28
  count: 1
  atomic: false
  project: b
  hints: {query: '["not", 0, 1]'}
- {name: r29x, flavor: f29, count: 3, atomic: false, project: c, image: i29, group: anti-affinity}
- {name: r30x, flavor: f30, count: 2, atomic: false, project: c, availability_zone: nova}
- {name: r31x, flavor: f31, count: 3, atomic: false, project: c, group: soft-affinity}
