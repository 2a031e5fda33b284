package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/ops/doctor"
)

// Diagnosis is the output of `doctor --json`.
type Diagnosis struct {
	OK     bool      `json:"ok"`
	Checks []Finding `json:"checks"`
}

// Finding is a doctor.Result in English, without secrets.
type Finding struct {
	Check  string        `json:"check"`
	Status doctor.Status `json:"status"`
	Detail string        `json:"detail"`
	Mend   string        `json:"mend,omitempty"`
}

func (p *Process) doctorCommand() *cobra.Command {
	var configErr error
	const short = "Check the installation, and say how to mend what is wrong"
	command := newCommand("doctor", short, func(ctx context.Context, _ []string) error {
		if configErr != nil {
			return p.printDiagnosis(doctor.Run(ctx, app.UnconfiguredChecks(configErr)))
		}
		results, err := p.Diagnose(ctx)
		if ctx.Err() != nil {
			return err
		}
		return errors.Join(p.printDiagnosis(results), err)
	})
	command.Long = "Sends no message and changes nothing. It exits non-zero if any check fails."
	// A configuration that does not load is a finding, not a reason to stop.
	command.PersistentPreRun = func(command *cobra.Command, args []string) { configErr = p.prepare(command, args) }
	return p.withJSON(command, "print the findings as JSON")
}

// printDiagnosis returns an error if any check has failed.
func (p *Process) printDiagnosis(results []doctor.Result) error {
	counts := make(map[doctor.Status]int)
	findings := make([]Finding, len(results))
	for i, r := range results {
		r = r.Redacted(p.Redactor)
		findings[i] = Finding{Check: r.Check, Status: r.Status, Detail: r.Detail.Message}
		if r.Mend != nil {
			findings[i].Mend = r.Mend.Message
		}
		counts[r.Status]++
	}
	if p.asJSON {
		encoder := json.NewEncoder(p.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(Diagnosis{OK: counts[doctor.Fail] == 0, Checks: findings}); err != nil {
			return err
		}
	} else {
		for _, r := range findings {
			p.printf("%-7s  %-16s  %s", r.Status, r.Check, r.Detail)
			if r.Mend != "" {
				p.printf("%25s  %s", "→", r.Mend)
			}
		}
		p.printf("\n%d ok, %d warn, %d fail, %d skipped",
			counts[doctor.OK], counts[doctor.Warn], counts[doctor.Fail], counts[doctor.Skipped])
	}
	if counts[doctor.Fail] > 0 {
		return fmt.Errorf("%d of %d checks failed", counts[doctor.Fail], len(results))
	}
	return nil
}
