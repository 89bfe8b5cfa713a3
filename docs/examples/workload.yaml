requests:
  - {name: shop, flavor: m1.medium, count: 12, project: shop}
  - {name: batch, flavor: m1.large, count: 4, atomic: true, availability_zone: az2}
  - {name: db-c, flavor: db, group: dbs}
