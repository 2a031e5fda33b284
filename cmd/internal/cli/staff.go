package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/templates"
)

func (p *Process) staffCommand() *cobra.Command {
	var member staff.Member
	add := p.appCommand("add LOGIN --role ROLE", "Add a login, with the password on standard input", func(c call) error {
		password, err := p.readPassword()
		if member.Login = access.CanonicalLogin(c.args[0]); err == nil {
			err = c.Staff.Add(c.ctx, c.actor, member, password)
		}
		return p.confirm(err, "added %s as %s", member.Login, member.Role)
	})
	requiredFlag(add, (*string)(&member.Role), "role", "the `ROLE`: admin, operator, adviser or auditor")
	add.Flags().StringVar(&member.UserID, "user", "", "their own customer `ID` or openid, for test sends")
	setName := p.appCommand("set-name LOGIN --name NAME", "Set the name and licence number under which a login signs",
		func(c call) error {
			login := access.CanonicalLogin(c.args[0])
			return p.confirm(c.Staff.SetByline(c.ctx, c.actor, login, member.Byline), "set the signature of %s", login)
		})
	const nameUsage = "their `NAME`, as followers read it"
	add.Flags().StringVar(&member.Byline.Name, "name", "", nameUsage)
	requiredFlag(setName, &member.Byline.Name, "name", nameUsage)
	for _, command := range []*cobra.Command{add, setName} {
		command.Flags().StringVar(&member.Byline.Licence, "licence", "", "an adviser's registration `NUMBER`")
	}
	return group("staff", "Manage the console's logins", add, setName,
		p.appCommand("list", "List the logins", p.listStaff),
		p.appCommand("reset-password LOGIN", "Set a login's password from standard input, and end its sessions",
			p.resetPassword))
}

func (p *Process) listStaff(c call) error {
	if err := c.actor.Authorise(access.ReadAudit); err != nil {
		return err
	}
	members, err := c.Staff.List(c.ctx)
	rows := []string{"LOGIN\tROLE\tSTATE\tUSER\tLAST LOGIN\tNAME\tLICENCE"}
	for _, m := range members {
		state, last := "enabled", "never"
		if m.Disabled {
			state = "disabled"
		}
		if !m.LastLogin.IsZero() {
			last = templates.Minute(m.LastLogin)
		}
		rows = append(rows, strings.Join([]string{
			m.Login, string(m.Role), state, cmp.Or(m.UserID, "-"), last,
			cmp.Or(m.Byline.Name, "-"), cmp.Or(m.Byline.Licence, "-"),
		}, "\t"))
	}
	return show(p, rows, err, p.printTable)
}

func (p *Process) resetPassword(c call) error {
	login := access.CanonicalLogin(c.args[0])
	password, err := p.readPassword()
	if err == nil {
		err = c.Staff.ResetPassword(c.ctx, c.actor, login, password)
	}
	return p.confirm(err, "reset the password of %s", login)
}

// readPassword reads the first line of standard input.
func (p *Process) readPassword() (string, error) {
	p.sayf("Reading the password from standard input.")
	line, err := bufio.NewReader(io.LimitReader(p.Stdin, 4<<10)).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("read the password: %w", err)
	}
	return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF"), nil
}
