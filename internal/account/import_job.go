package account

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/jobs"
)

// ImportJob is an Import that runs in the service, since media and large tags take longer than a request may.
var ImportJob = jobs.Sole[struct{}, Report]{Name: "import_account", Action: access.ImportAccount}

// Handlers returns the handler of ImportJob.
func (s *Service) Handlers() []jobs.Handler {
	run := func(ctx context.Context, actor access.Actor, _ struct{}, _ func(Report)) (Report, error) {
		return s.Import(ctx, actor)
	}
	return []jobs.Handler{ImportJob.Handle(run)}
}
