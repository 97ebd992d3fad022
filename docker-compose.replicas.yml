# Two replicas behind a proxy, sharing Valkey: docker compose -f docker-compose.replicas.yml up
x-replica: &replica
  extends:
    file: docker-compose.yml
    service: lectern
  # Only the proxy is published.
  ports: !reset []
  depends_on: [valkey]

services:
  lectern-1:
    <<: *replica
    environment:
      LECTERN_REPLICA: lectern-1
      LECTERN_REDIS_URL: redis://valkey:6379

  lectern-2:
    <<: *replica
    environment:
      LECTERN_REPLICA: lectern-2
      LECTERN_REDIS_URL: redis://valkey:6379

  proxy:
    image: docker.io/library/nginx:stable-alpine
    restart: unless-stopped
    depends_on: [lectern-1, lectern-2]
    user: nginx
    ports:
      - 127.0.0.1:${PUBLISHED_PORT:-8080}:8080
    networks:
      default:
        aliases: [lectern]
    volumes:
      - ./docker/nginx.conf:/etc/nginx/nginx.conf:ro
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true

  # Only a cache: nothing is saved, and what was used least recently makes room.
  valkey:
    image: docker.io/valkey/valkey:8-alpine
    restart: unless-stopped
    command: [valkey-server, --save, "", --maxmemory, 1gb, --maxmemory-policy, allkeys-lru]
    user: valkey
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
