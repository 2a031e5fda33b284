package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
)

func (p *Process) clientsCommand() *cobra.Command {
	showOne := p.appCommand("show ID", "Show a client, by customer id or openid", func(c call) error {
		found, err := c.Clients.Open(c.ctx, c.actor, c.args[0])
		return show(p, found, err, p.printClient)
	})
	var userID string
	erase := p.appCommand("erase --user ID", "Delete what need not be kept about a person, and stop using the rest",
		func(c call) error {
			_, err := c.Clients.Erase(c.ctx, c.actor, client.ErasureRequest{UserID: userID})
			return p.confirm(err, "Erased %s and opted them out. The record of what they were told is kept.", userID)
		})
	requiredFlag(erase, &userID, "user", "their customer `ID` or openid")
	return group("clients", "Keep clients' agreements and risk grades, bind them to followers, and erase them",
		p.clientsSetCommand(), p.withJSON(showOne, "print JSON"), p.clientsInviteCommand(),
		p.clientsFindCommand(), p.clientsCorrectCommand(), erase,
		p.importTableCommand((*client.Service).ImportClients, client.MaxImportRows, client.MaxImportBytes,
			"Set clients' terms from a CSV or Excel file",
			"The columns are customer_id and any of name, phone, tier, agreement, agreement_from,\n"+
				"agreement_until, grade, grade_until and adviser."))
}

func (p *Process) clientsSetCommand() *cobra.Command {
	var change client.Change
	command := p.appCommand("set CUSTOMER_ID", "Set a client's terms, name and phone number", func(c call) error {
		change.CustomerID = c.args[0]
		changed, err := c.Clients.Set(c.ctx, c.actor, change)
		return show(p, changed, err, p.printClient)
	})
	command.Long = command.Short + ". What is not given stays as it is,\n" +
		"and an empty value clears it. Earlier terms are kept as history."
	optional := func(field **string, name, usage string) {
		command.Flags().Func(name, usage, func(value string) error { *field = &value; return nil })
	}
	optional(&change.Agreement, "agreement", "the agreement's `NUMBER`")
	optional(&change.AgreementFrom, "agreement-from", "the agreement's first `DATE`, as in 2026-06-30")
	optional(&change.AgreementUntil, "agreement-until", "the agreement's last `DATE`")
	optional(&change.Grade, "grade", "the risk `GRADE`, C1 to C5")
	optional(&change.GradeUntil, "grade-until", "the grade's last `DATE`")
	optional(&change.Adviser, "adviser", "the adviser's `NAME`")
	optional(&change.Tier, "tier", "the service `TIER`, such as 金卡")
	optional(&change.Name, "name", "the client's `NAME`")
	optional(&change.Phone, "phone", "their phone `NUMBER`")
	versionFlag(command, &change.Version)
	return command
}

func (p *Process) clientsFindCommand() *cobra.Command {
	const short = "Find clients by part of a name, or a phone number or its last digits"
	return p.withJSON(p.appCommand("find TEXT", short, func(c call) error {
		found, err := c.Clients.Find(c.ctx, c.actor, client.Search{Text: c.args[0]})
		return show(p, found, err, func(found client.Found) {
			for _, card := range found.Clients {
				p.printf("%s\t%s\t%s\t%s\t%s", card.CustomerID, card.Name, card.Phone, card.Tier, card.Adviser)
			}
			if found.More {
				p.sayf("These are the first %d.", client.MaxFound)
			}
		})
	}), "print JSON")
}

func (p *Process) clientsCorrectCommand() *cobra.Command {
	var correction client.Correction
	command := p.appCommand("correct ID", "Correct or clear a follower's customer id", func(c call) error {
		correction.UserID = c.args[0]
		corrected, err := c.Clients.Correct(c.ctx, c.actor, correction)
		return show(p, corrected, err, p.printClient)
	})
	command.Long = command.Short + ". ID is their openid or their present customer id.\n" +
		"Imported holdings stay with each customer id, and the follower's own entries with them."
	command.Flags().StringVar(&correction.CustomerID, "customer-id", "", "the right customer `ID`")
	command.Flags().BoolVar(&correction.Clear, "clear", false, "leave them without one")
	return command
}

