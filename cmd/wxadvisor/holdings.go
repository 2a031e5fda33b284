package main

import "github.com/spf13/cobra"

func (p *process) holdingsCommand() *cobra.Command { return group("holdings", "") }
