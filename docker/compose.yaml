# OpenSearch in a container, as an alternative to the local stack:
#   docker compose -f docker/compose.yaml up --wait
#   senserank demo --url http://127.0.0.1:9200
name: senserank
services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true" # which is why the port is on loopback only
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - data:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 36
volumes:
  data:
