package main

import (
	"fmt"
	"slices"
	"strings"
)

// pin is one version of one program, and where to get it.
type pin struct {
	name, version string
	condaPackage  string
	release       release
	// modfile, in test/traefik, pins a program that is compiled here.
	modfile string
}

func (p pin) String() string { return p.name + "@" + p.version }

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

// release is a maker's download. Its strings may hold {name}, {version}, {os} and {arch}.
type release struct {
	folder    string // URL
	file      string // a .tar.gz or .zip that holds the program, or else the program itself
	checksums string
	platforms []platform
}

var (
	linux       = []platform{{"linux", "amd64"}, {"linux", "arm64"}}
	linuxAndMac = slices.Concat(linux, []platform{{"darwin", "amd64"}, {"darwin", "arm64"}})
)

// pins lists a program's default version first.
var pins = []pin{
	fetched("etcd", "3.4.16", "etcd", github("etcd-io/etcd", "etcd-v{version}-{os}-{arch}.tar.gz", "SHA256SUMS", linux)),
	kubernetes("kube-apiserver", "kubernetes-server", linux),
	kubernetes("kube-controller-manager", "kubernetes-server", linux),
	kubernetes("kubectl", "kubernetes-client", linuxAndMac),
	fetched("helm", "4.2.0", "kubernetes-helm", release{"https://get.helm.sh/",
		"helm-v{version}-{os}-{arch}.tar.gz", "helm-v{version}-{os}-{arch}.tar.gz.sha256sum", linuxAndMac}),
	fetched("golangci-lint", "2.12.2", "golangci-lint", github("golangci/golangci-lint",
		"golangci-lint-{version}-{os}-{arch}.tar.gz", "golangci-lint-{version}-checksums.txt", linuxAndMac)),
	fetched("actionlint", "1.7.12", "actionlint", github("rhysd/actionlint",
		"actionlint_{version}_{os}_{arch}.tar.gz", "actionlint_{version}_checksums.txt", linuxAndMac)),
	fetched("prometheus", "2.34.0", "prometheus", github("prometheus/prometheus",
		"prometheus-{version}.{os}-{arch}.tar.gz", "sha256sums.txt", linuxAndMac)),
	fetched("kustomize", "5.8.1", "kustomize", release{"https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv{version}/",
		"kustomize_v{version}_{os}_{arch}.tar.gz", "checksums.txt", linuxAndMac}),
	fetched("tofu", "1.11.5", "opentofu", github("opentofu/opentofu", "tofu_{version}_{os}_{arch}.tar.gz", "tofu_{version}_SHA256SUMS", linuxAndMac)),
	fetched("terraform-provider-helm", "3.1.2", "terraform-provider-helm", release{"https://releases.hashicorp.com/{name}/{version}/",
		"{name}_{version}_{os}_{arch}.zip", "{name}_{version}_SHA256SUMS", linuxAndMac}),
	{name: "traefik", version: "3.8.3", modfile: "go.mod"},
	{name: "traefik", version: "3.7.23", modfile: "3.7.23.mod"},
	{name: "traefik", version: "3.7.11", modfile: "3.7.11.mod"},
	traefik("3.7.1"),
	traefik("3.6.12"),
	traefik("3.0.0"),
	traefik("2.11.2"),
}

func fetched(name, version, condaPackage string, from release) pin {
	return pin{name: name, version: version, condaPackage: condaPackage, release: from}
}

func github(project, file, checksums string, platforms []platform) release {
	return release{"https://github.com/" + project + "/releases/download/v{version}/", file, checksums, platforms}
}

func kubernetes(name, condaPackage string, platforms []platform) pin {
	return fetched(name, "1.34.3", condaPackage, release{"https://dl.k8s.io/release/v{version}/bin/{os}/{arch}/", "{name}", "{name}.sha256", platforms})
}

func traefik(version string) pin {
	return fetched("traefik", version, "traefik", github("traefik/traefik",
		"traefik_v{version}_{os}_{arch}.tar.gz", "traefik_v{version}_checksums.txt", linuxAndMac))
}

func findPin(arg string) (pin, error) {
	for _, p := range pins {
		if arg == p.name || arg == p.String() {
			return p, nil
		}
	}
	return pin{}, fmt.Errorf("%q is not a pinned program; choose from %s", arg, pinNames())
}

func pinNames() string {
	var names []string
	for _, p := range pins {
		names = append(names, p.String())
	}
	return strings.Join(names, ", ")
}
