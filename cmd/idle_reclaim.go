package cmd

import "github.com/spf13/cobra"

func newIdleReclaimCommand(*terminal) *cobra.Command { return &cobra.Command{Use: "reclaim"} } // PENDING
func newIdleRestoreCommand(*terminal) *cobra.Command { return &cobra.Command{Use: "restore"} } // PENDING
