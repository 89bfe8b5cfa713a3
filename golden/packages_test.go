//go:build packages

package golden

import (
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// installedShell runs a script in dir. Its PATH lacks the novacalc that TestMain provides.
func installedShell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	shell := exec.Command("bash", "-euo", "pipefail", "-c", script)
	shell.Dir = dir
	shell.Env = slices.Concat(os.Environ(), []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C.UTF-8"}, env)
	var problems strings.Builder
	shell.Stderr = &problems
	output, err := shell.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, output, &problems)
	}
	return string(output)
}

func wantInOutput(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in:\n%s", text, output)
		}
	}
}

// checkMainJob uses an installed novacalc outside the checkout. The figures are
// those of Red Hat's worked example, whose hosts take 91 guests each.
func checkMainJob(t *testing.T, env ...string) {
	t.Helper()
	dir := t.TempDir()
	writeText(t, filepath.Join(dir, "cloud.yaml"), "hosts: [{name: hci, count: 3, ram_gb: 256, cores: 56, osds: 10}]\n")
	wantInOutput(t, installedShell(t, dir, "novacalc 256 56 10 2 0.1 -o nova.conf", env...), "reserved_host_memory_mb = 75000")
	wantInOutput(t, installedShell(t, dir, "novacalc fit -i cloud.yaml m1.small", env...), "Room for 273 more m1.small")
	wantInOutput(t, installedShell(t, dir, "novacalc report -i cloud.yaml", env...), "<b>273</b>", "</html>")
}

// packagedFiles are in both formats, which differ in where zsh looks.
func packagedFiles() []string {
	return []string{
		"/usr/bin/novacalc",
		"/usr/lib/systemd/system/novacalc-idle-sample.service",
		"/usr/share/bash-completion/completions/novacalc",
		"/usr/share/fish/vendor_completions.d/novacalc.fish",
		"/usr/share/man/man1/novacalc.1.gz",
		"/usr/share/man/man1/novacalc-idle-sample.1.gz",
		"/usr/share/novacalc/inventory.schema.json",
	}
}

func TestPackages(t *testing.T) {
	build := func(t *testing.T, dist string) (checksums string) {
		return installedShell(t, "..", ".release/build linux/"+runtime.GOARCH, "PATH="+os.Getenv("PATH"), "DIST="+dist, "VERSION=v1.2.3")
	}
	dist := t.TempDir()
	checksums := build(t, dist)
	binary := "novacalc_1.2.3_linux_" + runtime.GOARCH

	t.Run("checksums", func(t *testing.T) {
		wantInOutput(t, installedShell(t, dist, "sha256sum -c SHA256SUMS"), binary+": OK", binary+".deb: OK", binary+".rpm: OK")
	})
	t.Run("reproducible", func(t *testing.T) {
		if again := build(t, t.TempDir()); again != checksums {
			t.Errorf("one build gives\n%sand the next\n%s", checksums, again)
		}
	})
	t.Run("static", func(t *testing.T) {
		file, err := elf.Open(filepath.Join(dist, binary))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = file.Close() }() // only read
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the binary needs a dynamic loader")
		}
	})
	t.Run("rpm", func(t *testing.T) {
		wantInOutput(t, installedShell(t, dist, "rpm -qp --qf '%{NAME} %{VERSION}' *.rpm"), "novacalc 1.2.3")
		wantInOutput(t, installedShell(t, dist, "rpm -qpl *.rpm"), append(packagedFiles(), "/usr/share/zsh/site-functions/_novacalc")...)
	})
	t.Run("deb", func(t *testing.T) { checkDeb(t, dist) })
}

func checkDeb(t *testing.T, dist string) {
	if _, err := os.Stat("/usr/bin/novacalc"); err == nil {
		t.Fatal("novacalc is installed here, and this test would replace and remove it")
	}
	dpkg := "dpkg"
	if os.Geteuid() != 0 {
		dpkg = "sudo dpkg"
	}
	files := append(packagedFiles(), "/usr/share/zsh/vendor-completions/_novacalc")
	// Container images often tell dpkg to drop man pages.
	installedShell(t, dist, dpkg+" --path-include='/usr/share/man/*' --install *.deb")
	defer func() {
		installedShell(t, dist, dpkg+" --purge novacalc")
		for _, file := range append(files, "/usr/share/novacalc") {
			if _, err := os.Stat(file); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("%s is left after removal", file)
			}
		}
	}()

	installedShell(t, "/", "ls "+strings.Join(files, " "))
	checkMainJob(t)
	wantInOutput(t, installedShell(t, "/", "novacalc --version"), "version 1.2.3")
	wantInOutput(t, installedShell(t, "/", "man novacalc-fit"), "NOVACALC-FIT(1)", "--at-least N", "novacalc 1.2.3")
	if readText(t, "/usr/share/novacalc/inventory.schema.json") != readText(t, "../docs/inventory.schema.json") {
		t.Error("the packaged schema differs from the one in docs")
	}
	if links, _ := filepath.Glob("/etc/systemd/system/*/novacalc-*"); len(links) > 0 {
		t.Errorf("the sampler is enabled: %s", links)
	}
	const pressTab = `set +eu
		source /usr/share/bash-completion/bash_completion
		_completion_loader novacalc
		COMP_WORDS=(novacalc fail) COMP_CWORD=1 COMP_LINE='novacalc fail' COMP_POINT=13
		$(complete -p novacalc | sed -E 's/.*-F (\S+).*/\1/')
		echo "${COMPREPLY[@]}"`
	wantInOutput(t, installedShell(t, "/", pressTab), "failover")
}

// TestGoInstall sees only what is committed, as a user would.
func TestGoInstall(t *testing.T) {
	repository, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	installedShell(t, t.TempDir(), `git clone --quiet "file://$REPOSITORY" clone && cd clone && go install . && cd .. && rm -rf clone`,
		"PATH="+os.Getenv("PATH"), "REPOSITORY="+repository, "GOBIN="+bin)
	checkMainJob(t, "PATH="+bin+":/usr/bin:/bin")
}
