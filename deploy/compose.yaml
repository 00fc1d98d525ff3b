name: statbook

x-replica: &replica
  image: statbook
  pull_policy: never
  networks:
    default:
      aliases: [statbook]  # the name by which nginx finds all the replicas
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  cpus: 1
  mem_limit: 3g
  restart: unless-stopped
  stop_grace_period: 90s  # statbook drains for up to 80 s

services:
  statbook-1:
    <<: *replica
    build: ..
  statbook-2:
    <<: *replica
    depends_on: [statbook-1]
  nginx:
    image: nginxinc/nginx-unprivileged:stable-alpine
    ports: ["127.0.0.1:8000:8080"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    restart: unless-stopped
    stop_grace_period: 90s
    depends_on:
      statbook-1: {condition: service_healthy}
      statbook-2: {condition: service_healthy}
