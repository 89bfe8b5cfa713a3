# A query on host_ip, among random filters and extra specs.
flavors:
- name: f0
  vcpus: 4
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {cpu_allocation_ratio: '4'}
- name: f1
  vcpus: 1
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f2
  vcpus: 4
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f3
  vcpus: 2
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f4
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f5
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:disk_mb_used': <= 30000}
- name: f6
  vcpus: 2
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {tier: <in> silver}
- name: f7
  vcpus: 2
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f8
  vcpus: 4
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:cpu_info': <in> Intel}
- name: f9
  vcpus: 4
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:stats:num_instances': '>= 1'}
- name: f10
  vcpus: 2
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:cpu_info:nope': x}
- name: f11
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {cpu_allocation_ratio: <= 2}
- name: f12
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'aggregate_instance_extra_specs:ssd': s!= true}
- name: f13
  vcpus: 1
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'aggregate_instance_extra_specs:ssd': <in> rue}
- name: f14
  vcpus: 4
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'aggregate_instance_extra_specs:gbps': == 10}
- name: f15
  vcpus: 1
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f16
  vcpus: 2
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f17
  vcpus: 2
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:cpu_info:nope': x}
- name: f18
  vcpus: 1
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f19
  vcpus: 4
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'capabilities:nodename': <in>}
- name: f20
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'resources:DISK_GB': '0'}
- name: f21
  vcpus: 2
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f22
  vcpus: 2
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f23
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f24
  vcpus: 4
  ram_mb: 4096
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f25
  vcpus: 4
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f26
  vcpus: 4
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {free_disk_mb: '>= 300000'}
- name: f27
  vcpus: 2
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'hw:watchdog_action': reset}
- name: f28
  vcpus: 1
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f29
  vcpus: 1
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f30
  vcpus: 1
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f31
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {free_disk_mb: '>= 300000'}
requests:
- name: r0x
  flavor: f0
  count: 1
  atomic: false
  project: c
  hints: {query: '["not", [">", "$num_instances", 2]]'}
- name: r1x
  flavor: f1
  count: 2
  atomic: true
  project: default
  boot_from_volume: true
  availability_zone: nova
  group: anti-affinity
  hints: {query: '["=", 1, true]'}
- name: r2x
  flavor: f2
  count: 3
  atomic: true
  project: b
  availability_zone: nova
  hints: {query: '["=", "$host_ip", "198.51.100.7"]'}
- {name: r3x, flavor: f3, count: 2, atomic: true, project: a}
- {name: r4x, flavor: f4, count: 2, atomic: true, project: c}
- {name: r5x, flavor: f5, count: 1, atomic: true, project: default, group: affinity}
- {name: r6x, flavor: f6, count: 3, atomic: false, project: default, group: soft-anti-affinity}
- {name: r7x, flavor: f7, count: 2, atomic: true, project: b}
- {name: r8x, flavor: f8, count: 1, atomic: false, project: c}
- {name: r9x, flavor: f9, count: 1, atomic: true, project: default, boot_from_volume: true, group: soft-anti-affinity}
- {name: r10x, flavor: f10, count: 2, atomic: false, project: a, image: i10}
- {name: r11x, flavor: f11, count: 2, atomic: false, project: a}
- {name: r12x, flavor: f12, count: 3, atomic: false, project: c, image: i12}
- {name: r13x, flavor: f13, count: 3, atomic: false, project: c, image: i13}
- name: r14x
  flavor: f14
  count: 3
  atomic: true
  project: c
  boot_from_volume: true
  hints: {query: '["=", 1, true]'}
- {name: r15x, flavor: f15, count: 2, atomic: false, project: a}
- {name: r16x, flavor: f16, count: 2, atomic: true, project: default, image: i16, group: affinity}
- {name: r17x, flavor: f17, count: 2, atomic: false, project: c, image: i17}
- {name: r18x, flavor: f18, count: 1, atomic: true, project: c}
- {name: r19x, flavor: f19, count: 2, atomic: true, project: a}
- {name: r20x, flavor: f20, count: 2, atomic: false, project: a, availability_zone: nova}
- {name: r21x, flavor: f21, count: 2, atomic: true, project: a, image: i21}
- name: r22x
  flavor: f22
  count: 2
  atomic: true
  project: c
  boot_from_volume: true
  hints:
    different_host: [old]
- {name: r23x, flavor: f23, count: 3, atomic: false, project: b, image: i23}
- name: r24x
  flavor: f24
  count: 1
  atomic: true
  project: a
  image: i24
  hints: {query: '[">", "$free_disk_mb", 200000]'}
- {name: r25x, flavor: f25, count: 2, atomic: false, project: a, image: i25}
- {name: r26x, flavor: f26, count: 2, atomic: false, project: a}
- {name: r27x, flavor: f27, count: 3, atomic: false, project: b, image: i27, availability_zone: z1}
- {name: r28x, flavor: f28, count: 2, atomic: false, project: default, availability_zone: z1, group: affinity}
- name: r29x
  flavor: f29
  count: 2
  atomic: true
  project: a
  boot_from_volume: true
  hints:
    same_host: [old]
- name: r30x
  flavor: f30
  count: 3
  atomic: false
  project: c
  boot_from_volume: true
  hints:
    different_host: [old]
- {name: r31x, flavor: f31, count: 2, atomic: true, project: a, availability_zone: nova}
