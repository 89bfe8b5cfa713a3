package cmd

import "github.com/spf13/cobra"

func newTuneCommand(*terminal) *cobra.Command { return nil } // PENDING
