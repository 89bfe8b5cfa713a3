package cmd

import "github.com/spf13/cobra"

func newAuditCommand(*terminal) *cobra.Command { return nil } // PENDING
