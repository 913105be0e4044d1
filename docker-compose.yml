# export HOPMAP_API_TOKEN=$(openssl rand -hex 32)
# docker compose up --build --scale worker=2
#
# With the jobs in a bucket instead of on the shared volume:
# export HOPMAP_BUCKET=s3://hopmap/data HOPMAP_MINIO_PASSWORD=$(openssl rand -hex 16)
# docker compose --profile s3 up --build --scale worker=2

x-hopmap: &hopmap
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  depends_on:
    redis:
      condition: service_healthy
    minio:
      condition: service_healthy
      required: false

x-settings: &settings
  HOPMAP_BROKER_URL: redis://redis:6379/0
  HOPMAP_DATA_DIR: ${HOPMAP_BUCKET:-/data}
  AWS_ENDPOINT_URL: http://minio:9000
  AWS_ACCESS_KEY_ID: hopmap
  AWS_SECRET_ACCESS_KEY: ${HOPMAP_MINIO_PASSWORD:-}

services:
  api:
    <<: *hopmap
    command: [serve, --host, 0.0.0.0, --workers, "0"]
    environment:
      <<: *settings
      HOPMAP_API_TOKEN: ${HOPMAP_API_TOKEN:?set it to a long random secret}
      HOPMAP_API_TOKENS: ${HOPMAP_API_TOKENS:-}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      interval: 10s
      timeout: 5s
      start_period: 20s

  worker:
    <<: *hopmap
    command: [worker]
    environment: *settings
    healthcheck:
      test: [CMD, python, -m, hopmap_worker.health]
      interval: 30s
      timeout: 20s
      start_period: 30s

  redis:
    image: redis:7-alpine
    # It holds only job ids, which the API publishes again if they are lost.
    command: [redis-server, --save, ""]
    user: redis
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s

  minio:
    profiles: [s3]
    build:
      dockerfile_inline: |
        FROM mambaorg/micromamba:2
        RUN micromamba install --yes --name base --channel conda-forge minio-server \
            && mkdir -p /home/mambauser/buckets/hopmap
    # A folder in its directory is a bucket.
    command: [minio, server, /home/mambauser/buckets]
    environment:
      MINIO_ROOT_USER: hopmap
      MINIO_ROOT_PASSWORD: ${HOPMAP_MINIO_PASSWORD:-}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    restart: unless-stopped
    volumes: ["buckets:/home/mambauser/buckets"]
    healthcheck:
      test: [CMD, bash, -c, ": < /dev/tcp/127.0.0.1/9000"]
      interval: 5s
      timeout: 3s

volumes:
  data:
  buckets:
