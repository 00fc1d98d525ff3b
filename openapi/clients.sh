#!/usr/bin/env bash
# Lints the committed document, generates clients from it into build/, compiles them, and makes real calls with each.
#
#   openapi/clients.sh [LANGUAGE...]    python, typescript, typescript-fetch, java, go or csharp; by default the first four
set -euo pipefail
cd "$(dirname "$0")/.."
languages=("$@")
[ $# -gt 0 ] || languages=(python typescript typescript-fetch java)

generate() {
  openapi-generator-cli generate -i ../../openapi/openapi.json -c options.yaml -o statbook >generator.log
}

# Each of these runs in a copy of its language's folder, and leaves in ./run the command that makes the calls.

build_python() {
  openapi-python-client generate --path ../../openapi/openapi.json --config options.yaml \
    --meta none --output-path statbook_client --fail-on-warning
  mypy --strict --config-file= --follow-imports=silent calls.py
  echo 'python calls.py "$@"' >run
}

build_typescript() {
  npm install --silent --no-package-lock
  npm run --silent generate
  npm run --silent build
  echo 'node calls.js "$@"' >run
}

build_typescript-fetch() {
  generate
  npm install --silent --no-package-lock
  npm run --silent build
  echo 'node calls.js "$@"' >run
}

build_java() {
  generate
  # The generator's own jar stands in for Maven. It has all that the client needs, except for one inert annotation.
  ln -s "$(python -c 'import openapi_generator_cli as cli; print(cli.__path__[0])')/openapi-generator.jar" jackson.jar
  find statbook/src/main -name '*.java' -exec sed -i.bak '/^ *@javax.annotation.Generated/d' {} +
  find statbook/src/main -name '*.java' -exec javac -encoding UTF-8 -proc:none -cp jackson.jar -d classes Calls.java {} +
  echo 'java -cp classes:jackson.jar Calls "$@"' >run
}

build_go() {
  generate
  # The generator rounds query parameters to float32 whatever their format, which makes 1e-50 into 0.
  sed -i.bak "s/'g', -1, 32)/'g', -1, 64)/" statbook/client.go
  go mod init calls
  go build
  echo './calls "$@"' >run
}

build_csharp() {
  generate
  dotnet build calls.csproj --source . --output out --disable-build-servers --verbosity quiet -clp:ErrorsOnly
  echo 'dotnet out/calls.dll "$@"' >run
}

mkdir -p build
cp -r openapi/lint build/
(cd build/lint && npm install --silent --no-package-lock && npm run --silent lint)

for language in "${languages[@]}"; do
  rm -rf "build/${language:?}"
  cp -r "openapi/$language" build/
  (cd "build/$language" && "build_$language")
done

python -m tests.service sh -ec '
  for language; do (cd "build/$language" && sh ./run "$STATBOOK_URL" ../../openapi/shops.csv); done' sh "${languages[@]}"
