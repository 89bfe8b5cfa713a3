//go:build lab

package runbook_test

import "testing"

// The files of lib share their variables, so they are checked as the scripts that they make up.
func TestShellcheck(t *testing.T) {
	for _, command := range [][]string{{"roll"}, {"drain", "hci-0"}, {"place", "m1.small=1"}} {
		t.Run(command[0], func(t *testing.T) {
			newBench(t, threeHosts, command...).expect("shellcheck plan.sh", 0)
		})
	}
}
