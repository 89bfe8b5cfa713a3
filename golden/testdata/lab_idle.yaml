# Two hosts that their guests nearly fill: each has 2 GiB left.
hosts:
  - {name: node, count: 2, ram_gb: 14, cores: 16, disk_gb: 2000, reserved_host_memory_mb: 0, ram_allocation_ratio: 1.0}
images:
  - {name: debian12}
instances:
  - {name: forgotten, host: node-0, flavor: m1.large, project: ci, image: debian12}
  - {name: shop-standby, host: node-0, flavor: m1.medium, project: shop, image: debian12}
  - {name: "Ana's (old) test", host: node-1, flavor: m1.medium, project: ci, image: debian12}
  - {name: tagged, host: node-1, flavor: m1.small, project: ci, image: debian12}
  - {name: locked, host: node-1, flavor: m1.small, project: ci, image: debian12}
  - {name: web, host: node-1, flavor: m1.medium, project: ci, image: debian12}
