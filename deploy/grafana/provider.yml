apiVersion: 1
providers:
  - { name: wasserstat, type: file, options: { path: /etc/grafana/dashboards } }
