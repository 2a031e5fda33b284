package main

import "github.com/spf13/cobra"

func (p *process) backcheckCommand() *cobra.Command { return group("backcheck", "") }
