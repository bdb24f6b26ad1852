#!/usr/bin/env bash
# Crawl Bluesky's own server code on loopback, and hold the tests' mock against it.
#
#     scripts/real_bluesky/run.sh FOLDER [PYTHON]
#
# For Linux, as root. Node 22, PostgreSQL and redis-server must be on the PATH, as after
#     conda create -p PREFIX -c conda-forge nodejs=22 postgresql redis-server
# The server is installed in FOLDER on the first run. All else happens in a network namespace that
# has only loopback, so none of the server's defaults can reach another host.
set -euo pipefail
folder=$(realpath -m "$1")
python=${2:-python}
here=$(realpath "$(dirname "$0")")

if [[ ${3:-} != inside ]]; then
    if [[ ! -e $folder/installed ]]; then
        npm install --prefix "$folder" --ignore-scripts @atproto/dev-env@0.6.7
        npm_config_nodedir=$(dirname "$(dirname "$(command -v node)")") \
            npm_config_build_from_source=true npm rebuild --prefix "$folder" better-sqlite3
        touch "$folder/installed"
    fi
    exec unshare --net "$0" "$folder" "$python" inside
fi

ip link set lo up
data=$(mktemp -d)
chown nobody "$data"
as_nobody=(setpriv --reuid nobody --clear-groups)  # PostgreSQL refuses root
servers=()
trap 'kill "${servers[@]}"; wait; rm -rf "$data"' EXIT

(cd "$data" && "${as_nobody[@]}" initdb --auth trust --username pg --encoding UTF8 pg > /dev/null)
(cd "$data" && exec "${as_nobody[@]}" postgres -D pg -k "$data" -h 127.0.0.1 -F) 2> "$folder/postgres.log" &
servers+=($!)
redis-server --bind 127.0.0.1 --save '' --dir "$data" > "$folder/redis.log" &
servers+=($!)
timeout 60 bash -c 'until pg_isready --quiet --host 127.0.0.1; do sleep 0.2; done'

cp "$here/server.mjs" "$folder"
cd "$here/../.."
TMPDIR=$data REDIS_HOST=127.0.0.1:6379 DB_POSTGRES_URL=postgresql://pg@127.0.0.1/postgres no_proxy='*' \
    "$python" -m scripts.real_bluesky.check "$folder"
