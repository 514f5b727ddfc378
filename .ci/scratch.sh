# shellcheck shell=bash
# For scripts that start servers: a scratch folder, and background processes that end with the script.

scratch=$(mktemp -d)
started=()

clean_up() {
    for pid in "${started[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "$1" >&2
    exit 1
}

# Below the range that the kernel gives to clients.
free_port() {
    local port
    until port=$((20000 + SRANDOM % 12000)) && ! grep -qi ":$(printf %04x "$port") " /proc/net/tcp*; do :; done
    echo "$port"
}

# background <name> <command>: they are stopped in reverse order.
background() {
    "${@:2}" >"$scratch/$1.log" 2>&1 &
    started=("$!" "${started[@]}")
}

# await <name> <command>: until the command succeeds, for the process that was started last.
await() {
    local deadline=$((SECONDS + 300))
    until "${@:2}" >/dev/null 2>&1; do
        if ((SECONDS > deadline)) || ! kill -0 "${started[0]}" 2>/dev/null; then
            fail "$1 did not come up: $(tail -n 30 "$scratch/$1.log")"
        fi
        sleep 1
    done
}
