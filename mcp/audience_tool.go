package mcp

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/collect"
)

func (s *Server) addAudienceTool() {
	add(s, tool{
		name: "list_audiences", title: "The named audiences",
		action: access.ReadAudiences, effects: readsOurData,
		description: "Lists the saved groups of followers that a push can go to, with their filters and sizes. It names nobody. Needs the clients scope.",
	}, s.listAudiences)
}

type audiencesArgs struct {
	Name string `json:"name,omitempty" max:"64" doc:"Only the audience with this name, whose size is then always counted."`
}

type listedAudience struct {
	Name    string                 `json:"name"`
	Filter  audience.Filter        `json:"filter"`
	Size    *int                   `json:"size,omitempty" doc:"The followers who match. It is left out if counting took too long."`
	OptedIn map[follower.Topic]int `json:"opted_in,omitempty" doc:"Those of them whom a push of each request type would go to."`
}

type audiencesResult struct {
	Audiences []listedAudience `json:"audiences"`
}

func (s *Server) listAudiences(ctx context.Context, args audiencesArgs) (_ audiencesResult, err error) {
	all := make([]audience.Audience, 1)
	if args.Name == "" {
		all, err = s.Audiences.List(ctx)
	} else {
		all[0], err = s.Audiences.Get(ctx, args.Name)
	}
	return audiencesResult{collect.Map(all, func(a audience.Audience) listedAudience {
		return listedAudience{Name: a.Name, Filter: a.Filter, Size: a.Size, OptedIn: a.OptedIn}
	})}, err
}
