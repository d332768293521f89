# shellcheck shell=bash
# Unpacks packages of any Debian release and architecture into a folder. It uses this machine's
# mirror and Debian's keys, needs no root, and leaves the machine's own apt state alone.

debian_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

mirror_of() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $1" | sed -n 1p
}

# open_archive FOLDER RELEASE ARCHITECTURE: points apt at it, for the rest of this shell.
open_archive() {
  local suffix mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  mkdir -p "$1"/{lists/partial,archives/partial,empty}
  : > "$1/status"
  for suffix in '' -security; do
    mirror=$(mirror_of "$(debian_release)$suffix")
    if [[ $mirror ]]; then echo "deb [signed-by=$keyring] $mirror $2$suffix main"; fi
  done > "$1/sources.list"
  archive=$1
  archive_options=(
    -qq -o "Dir::Etc::sourcelist=$1/sources.list" -o "Dir::Etc::sourceparts=$1/empty"
    -o "Dir::State=$1" -o "Dir::State::lists=$1/lists" -o "Dir::State::status=$1/status"
    -o "Dir::Cache=$1" -o "APT::Architecture=$3" -o "APT::Architectures=$3"
    -o Acquire::Languages=none -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
  )
  apt-get "${archive_options[@]}" update >&2
}

dependencies_of() {
  apt-cache "${archive_options[@]}" depends "$1" | sed -n 's/^ *Depends: //p'
}

download() { (cd "$archive/archives" && apt-get "${archive_options[@]}" download "$@" >&2); }

download_with_dependencies() {
  apt-get "${archive_options[@]}" install -y --download-only --no-install-recommends "$@" >&2
}

# unpack_downloads FOLDER: with /bin and /lib merged into /usr, and every link kept inside.
unpack_downloads() {
  local name link
  for name in bin sbin lib; do mkdir -p "$1/usr/$name" && ln -sfn "usr/$name" "$1/$name"; done
  for name in "$archive"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$name" |
      tar -x -C "$1" --keep-directory-symlink --no-same-owner --exclude=./usr/share/doc
  done
  while read -r -d '' link; do
    ln -sfnr "$1$(readlink "$link")" "$link"
  done < <(find "$1" -type l -lname '/*' -print0)
}
