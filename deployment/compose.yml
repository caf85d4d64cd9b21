# DATA=/path/to/workspaces QUEUE_PASSWORD=... docker compose up --scale recognize=4
# Only the server's port is published, and only on loopback: it has no authentication.
name: marginalia

x-suite: &suite
  image: ${IMAGE:-ocrd/marginalia}
  restart: unless-stopped
  volumes:
    - ${DATA:?the folder with the workspaces}:/data
  depends_on:
    queue: {condition: service_healthy}
    database: {condition: service_started}

x-worker: &worker
  <<: *suite
  entrypoint: [sh, -c, 'exec "$$0" worker --queue "$$QUEUE" --database "$$DATABASE"']
  environment:
    QUEUE: amqp://ocrd:${QUEUE_PASSWORD:?letters and digits}@queue:5672
    DATABASE: mongodb://database:27017
    OMP_NUM_THREADS: 1

services:
  queue:
    image: rabbitmq:3
    environment:
      RABBITMQ_DEFAULT_USER: ocrd
      RABBITMQ_DEFAULT_PASS: ${QUEUE_PASSWORD}
    healthcheck:
      test: [CMD, rabbitmq-diagnostics, -q, check_port_connectivity]
      interval: 5s
      retries: 20
  database:
    image: mongo:7
    volumes:
      - jobs:/data/db
  server:
    <<: *suite
    ports:
      - 127.0.0.1:8000:8000
    configs:
      - source: server
        target: /etc/server.template.yml
    environment:
      SERVER_HOST: server
      SERVER_PORT: 8000
      QUEUE_HOST: queue
      QUEUE_PORT: 5672
      QUEUE_PASSWORD: ${QUEUE_PASSWORD}
      DATABASE_HOST: database
      DATABASE_PORT: 27017
    command:
      - sh
      - -c
      - >-
        python3 -c 'import os, sys; print(os.path.expandvars(sys.stdin.read()))'
        < /etc/server.template.yml > /tmp/server.yml
        && exec ocrd network processing-server /tmp/server.yml -a 0.0.0.0:8000
  detect:
    <<: *worker
    command: [ocrd-marginalia-detect]
  segment:
    <<: *worker
    command: [ocrd-marginalia-segment]
  recognize:
    <<: *worker
    command: [ocrd-htrmix-recognize]

configs:
  server:
    file: server.yml

volumes:
  jobs:
