# Sourced by the release checks: a bare Debian 12 under build/, which leaves this system as it is.
# shellcheck shell=bash
source scripts/install.sh

# Makes the system in the folder $BARE, with a user "guest" who has sudo.
make_bare_debian() {
  install_packages debootstrap git
  as_root rm -rf --one-file-system "$BARE"
  as_root mkdir -p "$BARE"
  as_root debootstrap --variant=minbase --include=sudo bookworm "$BARE" \
    ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
  as_root cp --dereference /etc/hosts /etc/resolv.conf "$BARE/etc/"
  # A package mirror may need the authorities that this system has been told to trust.
  as_root mkdir -p "$BARE/usr/local/share/ca-certificates"
  as_root find /usr/local/share/ca-certificates -name '*.crt' \
    -exec cp -t "$BARE/usr/local/share/ca-certificates" {} +
  as_root chroot "$BARE" useradd --create-home guest
  as_root tee "$BARE/etc/sudoers.d/guest" >/dev/null <<<'guest ALL=(ALL) NOPASSWD:SETENV: ALL
Defaults env_keep += "http_proxy https_proxy no_proxy"'
}

# Puts the committed tree in the guest's ~/bayesift, in place of what was there.
give_guest_the_tree() {
  as_root rm -rf --one-file-system "$BARE/home/guest/bayesift"
  git archive --prefix=bayesift/ HEAD | as_root chroot --userspec=guest "$BARE" tar -xC /home/guest
}

# as_guest SCRIPT: runs it in ~/bayesift. Its mounts and processes end with it.
as_guest() {
  # shellcheck disable=SC2016
  as_root unshare --mount --pid --fork --kill-child bash -ec '
    mount --bind "$1" "$1"
    mount -t proc proc "$1/proc"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
    mount -t tmpfs tmpfs "$1/dev/shm"
    chroot "$1" sudo -Hu guest LANG=C.UTF-8 bash -eo pipefail -c "cd ~/bayesift; $2"
  ' - "$BARE" "$1"
}
