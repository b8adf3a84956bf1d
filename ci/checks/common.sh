#!/usr/bin/env bash
# What the scripts of ci/ share. Sourcing it moves to the root of the checkout.
# shellcheck disable=SC2034 # The scripts use its variables.
set -euo pipefail
shopt -s inherit_errexit

script=$(realpath "$0")
cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." # CMake refuses a build folder under a second path.
script=${script#"$PWD/"}

build=build/${PRESET:-release}
jobs=${JOBS:-$(nproc)}
as_root=()
((EUID == 0)) || as_root=(sudo)

# fail MESSAGE [STATUS]
fail() {
  echo "$script: $1" >&2
  exit "${2:-1}"
}

# Prints the script's opening comment from "Usage" on, and exits.
usage() {
  sed -n '/^# Usage/,/^[^#]/s/^# //p' "$script" >&2
  exit 2
}

# Makes the folder $work, which is removed at the end.
make_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
}

# Keeps a command's output in $work/log, and shows it only if the command fails.
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$* failed"; }; }

# json_list WORD...
json_list() {
  local list
  list=$(printf ',"%s"' "$@")
  echo "[${list#,}]"
}

# test_project SOURCES NAME [CMAKE_OPTION...]      Builds a CMake project in $work/NAME, and tests it.
test_project() {
  quietly cmake -G Ninja -S "$1" -B "$work/$2" "${@:3}"
  quietly cmake --build "$work/$2" --parallel "$jobs"
  quietly ctest --test-dir "$work/$2" --output-on-failure --no-tests=error --parallel 16
  echo "$2: $(grep 'tests passed' "$work/log")"
}

# Installs those of the named Debian packages that are missing. A name may hold a *.
# Without apt, or without the right to use it, this names the packages and succeeds: the programs
# and libraries may have been installed in another way.
install_packages() {
  local package status missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This machine has no apt, so nothing is installed. This step uses what Debian calls: $*" >&2
    return 0
  fi
  for package; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
    grep -qx installed <<<"$status" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "There is no sudo. If this step fails, ask root to run: apt-get install ${missing[*]}" >&2
    return 0
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian's packages of the libraries that pipecheck and its tests link. That of simdjson is not
# among them, since it has no static library and ci/cross builds its own.
libraries=(libcli11-dev nlohmann-json3-dev libpugixml-dev libfmt-dev libmd-dev libutfcpp-dev
  libkainjow-mustache-dev libyaml-cpp-dev robin-map-dev libgtest-dev libgmock-dev librapidcheck-dev)

install_build_packages() {
  install_packages g++ cmake ninja-build ccache cmark-gfm python3 libsimdjson-dev "${libraries[@]}"
}

# conda_prefix NAME PACKAGE...      or NAME --file ENVIRONMENT_FILE
# Installs conda-forge's newest packages of these names into build/conda/NAME, and prints that path.
conda_prefix() {
  local log prefix=$PWD/build/conda/$1
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "${*:2}" ]]; then
    command -v micromamba >/dev/null || fail "micromamba is needed, to fetch from conda-forge: ${*:2}" 2
    rm -rf "$prefix"
    # Its --quiet would hide the errors too.
    log=$(micromamba create --yes --prefix "$prefix" --channel conda-forge "${@:2}" 2>&1) || fail "$log"
    echo "${*:2}" >"$prefix/.packages"
  fi
  echo "$prefix"
}

# debian_files FOLDER ARCHITECTURE PACKAGE...      or FOLDER source PACKAGE
# Unpacks Debian packages into a folder without installing them, unless it already holds them.
debian_files() (
  folder=$(realpath --canonicalize-missing "$1") architecture=$2 packages=("${@:3}")
  [[ $(cat "$folder/.packages" 2>/dev/null) != "${*:2}" ]] || exit 0
  command -v apt-get >/dev/null || fail "apt is needed, to fetch ${packages[*]} ($architecture)" 2

  make_work_folder
  chmod 755 "$work"
  mkdir -p "$work"/{lists/partial,files,sources} "$folder"
  ((EUID != 0)) || chown _apt "$work/files" # Root's apt downloads as that user.
  apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o Dir::State::status=/dev/null
    -o "Dir::Cache=$work")

  if [[ $architecture == source ]]; then
    install_packages dpkg-dev
    shopt -s nullglob
    for file in /etc/apt/sources.lis[t] /etc/apt/sources.list.d/*.{list,sources}; do
      sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' "$file" >"$work/sources/${file##*/}"
    done
    apt+=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources")
    "${apt[@]}" update
    (cd "$work/files" && "${apt[@]}" source --download-only "${packages[@]}")
    rm -r "$folder"
    quietly dpkg-source --extract --no-copy "$work"/files/*.dsc "$folder"
  else
    apt+=(-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
    "${apt[@]}" update
    (cd "$work/files" && "${apt[@]}" download "${packages[@]}")
    for deb in "$work"/files/*.deb; do dpkg-deb --extract "$deb" "$folder"; done
  fi
  echo "${*:2}" >"$folder/.packages"
)
