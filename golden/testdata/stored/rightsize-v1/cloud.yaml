release: 2025.1
hosts:
  - {name: node, count: 2, ram_gb: 40, cores: 16, reserved_host_memory_mb: 8192}
instances:
  - {name: web, host: node-0, flavor: m1.xlarge, project: shop}
  - {name: standby, host: node-0, flavor: m1.large, project: shop}
  - {name: old-demo, host: node-0, flavor: m1.large, project: sales}
  - {name: forgotten, host: node-1, flavor: m1.xlarge, project: ci}
  - {name: nightly, host: node-1, flavor: m1.large, project: ci}
  - {name: newcomer, host: node-1, flavor: m1.large, project: ci}
