package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// Counts of people. The clients are the first of the followers.
const (
	Followers = 300
	clients   = 30
	unbound   = 8
)

// The service tiers.
const goldTier, silverTier = "金卡", "银卡"

// visitor is whoever opens the simulator's phone. They are a client already, but have yet to follow the account.
var visitor = follower.Identity{OpenID: "oDemoVisitor", CustomerID: "SIM-VISITOR"}

// OpenID is that of the nth follower, from 1. The first can always be reached.
func OpenID(n int) string { return fmt.Sprintf("oSimulated%04d", n) }

type person struct {
	follower.Identity
	joined     time.Time
	topics     []follower.Topic
	subscribed bool
	// missReason, if any, is why messages do not reach them from missedFrom on.
	missReason delivery.Reason
	missedFrom time.Time
}

func (p person) missReasonAt(t time.Time) delivery.Reason {
	if t.Before(p.missedFrom) {
		return ""
	}
	return p.missReason
}

// invent returns the nth follower. Two in three were there from the start.
func (f *filler) invent(n int) person {
	p := person{Identity: follower.Identity{OpenID: OpenID(n)}, joined: f.Wall.Now(), subscribed: n%12 != 0}
	if p.topics = []follower.Topic{"closing"}; n%3 == 0 {
		p.topics = append(p.topics, "intraday")
	}
	if n <= clients {
		p.CustomerID = fmt.Sprintf("SIM-%04d", n)
	}
	if n > Followers*2/3 {
		p.joined = f.momentAfter(p.joined)
	}
	switch {
	case n%19 == 0:
		p.missReason = delivery.NotFollowing
	case n%29 == 0:
		p.missReason = delivery.Refused
	}
	p.missedFrom = f.momentAfter(p.joined)
	return p
}

func (f *filler) momentAfter(t time.Time) time.Time {
	return t.Add(time.Duration(f.random.Float64() * float64(f.now.Sub(t))))
}

func (f *filler) addPeople(ctx context.Context) error {
	for n := 1; n <= Followers; n++ {
		p := f.invent(n)
		f.people = append(f.people, p)
		f.WeChat.AddUsers(simulator.User{
			OpenID: p.OpenID, Following: p.missReason != delivery.NotFollowing,
			RefusesTemplates: p.missReason == delivery.Refused,
		})
	}
	err := f.DB.Write(ctx, func(tx *model.Tx) (err error) {
		for i := 0; i < Followers && err == nil; i++ {
			err = f.people[i].store(tx)
		}
		return err
	})
	if err != nil {
		return err
	}
	err = errors.Join(f.signUp(ctx, f.people[:clients]), f.expectVisitor(ctx), f.addUnbound(ctx), f.nameAudiences(ctx))
	if err != nil || !f.hasPortfolios {
		return err
	}
	return f.subscribe(ctx, f.people[:clients])
}

// addUnbound adds clients who are yet to be invited.
func (f *filler) addUnbound(ctx context.Context) (err error) {
	for n := clients + 2; n < clients+2+unbound && err == nil; n++ {
		err = f.setTerms(ctx, fmt.Sprintf("SIM-NEW-%02d", n), n, "C3", []string{goldTier, silverTier}[n%2])
	}
	return err
}

// expectVisitor binds the visitor to a client who may have every portfolio.
func (f *filler) expectVisitor(ctx context.Context) error {
	err := f.DB.Write(ctx, func(tx *model.Tx) error {
		return errors.Join(follower.Record(tx, follower.Contact{OpenID: visitor.OpenID, At: f.Wall.Now()}),
			follower.SetCustomerID(tx, visitor.OpenID, &visitor.CustomerID))
	})
	if err != nil {
		return err
	}
	return f.setTerms(ctx, visitor.CustomerID, clients+1, "C4", goldTier)
}

func (f *filler) nameAudiences(ctx context.Context) error {
	for _, tier := range []string{goldTier, silverTier} {
		d := audience.Definition{Name: tier + "客户", Filter: audience.Filter{Tiers: []string{tier}}}
		if _, err := f.Audiences.Put(ctx, access.System(label), d); err != nil {
			return err
		}
	}
	return nil
}

// store records what the person did, as their callbacks would have.
func (p person) store(tx *model.Tx) error {
	err := errors.Join(
		follower.Record(tx, follower.Contact{OpenID: p.OpenID, At: p.joined, Status: model.Following}),
		follower.Choose(tx, follower.Choice{
			OpenID: p.OpenID, Topics: p.topics, Granted: p.subscribed, Source: label, At: p.joined,
		}))
	if err == nil && p.missReason == delivery.NotFollowing {
		err = follower.Record(tx, follower.Contact{OpenID: p.OpenID, At: p.missedFrom, Status: model.NotFollowing})
	}
	if err == nil && p.CustomerID != "" {
		err = follower.SetCustomerID(tx, p.OpenID, &p.CustomerID)
	}
	return err
}

// setTerms gives the nth client a name, a phone number that reaches nobody, and a year's agreement and grade.
func (f *filler) setTerms(ctx context.Context, customerID string, n int, grade, tier string) error {
	from := market.DateOf(f.Wall.Now())
	until := string(from.AddDays(365))
	_, err := f.Clients.Set(ctx, access.System(label), client.Change{
		CustomerID: customerID, Name: new(fmt.Sprintf("示例客户%02d", n)), Phone: new(fmt.Sprintf("+999%08d", n)),
		Agreement: new(fmt.Sprintf("模拟协议-%04d", n)), AgreementFrom: new(string(from)), AgreementUntil: &until,
		Grade: &grade, GradeUntil: &until, Tier: &tier, Adviser: new(Adviser().Byline.Name),
	})
	return err
}

// signUp gives each person terms and holdings. One in three is of the higher tier.
func (f *filler) signUp(ctx context.Context, people []person) error {
	statements := make([]portfolio.Statement, len(people))
	for i, p := range people {
		tier := []string{goldTier, silverTier, silverTier}[i%3]
		if err := f.setTerms(ctx, p.CustomerID, i+1, fmt.Sprintf("C%d", 2+i%4), tier); err != nil {
			return err
		}
		statements[i] = portfolio.Statement{Person: p.Identity, Positions: []portfolio.Position{
			{Symbol: "sh510300", Name: "沪深300ETF", Quantity: f.lots()},
			{Symbol: "sh510500", Name: "中证500ETF", Quantity: f.lots()},
		}}
	}
	_, err := f.Holdings.Import(ctx, access.System(label), statements, false)
	return err
}

func (f *filler) lots() decimal.Decimal { return decimal.NewFromInt(100 * (1 + f.random.Int64N(200))) }
