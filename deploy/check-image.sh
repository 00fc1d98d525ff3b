#!/usr/bin/env bash
# Builds the image with Docker or buildah, runs it, and checks it from outside.
#
#   deploy/check-image.sh [COMMAND...]    COMMAND runs while the image serves on 127.0.0.1:$PORT
#
# PYTHON_IMAGE replaces the base image, and BUILD_OPTIONS go to the build.
set -euo pipefail
cd "$(dirname "$0")/.."
port=${PORT:-8000}
url=http://127.0.0.1:$port
read -ra options <<<"${BUILD_OPTIONS:-} ${PYTHON_IMAGE:+--build-arg PYTHON_IMAGE=$PYTHON_IMAGE}"

if docker info >/dev/null 2>&1; then
  docker build "${options[@]}" -t statbook .
  container=$(docker run -d --read-only --tmpfs /tmp -p "127.0.0.1:$port:8000" statbook)
  trap 'docker rm -f "$container" >/dev/null' EXIT
  inside() { docker exec "$container" "$@"; }
else
  buildah bud --format docker "${options[@]}" -t statbook .
  container=$(buildah from --pull-never statbook)
  inside() { buildah run --network host --env STATBOOK_HOST=127.0.0.1 --env "STATBOOK_PORT=$port" "$container" -- "$@"; }
  inside sh -c 'echo $$ >/tmp/pid && exec statbook serve' >/dev/null &
  trap 'kill "$(cat "$(buildah mount "$container")/tmp/pid")" 2>/dev/null || kill $!; wait; buildah rm "$container" >/dev/null' EXIT
fi

call() { curl --silent --show-error --fail "$url$1" "${@:2}"; }
call /readyz --retry 30 --retry-delay 1 --retry-all-errors >/dev/null 2>&1
[ "$(inside id -u)" != 0 ]
inside python -c "$(sed -n 's/^    "\(import http.client.*\)"]$/\1/p' Dockerfile | grep .)"  # the health check
call '/v1/critical-value?distribution=t&df=14' | grep '2\.14478668'
# This one needs every library that is imported late.
call /v1/regression/lasso -H 'Content-Type: application/json' \
  -d '{"csv": "a;b;y\n1,5;2;3\n2;1;5\n3;5;6\n4;3;9", "targets": ["y"], "penalty": 1, "include": ["plots"]}' | grep -c '<svg'
"$@"
echo "The image works."
