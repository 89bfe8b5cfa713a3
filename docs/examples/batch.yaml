# Guests for two-kinds.yaml that Nova's own order spreads over every host.
flavors:
  - {name: db, vcpus: 16, ram_mb: 131072, disk_gb: 100}
server_groups:
  - {name: dbs, policy: anti-affinity}
requests:
  - {name: web, flavor: m1.large, count: 40}
  - {name: app, flavor: m1.xlarge, count: 20}
  - {name: db, flavor: db, count: 3, group: dbs, priority: 1}
