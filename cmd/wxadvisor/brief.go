package main

import "github.com/spf13/cobra"

func (p *process) briefCommand() *cobra.Command {
	return group("brief", "Write a cited investment brief")
}
