# Installs what the other scripts need. Source it from the project's folder.

checkout=$PWD
tools="${XDG_CACHE_HOME:-$HOME/.cache}/npcsim"

# one_at_a_time COMMAND...: waits for any other script's installer.
one_at_a_time() {
    mkdir -p "$tools"
    flock --close "$tools" "$@"
}

# need_command_line: builds it and names it in NPCSIM, unless that names one.
need_command_line() {
    [ -z "${NPCSIM:-}" ] || return 0
    (cd "$checkout" && cargo build --quiet --locked)
    export NPCSIM=${CARGO_TARGET_DIR:-$checkout/target}/debug/npcsim
}

# linted CARGO_COMMAND...: has clippy compile the package's own code. `cargo clippy` would go through
# all its dependencies a second time.
linted() {
    RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings "$@"
}

# from_debian PACKAGE...
from_debian() {
    # dpkg-query fails on a package that it has never heard of, and prints no status for it.
    local statuses
    statuses=$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1) || statuses=unknown
    if grep -qvx installed <<<"$statuses"; then
        local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
        [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
        one_at_a_time "${apt[@]}" update
        one_at_a_time "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
    fi
}

# from_conda NAME PACKAGE...: puts the packages' programs first on the PATH.
from_conda() {
    local prefix="$tools/$1"
    shift
    if [ ! -d "$prefix/bin" ]; then
        command -v micromamba >/dev/null || { echo "install micromamba, to get $*" >&2; exit 1; }
        one_at_a_time micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    fi
    PATH="$prefix/bin:$PATH"
}
