package app

import (
	"context"
	"errors"
	"slices"

	"wxadvisor/internal/ops/checklist"
	"wxadvisor/internal/ops/rehearsal"
)

// wireChecklist wires what tries out the rest.
func (a *App) wireChecklist(context.Context) error {
	a.Rehearsals = &rehearsal.Service{
		Sender: rehearsal.Sender{Advice: a.Advice, Jobs: a.Jobs, Outbox: a.Outbox},
		Audit:  a.Audit, WithParts: a.withRehearsalParts, Redactor: a.Redactor,
	}
	a.Checklist = &checklist.Service{
		DB: a.DB, Jobs: a.Jobs, Audit: a.Audit, Staff: a.Staff, Clients: a.Clients, Account: a.Account,
		Schedules: a.Schedules, Rehearsals: a.Rehearsals, Diagnose: a.Diagnose, Redactor: a.Redactor,
	}
	return nil
}

// withRehearsalParts works on a copy of the app, so that what a rehearsal opens is closed when it ends.
func (a *App) withRehearsalParts(use func(rehearsal.Parts) error) error {
	prices, err := a.MarketOptions()
	if err != nil {
		return err
	}
	own, remote := *a, a.Config.MCP.Remote
	own.closers = nil
	err = use(rehearsal.Parts{
		Market: prices, Strategies: own.strategiesOver, Followers: a.WeChat,
		RemoteFeed: remote.URL != "" && slices.Contains(remote.Tools, "get_daily_bars"),
	})
	return errors.Join(err, own.close())
}
