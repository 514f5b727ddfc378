#!/bin/sh
# Stores what changed as one file for each run, then confirms the run. After any failure, run it again.
#
#   TIDEMARK_URL=http://localhost:8080 [TIDEMARK_KEY=...] delta.sh ENTITY SUBSCRIBER FOLDER [ndjson|csv|parquet]
set -eu
subscription=${TIDEMARK_URL:?}/api/v1/subscriptions/${1:?name an entity}/${2:?name a subscriber}
folder=${3:?name a folder}
format=${4:-ndjson}

mkdir -p "$folder"
work=$(mktemp -d "$folder/.download.XXXXXX")
trap 'rm -rf "$work"' EXIT

# The key goes through a pipe, which keeps it out of the process list. Ends the script unless the answer is a whole 200.
call() {
    status=$(printf '%s' "${TIDEMARK_KEY:+Authorization: Bearer $TIDEMARK_KEY}" |
        curl --request "$1" --header @- --silent --show-error --compressed --retry 5 --retry-connrefused \
            --speed-limit 1 --speed-time 3600 \
            --dump-header "$work/headers" --output "$work/body" --write-out '%{http_code}' "$2")
    if [ "$status" != 200 ]; then
        echo "$2 answered $status: $(cat "$work/body")" >&2
        exit 1
    fi
}

header() {
    grep -i "^$1:" "$work/headers" | tail -n 1 | cut -d : -f 2 | tr -d ' \r'
}

more=true
while [ "$more" = true ]; do
    call POST "$subscription/delta?format=$format"
    run=$(header Tidemark-Run)
    more=$(header Tidemark-More)
    if [ "$(header Tidemark-Replace)" = true ]; then kind='replace'; else kind='delta'; fi

    # A run that comes again has the same number and the same rows, so it lands on its own file.
    file=$(printf '%s/%012d.%s.%s' "$folder" "${run:?}" "$kind" "$format")
    mv "$work/body" "$work/rows"
    # Without rows, CSV still has a header and Parquet a footer, so only the run itself tells that it is empty.
    call GET "$subscription/runs/$run"
    if [ "$kind" = replace ] || ! grep -q '"rows":0[,}]' "$work/body"; then
        sync "$work/rows"
        mv "$work/rows" "$file"
        sync "$folder"
        echo "$file"
    fi
    call POST "$subscription/runs/$run/ack"
done
