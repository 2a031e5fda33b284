package api

import (
	"context"
	"net/http"

	"wxadvisor/internal/access"
	"wxadvisor/internal/push"
)

func (s *server) addPushes() {
	add(s, route{
		id: "start_push", pattern: "POST /api/v1/pushes", action: access.StartPush,
		summary: "Send a strategy to followers or to a group robot",
		description: "Queues a push and returns its id and status. Give one of user_id, user_ids and audience, or none for a robot. " +
			"A sent message cannot be recalled: use dry_run to see first what would be sent. A repeat gives the same push.",
		responses: []response{
			{"200", push.Preview{}, "With dry_run, what the push would do."},
			{"202", push.Push{}, "The push, new or repeated. A new one's forecast says who will not be reached."},
		},
	}, s.startPush)
	add(s, route{
		id: "list_pushes", pattern: "GET /api/v1/pushes", action: access.ReadPushes,
		summary:     "List recent pushes",
		description: "Returns the newest 100 pushes, with their counts.",
	}, s.listPushes)
	add(s, route{
		id: "get_push", pattern: "GET /api/v1/pushes/{id}", action: access.ReadPushes,
		summary:     "Show how far a push has come",
		description: "Returns a push's status and how many recipients are in each state. done, cancelled and failed are final.",
	}, func(ctx context.Context, _ access.Actor, in pushID) (push.Push, error) {
		return s.Pushes.Get(ctx, in.ID)
	})
	add(s, route{
		id: "pause_push", pattern: "POST /api/v1/pushes/{id}/pause", action: access.PausePush,
		summary:     "Pause a push",
		description: "Stops a push from sending until it is resumed.",
	}, onPush(s.Pushes.Pause))
	add(s, route{
		id: "resume_push", pattern: "POST /api/v1/pushes/{id}/resume", action: access.ResumePush,
		summary:     "Resume a paused push",
		description: "Lets a paused push go on to the recipients it has not yet been sent to.",
	}, s.Pushes.Resume)
	add(s, route{
		id: "cancel_push", pattern: "POST /api/v1/pushes/{id}/cancel", action: access.CancelPush,
		summary:     "Cancel a push",
		description: "Ends a push for good. Those still queued are skipped; what was sent stays sent.",
	}, onPush(s.Pushes.Cancel))
	add(s, route{
		id: "retry_push", pattern: "POST /api/v1/pushes/{id}/retry", action: access.RetryPush,
		summary:     "Retry our own failures",
		description: "Starts a new push for those whom an ended one missed through our fault, delay or quota.",
	}, onPush(s.Pushes.Retry))
}

type pushList struct {
	Pushes []push.Push `json:"pushes"`
}

func (s *server) listPushes(ctx context.Context, _ access.Actor, in push.Filter) (pushList, error) {
	pushes, err := s.Pushes.List(ctx, in)
	return pushList{pushes}, err
}

type pushID struct {
	ID string `json:"-" path:"id" doc:"The push's id, as start_push returned it."`
}

func onPush(
	act func(context.Context, access.Actor, string) (push.Push, error),
) func(context.Context, access.Actor, pushID) (push.Push, error) {
	return func(ctx context.Context, actor access.Actor, in pushID) (push.Push, error) {
		return act(ctx, actor, in.ID)
	}
}

func (s *server) startPush(ctx context.Context, actor access.Actor, in push.Request) (reply, error) {
	if in.DryRun {
		preview, err := s.Pushes.Preview(ctx, actor, in)
		return jsonReply(http.StatusOK, preview), err
	}
	accepted, err := s.Pushes.Start(ctx, actor, in)
	return jsonReply(http.StatusAccepted, accepted), err
}
