# Changes to racks.yaml: a larger reserve in one rack, a host out of service and a new project.
captured_at: 2027-02-11
hosts:
  - {name: "a-?", reserved_host_memory_mb: 65536}
  - {name: c-3, enabled: false}
instances:
  - {name: etl, count: 12, host: c-0, flavor: m1.large, project: data}
