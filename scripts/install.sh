# Sourced by the other scripts: installs what is missing, on Debian 12, as root or through sudo.
# shellcheck shell=bash

# These are built for one processor, and the portable ones are not.
LIBRARY_PACKAGES=(
  libarchive-dev libboost1.81-dev libexpat1-dev libfmt-dev libhwy-dev libicu-dev libsimdjson-dev
  libstemmer-dev libxxhash-dev zlib1g-dev
)
GTEST_PACKAGES=(libgmock-dev libgtest-dev librapidcheck-dev)
PORTABLE_PACKAGES=(nlohmann-json3-dev wordnet-base)
BUILD_PACKAGES=(cmake g++ ninja-build "${LIBRARY_PACKAGES[@]}" "${PORTABLE_PACKAGES[@]}")

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages PACKAGE...
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. What is needed: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=900)
  as_root "${apt[@]}" update || echo "Going on with the package lists at hand." >&2
  as_root "${apt[@]}" install --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# Spark runs on whichever Java the machine has.
install_java() { command -v java >/dev/null || install_packages default-jre-headless; }

# install_python_tools VENV REQUIREMENTS
install_python_tools() {
  local venv=$1 requirements=$2
  cmp -s "$requirements" "$venv/installed.txt" && return
  install_packages python3-dev python3-venv ca-certificates
  echo "Installing the Python packages of $requirements in $venv" >&2
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$requirements"
  cp "$requirements" "$venv/installed.txt"
}
