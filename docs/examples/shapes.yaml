# Guests with shapes of their own, for --flavors.
requests:
  - {name: web, count: 120, flavor: {vcpus: 2, ram_mb: 3072, disk_gb: 30}}
  - {name: app, count: 40, flavor: {vcpus: 6, ram_mb: 12288, disk_gb: 60}}
  - {name: db, count: 8, flavor: {vcpus: 8, ram_mb: 32768, disk_gb: 90}}
  - {name: vol, count: 30, flavor: {vcpus: 3, ram_mb: 5000}, boot_from_volume: true, volume_gb: 100}
  - {name: files, flavor: {vcpus: 4, ram_mb: 8192, disk_gb: 2000}}
