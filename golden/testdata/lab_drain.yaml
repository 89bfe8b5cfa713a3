# big fits nowhere until one guest of b or c has moved. d is down.
hosts:
  - &host {name: a, ram_gb: 16, cores: 16, disk_gb: 500, reserved_host_memory_mb: 0}
  - {<<: *host, name: b}
  - {<<: *host, name: c}
  - {<<: *host, name: d, up: false}
flavors:
  - {name: big, vcpus: 1, ram_mb: 8192, disk_gb: 1}
  - {name: five, vcpus: 1, ram_mb: 5120, disk_gb: 1}
server_groups:
  - {name: alone, policy: affinity}
instances:
  - {name: big, host: a, flavor: big}
  - {name: "Ana's $(old) test", host: a, flavor: m1.tiny, lab: {state: stopped}}
  - {name: loner, host: a, flavor: m1.tiny, group: alone}
  - {name: on-b, count: 2, host: b, flavor: five}
  - {name: on-c, count: 2, host: c, flavor: five}
  - {name: orphan, host: d, flavor: m1.tiny}
