package cmd

import "github.com/spf13/cobra"

func newReportCommand(*terminal) *cobra.Command { return nil } // PENDING
