name: sayso

services:
  sayso:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 20s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    env_file:
      - {path: .env, required: false}
    environment:
      SAYSO_DATABASE_URL: postgresql://sayso@postgres/sayso
      # Apart from the address, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      SAYSO_HOME: /var/lib/sayso
      SAYSO_HOST: 0.0.0.0
      SAYSO_PORT: "3978"
    ports: ["127.0.0.1:3978:3978"]
    volumes:
      - home:/var/lib/sayso
      - ./workspace:/workspace:ro
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because while it sets itself up it answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sayso]
      interval: 5s
      retries: 12

volumes:
  home:
  postgres:
