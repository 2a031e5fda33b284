package mcp

import (
	"cmp"
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/model"
)

// addFollowerTools is for both servers: a sender checks before and after, and a reader without the means to send.
func (s *Server) addFollowerTools() {
	add(s, tool{
		name: "check_follow_status", title: "Whether someone follows the account",
		action: access.ReadClients, effects: readsOutside,
		description: "Says whether one person follows the WeChat account, and which pushes they have agreed to or refused. Needs the clients scope.",
	}, s.followStatus)
	add(s, tool{
		name: "list_unreached_users", title: "People whom messages did not reach",
		action: access.ExportUnreached, effects: readsOurData,
		description: "Lists the people whom recent pushes failed to reach, with the reason, for staff to contact another way. Needs the clients scope.",
	}, s.listUnreached)
	s.addAudienceTool()
}

type followStatusArgs struct {
	UserID string `json:"user_id" max:"64" doc:"A customer id such as u_001, or a WeChat openid."`
}

type followStatusResult struct {
	UserID     string             `json:"user_id"`
	OpenID     string             `json:"openid"`
	CustomerID string             `json:"customer_id,omitempty"`
	Following  bool               `json:"following"`
	Status     model.FollowStatus `json:"status" enum:"following,not_following,bad_openid,unknown" doc:"bad_openid: WeChat knows no such person. unknown: WeChat could not be asked."`
	OptedIn    []follower.Topic   `json:"opted_in" doc:"The kinds of push they have agreed to."`
	OptedOut   []follower.Topic   `json:"opted_out" doc:"The kinds they have refused, which are never sent to them."`
}

func (s *Server) followStatus(ctx context.Context, args followStatusArgs) (followStatusResult, error) {
	standing, err := s.Followers.Standing(ctx, args.UserID)
	return followStatusResult{
		UserID: args.UserID, OpenID: standing.OpenID, CustomerID: standing.CustomerID,
		Following: standing.Status == model.Following, Status: standing.Status,
		OptedIn: standing.OptedIn, OptedOut: standing.OptedOut,
	}, err
}

type unreachedArgs struct {
	From     string `json:"from,omitempty" doc:"The first day of failures to count, as 2026-06-30."`
	To       string `json:"to,omitempty" doc:"The last day."`
	PushID   string `json:"push_id,omitempty" doc:"Only the failures of this push."`
	Reason   string `json:"reason,omitempty" doc:"Only this reason, such as not_following or refused."`
	Side     string `json:"side,omitempty" enum:"follower,ours" doc:"follower (the default): reasons on their side. ours: our own faults."`
	Audience string `json:"audience,omitempty" doc:"Only the members of this audience, as list_audiences names it."`
	Limit    int    `json:"limit,omitempty" min:"1" max:"300" default:"100" doc:"The most people to return."`
	After    string `json:"after,omitempty" max:"64" doc:"The value of next from the previous call."`
}

type unreachedResult struct {
	Users []unreached.Person `json:"users"`
	Next  string             `json:"next,omitempty" doc:"Present when there are more: pass it as after."`
}

func (s *Server) listUnreached(ctx context.Context, args unreachedArgs) (unreachedResult, error) {
	side := cmp.Or(args.Side, string(unreached.FollowerSide))
	filter, err := unreached.ParseFilter(args.From, args.To, args.PushID, args.Reason, side)
	if err == nil && args.Audience != "" {
		filter, err = filter.WithAudience(s.DB.Read(ctx), args.Audience, s.Audiences.Wall.Now())
	}
	if err == nil {
		err = s.Audit.Begin(ctx, access.ActorOf(ctx), access.ExportUnreached, filter.PushID, "")
	}
	if err != nil {
		return unreachedResult{}, fault.Rename(err, "push", "push_id")
	}
	if args.After != "" && !follower.ValidUserID(args.After) {
		return unreachedResult{}, badArgument("after", "must be the value of next from the previous call")
	}
	people, err := unreached.Page(ctx, s.DB, filter, args.After, args.Limit+1)
	result := unreachedResult{Users: append([]unreached.Person{}, people[:min(len(people), args.Limit)]...)}
	if len(people) > args.Limit {
		result.Next = people[args.Limit-1].OpenID
	}
	return result, err
}
