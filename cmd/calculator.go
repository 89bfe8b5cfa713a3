package cmd

import "github.com/spf13/cobra"

func newCalculatorCommand(*terminal) *cobra.Command { return &cobra.Command{Use: "novacalc"} } // PENDING
