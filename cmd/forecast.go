package cmd

import "github.com/spf13/cobra"

func newForecastCommand(*terminal) *cobra.Command { return nil } // PENDING
