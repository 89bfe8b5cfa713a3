release: "2025.1"
hosts:
  - {name: node, count: 6, ram_gb: 136, cores: 48, reserved_host_memory_mb: 8192}
flavors:
  - {name: small, vcpus: 2, ram_mb: 8192}
  - {name: medium, vcpus: 4, ram_mb: 16384}
  - {name: large, vcpus: 8, ram_mb: 32768}
  - {name: huge, vcpus: 16, ram_mb: 98304}
