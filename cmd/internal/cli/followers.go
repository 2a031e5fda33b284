package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/follower"
)

func (p *Process) followersCommand() *cobra.Command {
	sync := p.appCommand("sync", "Fetch the account's whole list of followers from WeChat", p.syncFollowers)
	return group("followers", "Keep the list of followers, their customer ids and their opt-ins",
		checkFirst(sync, p.requireAccount), p.followersImportCommand())
}

func (p *Process) syncFollowers(c call) error {
	found, err := follower.Sync(c.ctx, c.DB, c.actor, c.WeChat, p.Wall, func(soFar follower.SyncResult) {
		p.sayf("Fetched %d of %d.", soFar.Listed, soFar.Total)
	})
	rest := fmt.Sprintf("No longer following: %d", found.Left)
	if !found.Complete() {
		rest = fmt.Sprintf("WeChat counts %d followers but listed fewer, so nobody was marked as having left.", found.Total)
	}
	return p.confirm(err, "Following: %d (%d new)\n%s", found.Listed, found.Added, rest)
}

func (p *Process) followersImportCommand() *cobra.Command {
	var dryRun bool
	command := p.appCommand("import FILE", "Map customer ids to openids, and record opt-ins, from a CSV or Excel file",
		func(c call) error { return p.importFollowers(c, c.args[0], dryRun) })
	command.Long = fmt.Sprintf(`%s.

The columns are openid and any of customer_id (客户号), opt_in (订阅), topics (订阅主题)
and consent_date (同意日期). If any row is wrong, nothing is imported. Repeating an
import is safe. The limits are %d rows and %d MiB.`, command.Short, follower.MaxImportRows, follower.MaxImportBytes>>20)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and show what would change")
	return command
}

func (p *Process) importFollowers(c call, path string, dryRun bool) error {
	options := follower.ImportOptions{DryRun: dryRun, Wall: p.Wall}
	done, err := readFile(path, func(file io.Reader) (follower.ImportResult, error) {
		return follower.Import(c.ctx, c.DB, c.actor, file, options)
	})
	if err != nil {
		return err
	}
	p.printf("People: %d (%d new)\nCustomer ids set: %d\nOpted in: %d\nOpted out: %d\nKept out by their own or a later opt-out: %s",
		done.People, done.Added, done.Mapped, done.OptedIn, done.OptedOut, done.KeptOut)
	if len(done.KeptIn) > 0 {
		p.printf("Kept in by a later opt-in: %s", done.KeptIn)
	}
	if len(done.Strangers) > 0 {
		p.printf("Check, as they are not among the synced followers: %s", done.Strangers)
	}
	if len(done.Erased) > 0 {
		p.printf("Skipped, as their data was erased: %s", done.Erased)
	}
	if len(done.Duplicates) > 0 {
		p.sayf("Duplicate rows: %s", done.Duplicates)
	}
	if len(done.Skipped) > 0 {
		p.sayf("Rows with nothing to import: %s", done.Skipped)
	}
	if len(done.IgnoredColumns) > 0 {
		p.sayf("Columns ignored: %s", strings.Join(done.IgnoredColumns, ", "))
	}
	if dryRun {
		p.printf("This was a dry run: nothing was changed.")
	}
	return nil
}
