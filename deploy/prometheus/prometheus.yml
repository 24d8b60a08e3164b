# For docker-compose.yml, whose service names resolve to their containers.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: wasserstat
    authorization: { credentials_file: /read_token }
    dns_sd_configs: [{ names: [wasserstat], type: A, port: 8080 }]
  - job_name: wasserstat-cluster
    authorization: { credentials_file: /read_token }
    dns_sd_configs: [{ names: [api, worker], type: A, port: 8080 }]
