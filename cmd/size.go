package cmd

import "github.com/spf13/cobra"

func newSizeCommand(*terminal) *cobra.Command { return nil } // PENDING
