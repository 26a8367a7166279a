# What the hosts' scripts share. Source it from the project's folder.
. .ci/tools.sh

export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# replay FILE EVENT...: verifies a recording with the command line, and that the game got to each event.
replay() {
    need_command_line
    "$NPCSIM" replay "$1" --trace "$scratch/trace.jsonl"
    local event
    for event in "${@:2}"; do
        grep -q "\"event\":\"$event\"" "$scratch/trace.jsonl" || { echo "the game never got to: $event" >&2; return 1; }
    done
    rm "$scratch/trace.jsonl"
}

# from_page PAGE FOLDER: writes out each block of a page whose first line is a comment with a file's
# name. It fails if the program among them has 20 lines or more.
from_page() {
    mkdir -p "$2"
    awk -v folder="$2" '
        /^```/ { is_first = !inside; inside = !inside; file = ""; next }
        is_first && NF <= 3 && $2 ~ /^[a-z]+\.[a-z]+$/ { file = $2 }
        file { print > (folder "/" file) }
        file && !is_first && ++lines[file] == 20 { print file " has 20 lines"; exit 1 }
        { is_first = 0 }' "$checkout/docs/$1"
}

# check_pinned COMMAND...: compares a host with tests/determinism/checksums.txt. Given the scenarios'
# paths, the command prints a line for each: the path, every tick's checksum, and the outcome's.
check_pinned() {
    from_debian xxhash
    local scenarios name sums ticks all
    grep '\.toml$' "$checkout/tests/determinism/checksums.txt" >"$scratch/pinned"
    mapfile -t scenarios < <(awk '{ print $4 }' "$scratch/pinned")
    "$@" "${scenarios[@]}" | while read -r name sums; do
        read -ra ticks <<<"${sums% *}"
        all=$(perl -ane 'print scalar reverse pack "H*", $_ for @F' <<<"${ticks[*]}" | xxhsum -H3)
        printf '%s %s %5d %s\n' "$(grep -oE '[0-9a-f]{16}' <<<"$all")" "${sums##* }" $((${#ticks[@]} - 1)) "$name"
    done | diff "$scratch/pinned" -
    echo "${#scenarios[@]} scenarios give their pinned checksums"
}

# play TITLE KEY LATER_TITLE COMMAND...: starts a game in a window, holds a key until the window's
# title changes, and leaves with Escape. SCREENSHOT names a file for a picture.
play() {
    from_debian xvfb xauth xdotool libgl1 libgl1-mesa-dri libglx-mesa0 ${SCREENSHOT:+imagemagick}
    timeout 300 xvfb-run --auto-servernum bash -euo pipefail -c '
        "${@:4}" &
        game=$!
        await() {
            until xdotool search --onlyvisible --name "$1"; do kill -0 $game || return; sleep 0.1; done
        }
        window=$(await "$1")
        xdotool windowfocus --sync "$window"
        # A key that goes down before the game has seen its focus may be lost, so it is pressed anew.
        until xdotool search --name "$3" >/dev/null; do
            kill -0 $game
            xdotool keydown "$2" sleep 0.5 keyup "$2"
        done
        [ -z "${SCREENSHOT:-}" ] || { sleep 2; import -window "$window" "$SCREENSHOT"; }
        xdotool key Escape
        wait $game' play "$@"
}
