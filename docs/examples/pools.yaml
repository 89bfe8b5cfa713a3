ceph:
  pools:
    - {name: vms, use: [ephemeral], device_class: nvme, stored_gb: 900}
    - {name: volumes, use: [volumes], device_class: hdd}
    - {name: images, use: [images], device_class: hdd, stored_gb: 600}
    - {name: backups, device_class: hdd, ec: {k: 2, m: 1}, stored_gb: 20000, quota_gb: 30000}
hosts:
  - name: hci
    count: 5
    ram_gb: 512
    cores: 96
    disks:
      - {count: 2, size_tb: 1.92, type: nvme}
      - {count: 6, size_tb: 8, type: hdd}
instances:
  - {name: web, count: 30, host: hci-0, flavor: m1.large, volume_gb: 200}
