# A host's service in an extra spec, among random filters and extra specs.
flavors:
- name: f0
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f1
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f2
  vcpus: 1
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f3
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f4
  vcpus: 1
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f5
  vcpus: 1
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f6
  vcpus: 4
  ram_mb: 2048
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:cpu_info:features': <in> avx}
- name: f7
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'aggregate_instance_extra_specs:gbps': == 10}
- name: f8
  vcpus: 2
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'trait:CUSTOM_B': required}
- name: f9
  vcpus: 2
  ram_mb: 4096
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {}
- name: f10
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f11
  vcpus: 4
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:supported_instances': <in> kvm}
- name: f12
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:service:host': h1}
- name: f13
  vcpus: 4
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f14
  vcpus: 2
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'aggregate_instance_extra_specs:ssd': 'true'}
- name: f15
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {'capabilities:nodename': <in>}
- name: f16
  vcpus: 2
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f17
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f18
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:cpu_info:nope': x}
- name: f19
  vcpus: 1
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {vcpus_used: '0'}
- name: f20
  vcpus: 2
  ram_mb: 1024
  disk_gb: 10
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f21
  vcpus: 2
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'capabilities:cpu_info:topology:cores': '>= 8'}
- name: f22
  vcpus: 4
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 1500
  extra_specs: {}
- name: f23
  vcpus: 4
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {'capabilities:hypervisor_type': s== qemu}
- name: f24
  vcpus: 1
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'trait:CUSTOM_B': required}
- name: f25
  vcpus: 2
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f26
  vcpus: 1
  ram_mb: 4096
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'capabilities:stats:num_instances': '>= 1'}
- name: f27
  vcpus: 2
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {}
- name: f28
  vcpus: 1
  ram_mb: 1024
  disk_gb: 20
  ephemeral_gb: 5
  swap_mb: 0
  extra_specs: {'capabilities:io_workload': '0'}
- name: f29
  vcpus: 2
  ram_mb: 1024
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {'capabilities:service:host': h1}
- name: f30
  vcpus: 2
  ram_mb: 2048
  disk_gb: 20
  ephemeral_gb: 0
  swap_mb: 0
  extra_specs: {}
- name: f31
  vcpus: 4
  ram_mb: 2048
  disk_gb: 0
  ephemeral_gb: 0
  swap_mb: 1500
  extra_specs: {num_io_ops: '0'}
requests:
- {name: r0x, flavor: f0, count: 2, atomic: false, project: b, boot_from_volume: true}
- {name: r1x, flavor: f1, count: 3, atomic: false, project: b}
- {name: r2x, flavor: f2, count: 2, atomic: false, project: a, image: i2, availability_zone: z1}
- name: r3x
  flavor: f3
  count: 2
  atomic: true
  project: a
  image: i3
  boot_from_volume: true
  hints:
    same_host: [old]
- {name: r4x, flavor: f4, count: 3, atomic: false, project: a, availability_zone: z1, group: affinity}
- {name: r5x, flavor: f5, count: 1, atomic: false, project: c, image: i5}
- name: r6x
  flavor: f6
  count: 1
  atomic: false
  project: b
  hints: {query: '["not", "$num_io_ops"]'}
- {name: r7x, flavor: f7, count: 2, atomic: true, project: a, image: i7, availability_zone: nova, group: soft-affinity}
- {name: r8x, flavor: f8, count: 2, atomic: true, project: c, availability_zone: z1, group: anti-affinity}
- {name: r9x, flavor: f9, count: 1, atomic: true, project: b}
- {name: r10x, flavor: f10, count: 2, atomic: false, project: b, image: i10}
- {name: r11x, flavor: f11, count: 1, atomic: false, project: c, image: i11}
- {name: r12x, flavor: f12, count: 3, atomic: false, project: a, image: i12}
- {name: r13x, flavor: f13, count: 2, atomic: false, project: c, group: soft-affinity}
- name: r14x
  flavor: f14
  count: 1
  atomic: false
  project: c
  hints: {query: '[">=", "$host", "h2"]'}
- {name: r15x, flavor: f15, count: 1, atomic: false, project: c, boot_from_volume: true, group: affinity}
- {name: r16x, flavor: f16, count: 1, atomic: false, project: a}
- name: r17x
  flavor: f17
  count: 3
  atomic: false
  project: a
  hints: {query: '["not", "$num_io_ops"]'}
- name: r18x
  flavor: f18
  count: 2
  atomic: true
  project: c
  hints: {query: '["and"]'}
- {name: r19x, flavor: f19, count: 3, atomic: false, project: a}
- {name: r20x, flavor: f20, count: 1, atomic: false, project: c}
- {name: r21x, flavor: f21, count: 3, atomic: false, project: b, image: i21, group: affinity}
- name: r22x
  flavor: f22
  count: 3
  atomic: false
  project: c
  hints: {query: '["=", 1, true]'}
- {name: r23x, flavor: f23, count: 1, atomic: false, project: c, image: i23}
- {name: r24x, flavor: f24, count: 2, atomic: true, project: b, availability_zone: z1}
- name: r25x
  flavor: f25
  count: 2
  atomic: false
  project: b
  hints: {query: '["not", "$num_io_ops"]'}
- name: r26x
  flavor: f26
  count: 2
  atomic: true
  project: c
  hints: {query: '["not", 0, 1]'}
- {name: r27x, flavor: f27, count: 2, atomic: false, project: c, image: i27}
- {name: r28x, flavor: f28, count: 2, atomic: false, project: a, image: i28, group: anti-affinity}
- {name: r29x, flavor: f29, count: 2, atomic: true, project: c, image: i29}
- {name: r30x, flavor: f30, count: 1, atomic: true, project: a, group: soft-affinity}
- name: r31x
  flavor: f31
  count: 1
  atomic: false
  project: a
  image: i31
  hints: {query: '["<", "$vcpus_used", 4, 100]'}
