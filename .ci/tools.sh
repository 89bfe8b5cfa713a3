# Installs what .ci/run needs, unless it is there already.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/novacalc-ci
PATH=$tools/bin:$PATH:$tools/conda/bin

golangci_lint_version=2.15.0
conda_packages=(ruff=0.16.9 mypy=2.3.0 highs)
debian_packages=(
  gcc libc6-dev                                                      # race
  python3-nova python3-placement python3-yaml debootstrap            # oracle
  python3-keystone python3-glance python3-fixtures python3-werkzeug  # lab
  python3-openstackclient shellcheck
  coinor-cbc ganeti-htools                                           # peers
  prometheus prometheus-node-exporter                                # prometheus
  chromium fonts-dejavu-core poppler-utils                           # browser
  ceph-base ceph-mon ceph-mgr ceph-osd                               # ceph
  rpm man-db bash-completion                                         # packages
)

install_golangci_lint() {
  [ "$(golangci-lint version --short 2>/dev/null)" = "$golangci_lint_version" ] ||
    GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_lint_version"
}

install_conda_tools() {
  local wanted="${conda_packages[*]}"
  [ "$(cat "$tools/conda/wanted" 2>/dev/null)" != "$wanted" ] || return 0
  command -v micromamba >/dev/null || { echo "CI needs micromamba, to install $wanted"; return 1; }
  rm -rf "$tools/conda"
  micromamba create --quiet --yes --prefix "$tools/conda" --override-channels --channel conda-forge "${conda_packages[@]}"
  echo "$wanted" >"$tools/conda/wanted"
}

install_debian_packages() {
  local package missing=() root=()
  for package in "${debian_packages[@]}"; do
    [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The oracle's second Nova, in a folder of its own; golden/oracle/debian13 runs it.
install_debian13_nova() {
  local folder=$tools/trixie mirror root=()
  [ ! -e "$folder.installed" ] || return 0
  install_debian_packages
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [ -n "$mirror" ] || { echo "apt has no Debian mirror to install Debian 13 from"; return 1; }
  mkdir -p "$tools"
  "${root[@]}" rm -rf --one-file-system "$folder"
  "${root[@]}" debootstrap --variant=minbase trixie "$folder" "$mirror" >/dev/null &&
    "${root[@]}" chroot "$folder" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      -o Dpkg::Options::=--force-unsafe-io python3-nova python3-placement python3-yaml >/dev/null &&
    touch "$folder.installed"
}
