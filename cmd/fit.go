package cmd

import "github.com/spf13/cobra"

func newFitCommand(*terminal) *cobra.Command { return nil } // PENDING
