package cmd

import "github.com/spf13/cobra"

func newRulesCommand(*terminal) *cobra.Command { return nil } // PENDING
