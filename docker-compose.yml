# Works as it is. To change a setting, copy .env.example to .env; docs/operations.md explains them.
services:
  lectern:
    build: .
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      LECTERN_LISTEN: 0.0.0.0:8080
      # Safe because the port is published on loopback only. Keys in LECTERN_API_KEYS are required all the same.
      LECTERN_NO_AUTH: ${LECTERN_NO_AUTH:-true}
      # Sibling containers call http://lectern:8080.
      LECTERN_ALLOWED_HOSTS: lectern,${LECTERN_ALLOWED_HOSTS:-}
    ports:
      - 127.0.0.1:${PUBLISHED_PORT:-8080}:8080
    # To read a dev server on the host, set LECTERN_ALLOW_PRIVATE=host.docker.internal:3000 and ask for
    # /r/http://host.docker.internal:3000. On Linux that server must listen on more than 127.0.0.1.
    extra_hosts:
      - host.docker.internal:host-gateway
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # Docker's default profile denies the user namespace that Chrome's sandbox is built on.
      - seccomp=./docker/seccomp.json
    read_only: true
    tmpfs:
      - /tmp:mode=1777
    # Chrome's tabs crash on large pages with the default 64 MB.
    shm_size: 1gb
    # Requests in flight get 20 s to finish.
    stop_grace_period: 30s

  # Set LECTERN_SEARCH_URL=http://searxng:8080 and run: docker compose --profile search up
  searxng:
    profiles: [search]
    image: docker.io/searxng/searxng:latest
    restart: unless-stopped
    environment:
      # SearXNG will not start without one. It guards nothing while no port is published.
      SEARXNG_SECRET: ${SEARXNG_SECRET:-only-lectern-can-reach-this}
      # Its start script would try to take ownership of the settings file.
      FORCE_OWNERSHIP: "false"
    volumes:
      - ./docker/searxng.yml:/etc/searxng/settings.yml:ro
    security_opt:
      - no-new-privileges:true
