# docker compose -f docker/compose.yaml up --wait --scale worker=3
# Nothing here asks for a password, which is why every port is on loopback.
name: senserank

x-senserank: &senserank
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      SENSERANK_PYTHON_IMAGE: ${SENSERANK_PYTHON_IMAGE:-python:3.12-slim}
  environment:
    SENSERANK_URL: http://opensearch:9200
    SENSERANK_BROKER: redis://redis:6379
  volumes:
    - cache:/home/senserank/cache
  init: true
  restart: unless-stopped
  stop_grace_period: 40s

services:
  opensearch:
    image: ${SENSERANK_OPENSEARCH_IMAGE:-opensearchproject/opensearch:3.5.0}
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
    ports:
      - 127.0.0.1:${SENSERANK_OPENSEARCH_PORT:-9200}:9200
    volumes:
      - data:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 36

  redis:
    image: ${SENSERANK_REDIS_IMAGE:-redis:8-alpine}
    command: [redis-server, --save, "", --appendonly, "no"] # a job sends again what is lost
    ports:
      - 127.0.0.1:${SENSERANK_REDIS_PORT:-6379}:6379
    networks: [broker]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  worker:
    <<: *senserank
    command: [worker]
    networks: [default, broker]
    depends_on:
      opensearch: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, senserank, worker, --check]
      interval: 15s
      start_period: 30s

  proxy:
    <<: *senserank
    command: [serve, --host, 0.0.0.0, --port, "9201"]
    depends_on:
      opensearch: { condition: service_healthy }
    ports:
      - 127.0.0.1:${SENSERANK_PROXY_PORT:-9201}:9201
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:9201/_senserank/health")
      interval: 10s
      start_period: 30s

networks:
  broker: # only the workers need Redis

volumes:
  data:
  cache:
