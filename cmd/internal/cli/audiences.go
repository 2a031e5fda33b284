package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/input"
)

func (p *Process) audiencesCommand() *cobra.Command {
	list := p.appCommand("list", "List the audiences, with their sizes and filters", func(c call) error {
		all, err := c.Audiences.List(c.ctx)
		return show(p, all, err, func(all []audience.Audience) {
			for _, a := range all {
				p.printf("%s", audienceLine(a))
			}
		})
	})
	showOne := p.appCommand("show NAME", "Show how many of an audience have opted in to each topic", func(c call) error {
		found, err := c.Audiences.Get(c.ctx, c.args[0])
		return show(p, found, err, p.printAudience)
	})
	remove := p.appCommand("delete NAME", "Delete an audience", func(c call) error {
		return p.confirm(c.Audiences.Delete(c.ctx, c.actor, audience.Deletion{Name: c.args[0]}), "Deleted %s.", c.args[0])
	})
	return group("audiences", "Keep named groups of followers, for pushes, schedules and reports",
		p.audiencesSetCommand(), p.withJSON(list, "print JSON"), p.withJSON(showOne, "print JSON"), remove)
}

func (p *Process) audiencesSetCommand() *cobra.Command {
	var d audience.Definition
	command := p.appCommand("set NAME", "Create or replace an audience", func(c call) error {
		d.Name = c.args[0]
		saved, err := c.Audiences.Put(c.ctx, c.actor, d)
		return show(p, saved, err, p.printAudience)
	})
	command.Long = command.Short + ". A follower must meet every flag that is given,\n" +
		"each by any of its values, which commas separate."
	command.Example = "  wxadvisor audiences set 金卡客户 --tiers 金卡,白金 --grades C3,C4,C5"
	versionFlag(command, &d.Version)
	flags := command.Flags()
	list := func(values *[]string, name, usage string) {
		flags.Func(name, usage, func(text string) error {
			items := input.Split(text)
			if len(items) == 0 { // an unset shell variable must not widen the audience
				return errors.New("it needs at least one value")
			}
			*values = append(*values, items...)
			return nil
		})
	}
	list(&d.Tiers, "tiers", "service `TIERS`")
	list(&d.Grades, "grades", "risk `GRADES`, C1 to C5")
	list(&d.Advisers, "advisers", "advisers' `NAMES`, as in the file of clients")
	list(&d.Tags, "tags", "WeChat `TAGS`")
	list(&d.Holders, "holders", "those who hold one of these `CODES`")
	list(&d.Portfolios, "portfolios", "those who subscribe to one of these model `PORTFOLIOS`")
	flags.Func("agreement-ends-within", "those whose agreement ends within `DAYS`", func(text string) (err error) {
		if d.AgreementEndsWithin, err = strconv.Atoi(text); err != nil || d.AgreementEndsWithin < 1 {
			return errors.New("it must be a whole number, from 1")
		}
		return nil
	})
	return command
}

func audienceLine(a audience.Audience) string {
	size := "not counted"
	if a.Size != nil {
		size = fmt.Sprint(*a.Size, " followers")
	}
	filter, _ := json.Marshal(a.Filter) // texts and a number always encode
	return fmt.Sprintf("%s\t%s\t%s", a.Name, size, filter)
}

func (p *Process) printAudience(a audience.Audience) {
	p.printf("%s", audienceLine(a))
	for _, topic := range follower.AllTopics() {
		p.printf("Opted in to %s: %d", topic, a.OptedIn[topic])
	}
}
