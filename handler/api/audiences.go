package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/audience"
)

func (s *server) addAudiences() {
	add(s, route{
		id: "list_audiences", pattern: "GET /api/v1/audiences", action: access.ReadAudiences,
		summary:     "List the named audiences",
		description: "Returns each saved filter with its size. A push, a schedule or the unreached report takes its name.",
	}, func(ctx context.Context, _ access.Actor, _ struct{}) (audienceList, error) {
		audiences, err := s.Audiences.List(ctx)
		return audienceList{audiences}, err
	})
	add(s, route{
		id: "get_audience", pattern: "GET /api/v1/audiences/{name}", action: access.ReadAudiences,
		summary:     "Show an audience and its size",
		description: "Counts the followers who match now, and those of them who have opted in to each request type.",
	}, func(ctx context.Context, _ access.Actor, in audience.Ref) (audience.Audience, error) {
		return s.Audiences.Get(ctx, in.Name)
	})
	add(s, route{
		id: "set_audience", pattern: "PUT /api/v1/audiences/{name}", action: access.SaveAudience,
		summary:     "Create or replace an audience",
		description: "A follower must meet every field that is given, each by any of its values. Give at least one.",
	}, s.Audiences.Put)
	add(s, route{
		id: "delete_audience", pattern: "DELETE /api/v1/audiences/{name}", action: access.DeleteAudience,
		summary:     "Delete an audience",
		description: "Pushes that have started go on. An audience that a schedule names cannot be deleted.",
	}, acknowledge(s.Audiences.Delete))
}

type audienceList struct {
	Audiences []audience.Audience `json:"audiences"`
}
