# shellcheck shell=bash
# shellcheck source=scripts/lib/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

# Tools that Debian does not package live here, shared by all of a user's checkouts.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/unspool-dev
venv=$cache/venv
# scripts/setup/compilers makes this folder if the machine has no Go that is new enough.
PATH=$cache/go/bin:$PATH

# Installs scripts/packages/python.txt into an environment that also sees Debian's packages.
install_python_packages() {
  local list=scripts/packages/python.txt
  if cmp -s "$list" "$venv/installed.txt" && "$venv/bin/python" -c 'import pip' 2> /dev/null; then
    return
  fi
  echo "Installing $list into $venv" >&2
  install_packages <(echo ca-certificates python3-venv)
  /usr/bin/python3 -m venv --system-site-packages "$venv"
  "$venv/bin/python" -m pip install --quiet --requirement "$list" >&2
  cp "$list" "$venv/installed.txt"
}

# install_from_conda_forge PREFIX SPEC...: makes PREFIX hold those packages and nothing else.
install_from_conda_forge() {
  local prefix=$1 specs=("${@:2}")
  if [[ $(cat "$prefix/.installed" 2> /dev/null) == "${specs[*]}" ]]; then return; fi
  install_python_packages
  echo "Installing ${specs[*]} into $prefix" >&2
  rm -rf "$prefix"
  "$venv/bin/python" scripts/lib/conda_forge.py "$cache/conda" "$prefix" "${specs[@]}" >&2
  echo "${specs[*]}" > "$prefix/.installed"
}

# configure PRESET [-DNAME=VALUE...]: runs CMake, unless build/PRESET already has those settings.
configure() {
  local setting current=true
  [[ -e build/$1/build.ninja ]] || current=false
  for setting in "${@:2}"; do
    setting=${setting#-D}
    grep -qsx "${setting%%=*}:[A-Z]*=${setting#*=}" "build/$1/CMakeCache.txt" || current=false
  done
  $current || cmake --preset "$@" --log-level=WARNING > /dev/null
}
