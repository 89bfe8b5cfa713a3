package cmd

import "github.com/spf13/cobra"

func newUsageCommand(*terminal) *cobra.Command { return nil } // PENDING
