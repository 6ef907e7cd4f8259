#!/usr/bin/env bash
# Runs the store's proofs and the kit's reader on a PostgreSQL server of their own. The tests call this script back
# with `crash` and `start`.
set -euo pipefail

bin=${POSTGRES_BIN:-/usr/lib/postgresql/15/bin}

# PostgreSQL refuses to run as root.
as_owner() (
  cd "$TEST_POSTGRES_DIR"
  if [[ $EUID -eq 0 ]]; then runuser -u nobody -- "$@"; else "$@"; fi
)

start() { as_owner "$bin/pg_ctl" start --silent --wait --timeout 120 -D data -l log; }
crash() { as_owner "$bin/pg_ctl" stop --silent --wait --mode immediate -D data; }

case ${1:-} in
  start) start; exit ;;
  crash) crash; exit ;;
esac

if [[ ! -x $bin/initdb ]] || ! command -v openssl >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends openssl postgresql-15
fi

# Not under target/, where the server's user may not be let in.
TEST_POSTGRES_DIR=$(mktemp -d)
trap 'crash || true; rm -rf "$TEST_POSTGRES_DIR"' EXIT
password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "$password" >"$TEST_POSTGRES_DIR/password"
if [[ $EUID -eq 0 ]]; then chown -R nobody "$TEST_POSTGRES_DIR"; fi
as_owner "$bin/initdb" -D data --no-sync --encoding UTF8 --locale C \
  --username tests --auth md5 --pwfile password >/dev/null
as_owner openssl req -x509 -config /dev/null -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
  -subj /CN=tests -addext subjectAltName=IP:127.0.0.1 -keyout data/server.key -out data/server.crt
printf '%s\n' "listen_addresses = '127.0.0.1'" "unix_socket_directories = ''" 'ssl = on' \
  "shared_preload_libraries = 'pg_stat_statements'" >>"$TEST_POSTGRES_DIR/data/postgresql.conf"

# Below the ephemeral ports, so that no client takes this one while the server is down.
for attempt in {1..10}; do
  port=$((20000 + RANDOM % 10000))
  echo "port = $port" >>"$TEST_POSTGRES_DIR/data/postgresql.conf"
  if start; then break; fi
  if [[ $attempt -eq 10 ]]; then cat "$TEST_POSTGRES_DIR/log" >&2; exit 1; fi
done

TEST_POSTGRES_CONTROL=$(realpath "$0")
export TEST_POSTGRES_DIR TEST_POSTGRES_CONTROL
# Only the test of TLS uses it, since a handshake is slow in a debug build.
export TEST_POSTGRES_CERTIFICATE=$TEST_POSTGRES_DIR/data/server.crt PGSSLMODE=disable
export TEST_POSTGRES_URL=postgres://tests:$password@127.0.0.1:$port

# The same selection as the main test run, so that nothing is built again.
cargo test --workspace --all-features --test sql --test reader --example approvals -- --ignored postgres
