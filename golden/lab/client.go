package lab

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// WarmClient gives a value for PATH in which openstack is the real client, forked from a process that has done its imports.
func WarmClient(t testing.TB) string {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, program := t.TempDir(), filepath.Join(filepath.Dir(scriptPath(t)), "cloudlab", "warm_client.py")
	listener, err := net.ListenUnix("unixpacket", &net.UnixAddr{Name: filepath.Join(dir, "socket")})
	must(err)
	file, err := listener.File()
	must(err)
	listener.SetUnlinkOnClose(false)
	server := exec.CommandContext(t.Context(), "/usr/bin/python3", "-I", program, "serve")
	server.ExtraFiles, server.Stderr = []*os.File{file}, os.Stderr
	must(server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	must(file.Close())
	must(listener.Close())
	shim := fmt.Appendf(nil, "#!/bin/sh\nexec /usr/bin/python3 -IS %q call %q \"$@\"\n", program, listener.Addr())
	must(os.WriteFile(filepath.Join(dir, "openstack"), shim, 0o700))
	return dir + string(os.PathListSeparator) + os.Getenv("PATH")
}
