// Command novacalc answers capacity questions about hyper-converged OpenStack hosts.
package main

import (
	"os"

	"github.com/novacalc/novacalc/cmd"
)

func main() {
	os.Exit(cmd.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
