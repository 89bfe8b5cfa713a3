package cmd

import "github.com/spf13/cobra"

func newExplainCommand(*terminal) *cobra.Command { return nil } // PENDING
