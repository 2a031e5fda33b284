# Functions that make one thing available to the tests, sourced by .ci/run.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/wxadvisor-ci

apt_install() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

wait_for() {
  for _ in $(seq 60); do
    "$@" >/dev/null 2>&1 && return
    sleep 1
  done
  echo "gave up waiting for: $*" >&2
  return 1
}

need_postgres() {
  command -v pg_ctlcluster >/dev/null || apt_install postgresql
  if ! pg_isready -q -h 127.0.0.1; then
    pg_ctlcluster --skip-systemctl-redirect "$(ls /etc/postgresql | tail -1)" main start
    wait_for pg_isready -h 127.0.0.1
  fi
  (cd / && runuser -u postgres -- psql -q) <<'SQL'
SELECT 'CREATE ROLE wxadvisor_ci LOGIN PASSWORD ''wxadvisor_ci''' WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'wxadvisor_ci') \gexec
SELECT 'CREATE DATABASE wxadvisor_ci OWNER wxadvisor_ci ENCODING ''UTF8'' TEMPLATE template0' WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'wxadvisor_ci') \gexec
SQL
  export WXADVISOR_TEST_POSTGRES=postgres://wxadvisor_ci:wxadvisor_ci@127.0.0.1:5432/wxadvisor_ci
}

need_mariadb() {
  [[ -x /usr/sbin/mariadbd ]] || apt_install mariadb-server
  if ! mariadb-admin ping >/dev/null 2>&1; then
    install -d -o mysql /run/mysqld
    start-stop-daemon --start --oknodo --background --exec /usr/sbin/mariadbd
    wait_for mariadb-admin ping
  fi
  mariadb <<'SQL'
CREATE USER IF NOT EXISTS wxadvisor_ci@'127.0.0.1' IDENTIFIED BY 'wxadvisor_ci';
GRANT ALL ON `wxadvisor\_test\_%`.* TO wxadvisor_ci@'127.0.0.1';
SQL
  export WXADVISOR_TEST_MYSQL=mysql://wxadvisor_ci:wxadvisor_ci@127.0.0.1:3306/
}

need_redis() {
  command -v redis-server >/dev/null || apt_install redis-server
  if ! redis-cli ping >/dev/null 2>&1; then
    redis-server --daemonize yes --bind 127.0.0.1 --save "" --dir /tmp
    wait_for redis-cli ping
  fi
  export WXADVISOR_TEST_REDIS=redis://127.0.0.1:6379
}

need_browser() {
  command -v chromium >/dev/null || apt_install chromium fonts-noto-cjk
  export WXADVISOR_TEST_BROWSER=chromium
}

need_nginx() {
  PATH=$PATH:/usr/sbin
  command -v nginx >/dev/null || apt_install nginx
}

need_python() {
  command -v python3 >/dev/null || apt_install python3
}

# The conformance suite needs Node.js 22, which is newer than Debian 12's.
need_mcp_clients() {
  if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
    [[ -x $tools/node-22/bin/node ]] || micromamba create -y -q -p "$tools/node-22" -c conda-forge nodejs=22 >/dev/null
    PATH=$tools/node-22/bin:$PATH
  fi
  export WXADVISOR_TEST_MCP_CLIENTS=$tools/mcp-tools/node_modules/.bin
  [[ -x $WXADVISOR_TEST_MCP_CLIENTS/conformance && -x $WXADVISOR_TEST_MCP_CLIENTS/mcp-inspector ]] ||
    npm install --silent --prefix "$tools/mcp-tools" @modelcontextprotocol/conformance@0.1.16 @modelcontextprotocol/inspector@2.12.0
}

# The package is only unpacked, since installing it would start a Prometheus server.
need_promtool() {
  local dir=$tools/prometheus
  promtool=$(command -v promtool) || promtool=$dir/usr/bin/promtool
  if [[ ! -x $promtool ]]; then
    mkdir -p "$dir"
    apt-get update -qq
    (cd "$dir" && apt-get download -qq prometheus && dpkg-deb -x prometheus_*.deb . && rm prometheus_*.deb)
  fi
}

need_linter() {
  local dir=$tools/golangci-lint-$1
  if [[ ! -x $dir/bin/golangci-lint ]]; then
    micromamba create -y -q -p "$dir" -c conda-forge "golangci-lint=$1" >/dev/null ||
      GOBIN=$dir/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$1"
  fi
  golangci_lint=$dir/bin/golangci-lint
  # One cache for each checkout: cached findings keep the absolute paths of the checkout
  # that made them, and the exclusions in .golangci.yml do not match another's.
  GOLANGCI_LINT_CACHE=$tools/lint-cache/$(pwd -P | cksum | cut -d' ' -f1)
  export GOLANGCI_LINT_CACHE
}
