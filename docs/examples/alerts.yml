groups:
  - name: novacalc
    rules:
      - alert: LossStrandsGuests
        expr: novacalc_failover_stranded_guests > 0
        for: 2h
        labels: {severity: critical}
        annotations:
          summary: "The loss of {{ $labels.tolerate }} {{ $labels.domain }} would strand {{ $value }} guests. Run novacalc failover."
      - alert: LossStopsCeph
        expr: novacalc_failover_ceph_serves == 0
        for: 2h
        labels: {severity: critical}
        annotations:
          summary: "The loss of {{ $labels.tolerate }} {{ $labels.domain }} would stop Ceph's I/O. Run novacalc failover."
      - alert: EvacuationNeedsPlan
        expr: novacalc_failover_by_nova == 0 and novacalc_failover_stranded_guests == 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Nova's own evacuation would strand a guest. Run novacalc failover --by-nova."
      - alert: CephCannotHeal
        expr: novacalc_failover_ceph_heals == 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Ceph would stay degraded after the loss of {{ $labels.tolerate }} {{ $labels.domain }}. Run novacalc size."
      - alert: FewGuestsFit
        expr: novacalc_fit_guests{tolerate!=""} < 10
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Only {{ $value }} more guests of {{ $labels.flavor }} fit beside the reserve. Run novacalc size."
      - alert: OrderDue
        expr: novacalc_forecast_order_due_seconds < 14 * 86400
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Nodes like {{ $labels.node }} must be ordered within two weeks. Run novacalc forecast."
      - alert: AnswersAreStale
        expr: time() - node_textfile_mtime_seconds{file=~".*novacalc-.*"} > 3 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.file }} has not been written for three hours."
