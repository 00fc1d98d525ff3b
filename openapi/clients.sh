#!/usr/bin/env bash
# Generates the Python and TypeScript clients into build/, type-checks them, and makes real calls with each,
# and with Java's own HttpClient.
set -euo pipefail
cd "$(dirname "$0")/.."
rm -rf build/python build/typescript
mkdir -p build
cp -r openapi/python openapi/typescript build/

openapi-python-client generate --path openapi/openapi.json --config openapi/python/options.yaml \
  --meta none --output-path build/python/statbook_client --fail-on-warning
(cd build/python && mypy --strict --config-file= calls.py statbook_client)
(cd build/typescript && npm install --silent --no-package-lock && npm run --silent generate && npm run --silent build)

python -m tests.service sh -ec '
  python build/python/calls.py "$STATBOOK_URL"
  node build/typescript/calls.js "$STATBOOK_URL"
  java openapi/java/Calls.java "$STATBOOK_URL"'
