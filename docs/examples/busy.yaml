# A cloud in use: two zones, a disabled host, and a database group.
hosts:
  - {name: hci-0, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4, rack: r1, labels: {san: "true", physnets: "public,dmz"}}
  - {name: hci-1, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4, rack: r1, labels: {san: "true", physnets: public}}
  - {name: hci-2, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4, rack: r2, labels: {physnets: public}}
  - {name: hci-3, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4, rack: r2, enabled: false}
aggregates:
  - {name: az1, hosts: [hci-0, hci-1], metadata: {availability_zone: az1}}
  - {name: az2, hosts: [hci-2, hci-3], metadata: {availability_zone: az2}}
flavors:
  - {name: db, vcpus: 8, ram_mb: 32768, disk_gb: 100}
server_groups:
  - {name: dbs, policy: anti-affinity}
instances:
  - {name: db-a, host: hci-0, flavor: db, group: dbs}
  - {name: db-b, host: hci-2, flavor: db, group: dbs}
  - {name: web, count: 20, host: hci-0, flavor: m1.medium}
  - {name: app, count: 19, host: hci-1, flavor: m1.large}
  - {name: ci, count: 30, host: hci-2, flavor: m1.small}
