# shellcheck shell=bash
# What the scripts share: installing packages, configuring and building. Nothing here reads the
# standard input, writes to the standard output or changes directory, as those belong to tlua.
# The caller sets root, the top of the checkout. TLUA_BUILD_DIR replaces its build folder.

: "${root:?}"
build_dir=${TLUA_BUILD_DIR:-$root/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }

# ---- Packages ----

# Prints the packages of the given tiers, one a line.
packages_in() {
  local tier package
  while read -r tier package _; do
    if [[ -n $tier && " $* " == *" $tier "* ]]; then echo "$package"; fi
  done <"$root/scripts/packages.txt"
}

# Says what the given packages are, for a system where they have other names.
describe_packages() {
  local package description
  while read -r _ package description; do
    if [[ -n $package && " $* " == *" $package "* ]]; then echo "  $description ($package)"; fi
  done <"$root/scripts/packages.txt" >&2
}

uses_apt() { have apt-get && have dpkg-query; }

# Prints those of the given packages that are not installed.
missing_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat='${db:Status-Status}:${Package} ' "$@" 2>/dev/null) || :
  for package; do
    if [[ " $installed" != *" installed:$package "* ]]; then echo "$package"; fi
  done
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if ((EUID != 0)); then
    have sudo || die "as root, run: apt-get install $*"
    apt=(sudo "${apt[@]}")
  fi
  say "installing $*"
  # One broken source fails the update, though the others may have all that is needed.
  "${apt[@]}" update || say "could not update every package list"
  "${apt[@]}" install --yes --no-install-recommends "$@" || die "could not install $*"
} </dev/null >&2

# Without apt there is no telling what is missing, so the packages are listed if a later step fails.
unchecked_packages=()

install_packages() {
  local missing
  if uses_apt; then
    mapfile -t missing < <(missing_packages "$@")
    if ((${#missing[@]})); then apt_install "${missing[@]}"; fi
  else
    unchecked_packages+=("$@")
  fi
}

install_tiers() {
  local packages
  mapfile -t packages < <(packages_in "$@")
  install_packages "${packages[@]}"
}

die_naming_packages() {
  say "$@"
  if ((${#unchecked_packages[@]})); then
    say "check that these are installed (their Debian names are in brackets):"
    describe_packages "${unchecked_packages[@]}"
  fi
  exit 1
}

# Takes a tier, and a command that installs packages in a folder, given the folder and the packages.
# Prints the tier's folder, in a cache that all checkouts share.
cached_tier() {
  local packages folder
  mapfile -t packages < <(packages_in "$1")
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/tlua/$1-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)
  if [[ ! -f $folder/complete ]]; then
    say "installing ${packages[*]} in $folder"
    rm -rf "$folder"
    "$2" "$folder" "${packages[@]}" || return
    touch "$folder/complete"
  fi
  echo "$folder"
}

conda_create() {
  quietly micromamba create --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

conda_folder() { cached_tier conda conda_create; }

# ---- Building ----

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  printf '%s\n' "$output" >&2
  return 1
}

# A build folder that was moved or copied with the checkout would go on building the old sources.
is_configured() {
  local cache=$build_dir/CMakeCache.txt
  [[ -f $cache && (-f $build_dir/build.ninja || -f $build_dir/Makefile) ]] &&
    [[ $(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$cache") -ef $root ]] &&
    [[ $(sed -n 's/^CMAKE_CACHEFILE_DIR:INTERNAL=//p' "$cache") -ef $build_dir ]]
}

# Takes CMake's options. A folder that is already configured keeps its generator and settings.
configure() {
  local options=(-S "$root" -B "$build_dir" "$@")
  if ! is_configured; then
    rm -rf "$build_dir"/{CMakeCache.txt,CMakeFiles,Makefile,build.ninja}
    if have ninja; then options+=(-G Ninja); fi
  fi
  quietly cmake "${options[@]}" || die_naming_packages "could not configure $build_dir"
}

job_count() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || echo 2)}"; }

# Takes the targets. Progress shows only on a terminal.
build() {
  local command=(cmake --build "$build_dir" --parallel "$(job_count)" --target "$@")
  [[ -t 2 ]] || command=(quietly "${command[@]}")
  "${command[@]}" </dev/null >&2 || die_naming_packages "the build failed"
}

# Runs a command while no other script works on the build folder, as in `run a.lua | run b.lua`.
exclusively() {
  mkdir -p "$build_dir"
  {
    if have flock; then flock 9; fi
    "$@"
  } 9>"$build_dir/scripts.lock"
}
