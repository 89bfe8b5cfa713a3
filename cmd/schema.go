package cmd

import "github.com/spf13/cobra"

func newSchemaCommand(*terminal) *cobra.Command { return nil } // PENDING
