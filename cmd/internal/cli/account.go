package cli

import (
	"github.com/spf13/cobra"

	"wxadvisor/internal/account"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
)

// importReport is an account.Report with its notes in English.
type importReport struct {
	account.Report
	Notes []string `json:"notes"`
}

func inEnglish(notes []*fault.Text) []string {
	if notes == nil {
		return nil
	}
	return collect.Map(notes, (*fault.Text).Error)
}

func (p *Process) accountCommand() *cobra.Command {
	command := p.appCommand("import", "Keep the account's menu, automatic replies and tags", func(c call) error {
		report, err := c.Account.Import(c.ctx, c.actor)
		return show(p, importReport{report, inEnglish(report.Notes)}, err, p.printImport)
	})
	command.Long = command.Short + `.
Run it before switching the server URL on, which stops the menu and the replies that were set in
WeChat's back office. Repeating it is safe: it removes no reply, and changes none that staff have edited.`
	return group("account", "Take over what was set up in WeChat's back office",
		checkFirst(p.withJSON(command, "print the report as JSON"), p.requireAccount))
}

func (p *Process) printImport(report importReport) {
	p.printf("Buttons: %d\nReplies: %d (%d new, %d updated)\nTags: %d, given %d times",
		report.Buttons, report.Replies, report.Added, report.Updated, report.Tags, report.Tagged)
	p.printNotes(report.Notes)
	if report.Buttons+report.Replies == 0 {
		p.printf("WeChat reports no menu or replies of the account's own. Whatever was imported before is kept.")
		return
	}
	p.printf("Staff edit the replies at /console/replies. After switching the server URL on, run `wxadvisor menu push`.")
}

func (p *Process) printNotes(notes []string) {
	if len(notes) > 0 {
		p.printf("To look at:")
	}
	for _, note := range notes {
		p.printf("  %s", note)
	}
}
