package cmd

import "github.com/spf13/cobra"

func newFailoverCommand(*terminal) *cobra.Command { return nil } // PENDING
