# Five hosts in three racks, as imported on one day.
captured_at: 2027-01-04
ceph: {failure_domain: rack, mons: [a-0, b-0, c]}
hosts:
  - {name: a, count: 2, rack: r1, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4}
  - {name: b, count: 2, rack: r2, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4}
  - {name: c, rack: r3, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 8, price: 14000}
instances:
  - {name: web, count: 50, host: a-0, flavor: m1.small}
  - {name: api, count: 25, host: a-1, flavor: m1.medium}
  - {name: app, count: 12, host: b-0, flavor: m1.large}
  - {name: ci, count: 45, host: b-1, flavor: m1.small}
  - {name: db, count: 6, host: c, flavor: m1.xlarge}
