package cmd

import "github.com/spf13/cobra"

func newImportCommand(*terminal) *cobra.Command { return nil } // PENDING
