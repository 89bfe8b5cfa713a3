# Two kinds of hyper-converged host, and one without OSDs.
hosts:
  - {name: hci, count: 3, ram_gb: 256, cores: 56, osds: 10}
  - {name: big, count: 2, ram_gb: 512, cores: 96, osds: 12}
  - {name: gpu-0, ram_gb: 384, cores: 64, storage: local}
