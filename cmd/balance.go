package cmd

import "github.com/spf13/cobra"

func newBalanceCommand(*terminal) *cobra.Command { return nil } // PENDING
