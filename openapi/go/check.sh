#!/usr/bin/env bash
# Generates the Go client into build/, and makes real calls with it. Needs openapi-generator-cli and go.
set -euo pipefail
cd "$(dirname "$0")/../.."
rm -rf build/go
openapi-generator-cli generate -i openapi/openapi.json -c openapi/go/options.yaml -o build/go/statbook >/dev/null
# The generator rounds query parameters to float32 whatever their format, which makes 1e-50 into 0.
sed -i.bak "s/'g', -1, 32)/'g', -1, 64)/" build/go/statbook/client.go
cp openapi/go/calls.go build/go
(cd build/go && go mod init calls && go build)
.venv/bin/python -m tests.service sh -c 'build/go/calls "$STATBOOK_URL"'
