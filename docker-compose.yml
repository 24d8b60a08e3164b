# Run deploy/make-secrets once, then one of:
#
#   docker compose up                               one container, on port 8080
#   docker compose --profile cluster up api worker  PostgreSQL, S3, an API node on port 8081 and two workers
#   docker compose --profile monitoring up          adds Prometheus, and Grafana on port 3000
name: wasserstat

x-node: &node
  build: .
  restart: unless-stopped
  stop_grace_period: 30s # longer than --drain
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  configs: [tokens]

x-cluster-node: &cluster-node
  <<: *node
  profiles: [cluster]
  environment:
    WASSERSTAT_TOKEN_FILE: /tokens
    WASSERSTAT_DATABASE_URL: postgres://wasserstat:${POSTGRES_PASSWORD:?run deploy/make-secrets}@postgres/wasserstat
    WASSERSTAT_S3_ENDPOINT: http://s3:9000
    WASSERSTAT_S3_ACCESS_KEY: wasserstat
    WASSERSTAT_S3_SECRET_KEY: ${S3_SECRET_KEY:?run deploy/make-secrets}
  depends_on:
    postgres: { condition: service_healthy }
    s3: { condition: service_healthy }

services:
  wasserstat:
    <<: *node
    environment:
      WASSERSTAT_TOKEN_FILE: /tokens
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]

  api:
    <<: *cluster-node
    command: [--role, api]
    ports: ["127.0.0.1:8081:8080"]

  worker:
    <<: *cluster-node
    command: [--role, worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:17
    profiles: [cluster]
    restart: unless-stopped
    environment:
      POSTGRES_USER: wasserstat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-secrets}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, wasserstat]
      interval: 5s
      retries: 12

  s3:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    profiles: [cluster]
    restart: unless-stopped
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: wasserstat
      MINIO_ROOT_PASSWORD: ${S3_SECRET_KEY:?run deploy/make-secrets}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 5s
      retries: 12

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    configs: [read_token]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/make-secrets}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/wasserstat.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/wasserstat.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/wasserstat.json:ro
      - grafana:/var/lib/grafana

configs:
  tokens:
    content: |
      ${WRITE_TOKEN:?run deploy/make-secrets} read-write
      ${READ_TOKEN:?run deploy/make-secrets} read-only
  read_token:
    content: ${READ_TOKEN:?run deploy/make-secrets}

volumes:
  data:
  postgres:
  s3:
  prometheus:
  grafana:
