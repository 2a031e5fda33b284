package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/ops/rehearsal"
	"wxadvisor/internal/strategy"
)

const maxRehearsalWait = 10 * time.Minute

func (p *Process) rehearseCommand() *cobra.Command {
	var (
		requestType string
		request     rehearsal.Request
	)
	const short = "Run the whole chain for a test user, then with a broken feed and a broken model"
	command := p.appCommand("rehearse --user ID", short, func(c call) error { return p.rehearse(c, request) })
	command.Long = "Sends that user, and nobody else, three messages marked 演练, through the running `serve`.\n" +
		"The views are thrown away, and the faults exist only inside this command."
	flags := command.Flags()
	flags.StringVar(&request.User, "user", "", "the test user's customer `ID` or openid")
	flags.StringVar(&requestType, "type", string(strategy.Closing), "closing, intraday or position_change")
	flags.BoolVar(&request.DryRun, "dry-run", false, "stop before each send; `serve` need not be running")
	flags.DurationVar(&request.Wait, "wait", rehearsal.DefaultWait, "how long to wait for each send, and for its receipt")
	return checkFirst(command, func() (err error) {
		if request.User == "" {
			return errors.New("give --user, the customer id or openid of a colleague who follows the account")
		}
		if request.Wait <= 0 || request.Wait > maxRehearsalWait {
			return fmt.Errorf("--wait must be more than 0s and at most %s", maxRehearsalWait)
		}
		request.Type, err = strategy.ParseRequestType(requestType)
		return cmp.Or(err, p.requireAccount())
	})
}

func (p *Process) rehearse(c call, request rehearsal.Request) error {
	var runs, failed int
	err := c.Rehearsals.Play(c.ctx, c.actor, request, func(run rehearsal.Run) {
		p.printRun(run)
		if runs++; !run.Passed {
			failed++
		}
	})
	switch {
	case err != nil:
		return err
	case failed > 0:
		return fmt.Errorf("%d of %d runs failed; `wxadvisor doctor` may say why", failed, runs)
	case request.DryRun:
		p.printf("All %d runs passed. Nothing was sent.", runs)
	default:
		p.printf("All %d runs passed. Open the messages on the phone of %s, and follow their links.", runs, request.User)
	}
	return nil
}

func (p *Process) printRun(run rehearsal.Run) {
	p.printf("Run %d, with %s", run.Number, run.Scene)
	var total time.Duration
	for _, stage := range run.Stages {
		total += stage.Took
		p.printf("  %-12s %6d ms  %s", stage.Name, stage.Took.Milliseconds(), p.Redactor.Redact(stage.Detail.Message))
	}
	verdict := "passed"
	if !run.Passed {
		verdict = "FAILED"
	}
	p.printf("  %-12s %6d ms  %s\n", verdict, total.Milliseconds(), run.Verdict)
}
