# One server, two workers and PostgreSQL. This file has not been run yet: see docs/deploying.md.
# Put POSTGRES_PASSWORD and any DUEGRAPH_* variables in .env.
name: duegraph

x-duegraph: &duegraph
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    DUEGRAPH_DATABASE_URL: postgresql://duegraph@database/duegraph
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  volumes:
    - outbox:/data
  depends_on:
    database:
      condition: service_healthy
  stop_grace_period: 60s
  restart: unless-stopped

services:
  server:
    <<: *duegraph
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *duegraph
    command: [worker, --port, "8000"]
    deploy:
      replicas: 2

  database:
    image: postgres:18
    environment:
      POSTGRES_USER: duegraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, duegraph]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
  outbox:
