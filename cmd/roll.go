package cmd

import "github.com/spf13/cobra"

func newRollCommand(*terminal) *cobra.Command { return nil } // PENDING
