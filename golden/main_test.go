// Package golden tests novacalc from the outside: as scripts, as its own
// documentation, and against real Nova.
package golden

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/novacalc/novacalc/cmd"
)

// TestMain puts a novacalc command on the PATH of every test in this package.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"novacalc": func() { os.Exit(cmd.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}
