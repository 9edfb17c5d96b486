# Sourced by the other scripts: goes to the checkout's root and installs what is missing, into
# .tools where it can.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=$PWD/.tools
export PATH=$tools/cargo/bin:$tools/conda/bin:$PATH

say() { printf '\n==> %s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

has_recent_rust() {
  local needed
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  printf '%s\n' "$needed" "$(rustc --version | cut -d' ' -f2)" | sort -V -C
}

install_wasm_target() {
  if has_recent_rust; then
    [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] && return
    say "Adding Rust's wasm target with rustup"
    has rustup && RUSTUP_MAX_RETRIES=0 rustup target add wasm32-unknown-unknown &&
      rustup component add clippy rustfmt && return
  fi
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "Lanelab needs a recent Rust with the wasm target." \
      "Run 'rustup update', or install micromamba, and try again."
  say "Installing Rust with the wasm target from conda-forge, into .tools"
  "$conda" create -q -y -p "$tools/conda" -c conda-forge \
    rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 trunk
  hash -r
}

install_build_tools() {
  has cargo && has npm || fail "Lanelab needs Rust and Node. Install both, and try again."
  install_wasm_target
  if ! has trunk; then
    say "Installing trunk into .tools (a few minutes)"
    cargo install --locked --root "$tools/cargo" trunk --version 0.21.14
  fi
  local bindgen
  bindgen=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $bindgen" ]; then
    say "Installing wasm-bindgen $bindgen into .tools (a few minutes)"
    cargo install --locked --force --debug --root "$tools/cargo" \
      wasm-bindgen-cli --version "$bindgen"
  fi
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    say "Installing the npm packages"
    npm ci --no-audit --no-fund
  fi
  # trunk runs offline, so that it takes the tools above instead of downloading its own.
  cargo fetch --locked
}

# Chromium and Firefox for the browser tests, and on Linux a software Vulkan adapter for the native
# GPU tests.
install_test_tools() {
  local missing=()
  has "${CHROMIUM:-chromium}" || missing+=(chromium)
  has firefox-esr || has firefox || missing+=(firefox-esr)
  has chromedriver || missing+=(chromium-driver)
  if [ "$(uname)" = Linux ] && ! compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null; then
    missing+=(mesa-vulkan-drivers libvulkan1)
  fi
  [ ${#missing[@]} = 0 ] && return
  has apt-get || fail "The tests need ${missing[*]}." \
    "Install them (CHROMIUM may name your browser), and try again."
  say "Installing ${missing[*]} with apt"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq "${missing[@]}"
}
