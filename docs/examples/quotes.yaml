# Two quotes for a new cluster. An entry with count: 0 is a template for `size`.
hosts:
  - {name: small, count: 0, ram_gb: 256, cores: 56, osds: 10, osd_size_tb: 4, price: 11000, watts: 450}
  - {name: big, count: 0, ram_gb: 768, cores: 128, osds: 12, osd_size_tb: 8, price: 29000, watts: 900}
