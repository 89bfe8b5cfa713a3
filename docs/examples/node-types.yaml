# Converged, compute-only and storage-only nodes, for `size --combine`.
hosts:
  - {name: hci, count: 0, ram_gb: 512, cores: 64, osds: 8, osd_size_tb: 4, price: 19000, watts: 550}
  - {name: compute, count: 0, ram_gb: 768, cores: 96, storage: ceph, price: 16000, watts: 600}
  - {name: store, count: 0, ram_gb: 128, cores: 0, enabled: false, osds: 12, osd_size_tb: 8, price: 17000, watts: 400}
