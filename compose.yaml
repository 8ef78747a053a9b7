# The workbench and PostgreSQL, for a TLS proxy on this host to stand in front of. See docs/team.md.
name: evidence-workbench

services:
  workbench:
    build: .
    restart: unless-stopped
    # Reaps the processes that a goal leaves behind.
    init: true
    # Longer than the workbench gives work under way.
    stop_grace_period: 30s
    depends_on:
      database:
        condition: service_healthy
    # For further settings, such as those of OIDC.
    env_file: .env
    environment:
      AUTH_URL: ${AUTH_URL:?Set it in .env to the address that people open}
      DATABASE_URL: postgres://ewb:${EWB_DATABASE_PASSWORD}@database/ewb
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - workbench:/data

  database:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: ewb
      POSTGRES_PASSWORD: ${EWB_DATABASE_PASSWORD:?Set it in .env to letters and digits, as from openssl rand -hex 24}
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ewb]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  workbench:
  database:
