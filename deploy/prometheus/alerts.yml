# docs/operations.md says what to do about each. Scrape one installation as one
# Prometheus job, with a name that starts with wasserstat.
groups:
  - name: wasserstat
    rules:
      - alert: WasserstatDown
        expr: up{job=~"wasserstat.*"} == 0 or absent(up{job=~"wasserstat.*"})
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "A node does not answer: {{ $labels.instance }}" }
      - alert: WasserstatStorageUnavailable
        expr: sum by (job) (increase(wasserstat_faults_total{kind="storage_unavailable"}[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations: { summary: "The database or the blob store does not answer" }
      - alert: WasserstatStorageFull
        expr: sum by (job) (increase(wasserstat_faults_total{kind="storage_full"}[15m])) > 0
        labels: { severity: critical }
        annotations: { summary: "A write was refused for lack of space" }
      - alert: WasserstatDataDamaged
        expr: sum by (job) (increase(wasserstat_faults_total{kind="damaged"}[1h])) > 0
        labels: { severity: critical }
        annotations: { summary: "A dataset or result is missing, or fails its checksum" }
      - alert: WasserstatInternalFaults
        expr: sum by (job) (increase(wasserstat_faults_total{kind="internal"}[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "A request or a job failed through a bug" }
      - alert: WasserstatWorkersLost
        expr: sum by (job) (increase(wasserstat_jobs_reclaimed_total[15m])) > 3
        labels: { severity: warning }
        annotations: { summary: "Jobs keep losing their workers" }
      - alert: WasserstatQueueStuck
        expr: max by (job) (wasserstat_jobs_oldest_queued_seconds) > 120 and sum by (job) (wasserstat_jobs_running) == 0
        for: 3m
        labels: { severity: critical }
        annotations: { summary: "Jobs are waiting, and none is running" }
      - alert: WasserstatQueueFilling
        expr: max by (job) (wasserstat_jobs_queued / wasserstat_jobs_queue_limit) > 0.8
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "The queue is {{ $value | humanizePercentage }} full" }
