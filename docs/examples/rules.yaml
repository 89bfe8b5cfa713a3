# Rules of your own, for use as a second -i file.
rules:
  filters:
    # Network presence: the flavor's net:physnet must be in the host's label physnets.
    - name: NetworkPresence
      expr: >-
        guest.extra_specs["net:physnet"] == "" ||
        guest.extra_specs["net:physnet"] in split(labels.physnets, ",")
    # Storage connectivity: a guest with volumes needs a host that reaches the SAN.
    - name: StorageConnectivity
      expr: (guest.volume_gb == 0 && !guest.boot_from_volume) || labels.san == "true"
  weighers:
    # Rack spread: prefer the rack with the fewest guests of the same project.
    - name: RackSpread
      expr: -rack.project_guests
      multiplier: 10
