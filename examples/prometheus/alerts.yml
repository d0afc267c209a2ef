# Alert rules for a Kuntur pool. docs/web.md says how to have Prometheus scrape it.
groups:
  - name: kuntur
    rules:
      - alert: KunturDown
        expr: up{job="kuntur"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not respond, or its token has expired"

      - alert: KunturRoleSilent
        expr: kuntur_roles_silent > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The queue or the manager does not respond. See the pool's log.

      - alert: KunturMachinesLost
        expr: kuntur_machines < 0.8 * max_over_time(kuntur_machines[1h])
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of the machines have left in the last hour.

      - alert: KunturUnreliableMachines
        expr: kuntur_machines_unreliable > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Jobs that succeed elsewhere fail on {{ $value }} machines."

      - alert: KunturJobsWaitBesideFreeCores
        expr: |
          kuntur_jobs{state="idle"} > 0
          and on (instance) kuntur_cores{state="free"} > on (instance) 0.5 * sum by (instance) (kuntur_cores)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Jobs are idle while half the cores are free. Ask kuntur why.

      - alert: KunturManyJobsHeld
        expr: kuntur_submitter_jobs{state="held"} > 100
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.submitter }} has {{ $value }} held jobs. See condor_q -hold."
