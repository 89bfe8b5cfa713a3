package cmd

import "github.com/spf13/cobra"

func newPlaceCommand(*terminal) *cobra.Command { return nil } // PENDING
