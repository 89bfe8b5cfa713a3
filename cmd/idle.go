package cmd

import "github.com/spf13/cobra"

func newIdleCommand(*terminal) *cobra.Command { return nil } // PENDING