func (p *Process) printClient(c client.Client) {
	p.printf("Customer id: %s\nOpenid: %s\nStanding: %s", c.CustomerID, c.OpenID, c.Standing)
	if c.Name != "" || c.Phone != "" {
		p.printf("Name: %s\nPhone: %s", c.Name, c.Phone)
	}
	for _, v := range c.History {
		p.printf("Terms set %s by %s: agreement %q from %q until %q, grade %q until %q, adviser %q, tier %q",
			v.SetAt.Format(time.DateTime), v.SetBy,
			v.Agreement, v.AgreementFrom, v.AgreementUntil, v.Grade, v.GradeUntil, v.Adviser, v.Tier)
	}
	for _, b := range c.Bindings {
		until := "now"
		if !b.Until.IsZero() {
			until = b.Until.Format(time.DateTime)
		}
		if b.Mistaken {
			until += " (a mistake)"
		}
		p.printf("Bound %s to %s by %s, from %s until %s",
			b.OpenID, b.CustomerID, b.Source, b.From.Format(time.DateTime), until)
	}
}

func (p *Process) clientsInviteCommand() *cobra.Command {
	var withQR bool
	var lifetime time.Duration
	const short = "Make the one-use code with which a follower binds to a client"
	command := p.appCommand("invite CUSTOMER_ID", short, func(c call) error {
		request := client.InvitationRequest{CustomerID: c.args[0], Lifetime: lifetime.String(), QR: withQR}
		invitation, err := c.Clients.Invite(c.ctx, c.actor, request)
		return show(p, invitation, err, func(i client.Invitation) {
			p.printf("Code: %s\nThe client sends: 绑定 %[1]s\nExpires: %s", i.Code, i.ExpiresAt.Format(time.RFC3339))
			if i.QR != nil {
				p.printf("QR content: %s\nQR image: %s", i.QR.Content, i.QR.ImageURL)
			}
		})
	})
	command.Flags().BoolVar(&withQR, "qr", false, "also ask WeChat for a QR code that carries it")
	command.Flags().DurationVar(&lifetime, "lifetime", client.DefaultLifetime, "how long it lasts, from 1m to 720h")
	return command
}

func (p *Process) ratingsCommand() *cobra.Command {
	return group("ratings", "Keep instruments' risk ratings",
		p.appCommand("set CODE RATING", "Rate an instrument R1 to R5, or none", func(c call) error {
			rating, err := c.Clients.Rate(c.ctx, c.actor, client.RatingChange{Code: c.args[0], Rating: c.args[1]})
			return p.confirm(err, "%s\t%s", rating.Code, rating.Risk)
		}),
		p.appCommand("list", "List the rated instruments", func(c call) error {
			ratings, err := c.Clients.Ratings(c.ctx)
			for _, rating := range ratings {
				p.printf("%s\t%s", rating.Code, rating.Risk)
			}
			return err
		}),
		p.importTableCommand((*client.Service).ImportRatings, client.MaxRatingsRows, client.MaxRatingsBytes,
			"Rate instruments from a CSV or Excel file", "The columns are code and rating."))
}

type tableImport func(
	*client.Service, context.Context, access.Actor, io.Reader, client.ImportOptions,
) (client.Imported, error)

func (p *Process) importTableCommand(apply tableImport, maxRows, maxBytes int, short, columns string) *cobra.Command {
	var options client.ImportOptions
	command := p.appCommand("import FILE", short, func(c call) error {
		done, err := readFile(c.args[0], func(file io.Reader) (client.Imported, error) {
			return apply(c.Clients, c.ctx, c.actor, file, options)
		})
		p.printRemarks("Skipped", done.Skipped, done.RowsSkipped)
		if len(done.IgnoredColumns) > 0 {
			p.printf("Ignored columns: %q", done.IgnoredColumns)
		}
		if err == nil && options.DryRun {
			defer p.printf("This was a dry run: nothing was changed.")
		}
		return p.confirm(err, "Listed: %d\nChanged: %d", done.Listed, done.Changed)
	})
	command.Long = fmt.Sprintf("%s.\n\n%s\nIf any row is wrong, nothing is imported. The limits are %d rows and %d MiB.",
		short, columns, maxRows, maxBytes>>20)
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "check the file and count what would change")
	return command
}
