package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/strategy"
)

const slotUsage = "a current `SLOT`, as in 2026-06-30 or 2026-06-30T10:30"

func (p *Process) writeViewCommand() *cobra.Command {
	var w review.Writing
	command := p.appCommand("write --code CODE --action ACTION --reason TEXT", "Publish your own view, and print its id",
		func(c call) error {
			view, err := c.Reviews.Write(c.ctx, c.actor, w)
			switch {
			case err != nil:
			case view.Proposed:
				p.sayf("It waits for another adviser's approval.")
			case view.Replaces != "":
				p.warnIfNoWorker(c, "The correction waits for one.")
			}
			return p.confirm(err, "%s", view.ID)
		})
	requiredFlag(command, &w.Code, "code", "the instrument's `CODE`")
	requiredFlag(command, (*string)(&w.Action), "action", "the direction: add, reduce or hold")
	requiredFlag(command, &w.Reason, "reason", "why, in Chinese")
	command.Flags().StringVar(&w.Replaces, "replaces", "", "the `ID` of the view that stands; those who got it are corrected")
	command.Flags().StringVar((*string)(&w.Slot), "slot", "", slotUsage)
	return command
}

func (p *Process) evidenceCommand() *cobra.Command {
	var slot string
	command := p.appCommand("evidence CODE", "Print an instrument's evidence and standing view as JSON", func(c call) error {
		grounds, err := c.Strategies.Grounds(c.ctx, strategy.GroundsQuery{Code: c.args[0], Slot: strategy.Slot(slot)})
		if err != nil {
			return err
		}
		encoded, err := json.MarshalIndent(grounds, "", "  ")
		return p.confirm(err, "%s", encoded)
	})
	command.Flags().StringVar(&slot, "slot", "", slotUsage)
	return command
}
