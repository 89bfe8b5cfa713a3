package cmd

import "github.com/spf13/cobra"

func newInitCommand(*terminal) *cobra.Command { return nil } // PENDING
