# shellcheck shell=bash

# install_packages FILE...: installs the Debian packages listed in the files, if any is missing.
install_packages() {
  local wanted missing sudo=()
  if ! command -v dpkg-query > /dev/null; then
    echo "This is not Debian: install the equivalents of the packages in $* yourself." >&2
    return
  fi
  wanted=$(sed -e 's/#.*//' "$@" | xargs -n 1 | sort -u)
  mapfile -t missing < <(comm -23 - <(installed_packages) <<< "$wanted")
  if ((${#missing[@]} == 0)); then return; fi
  if ((EUID != 0)); then sudo=(sudo); fi
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated." >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "${missing[@]}" >&2
}

installed_packages() {
  dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u
}
