# The hosts of the small Ceph lab, and one that its owner has disabled.
hosts:
  - &host {name: hci-0, ram_gb: 16, cores: 16, disk_gb: 500, reserved_host_memory_mb: 0}
  - {<<: *host, name: hci-1}
  - {<<: *host, name: hci-2}
  - {<<: *host, name: repair, enabled: false}
instances:
  - {name: "Ána's \"web\", 1", host: hci-0, flavor: m1.small}
  - {name: archive, host: hci-1, flavor: m1.tiny, lab: {state: stopped}}
  - {name: db, host: hci-1, flavor: m1.small}
