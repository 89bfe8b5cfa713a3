package cmd

import "github.com/spf13/cobra"

func newDrainCommand(*terminal) *cobra.Command { return nil } // PENDING
