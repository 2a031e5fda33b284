package main

import "github.com/spf13/cobra"

func (p *process) filingsCommand() *cobra.Command {
	return group("filings", "Keep and search company filings")
}
