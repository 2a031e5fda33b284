package inbox

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// This file answers a question about instruments.

const (
	// maxAnswered is how many instruments one answer covers.
	maxAnswered = 6
	// newsAtOnce leaves time for the rest while WeChat waits. A fetch that is given up on still fills the cache.
	newsAtOnce = 600 * time.Millisecond
	newsTime   = 3 * time.Second
)

// composeInstruments answers for the instruments that are clear, and then offers the choices for one that is not.
func (i *Inbox) composeInstruments(ctx context.Context, q question) (messages []*compliance.Message, err error) {
	switch {
	case len(q.instruments) > 0:
		answer, err := i.gatherAnswer(ctx, q)
		if err != nil {
			return nil, err
		}
		if messages, err = i.clearAnswer(ctx, q, answer); err != nil {
			return nil, err
		}
	case q.reading.Kind == intent.Promise:
		return i.worded(ctx, "no_promise", nil)
	case q.ambiguous == nil:
		return i.worded(ctx, "which_instrument", nil)
	}
	if q.ambiguous == nil {
		return messages, nil
	}
	choices, err := i.composeChoices(ctx, *q.ambiguous)
	return append(messages, choices...), err
}

// clearAnswer takes an answer through the gate. Prices and headlines alone are no advice, and pass the stop switch.
func (i *Inbox) clearAnswer(ctx context.Context, q question, answer *advice.Answer) ([]*compliance.Message, error) {
	route, reader := compliance.Route{Channel: model.ChannelText}, []string{q.Event.User()}
	if answer.Views != nil || answer.BriefID != "" {
		return i.Gate.Advice(ctx, route, reader, []compliance.Advice{answer})
	}
	fitted, err := i.Gate.Fit(ctx, route, reader, []compliance.Advice{answer})
	if err != nil {
		return nil, err
	}
	return i.cleared(ctx, fitted[0].Draft())
}

// composeChoices words each choice as a name and a code, which together mean one instrument when they come back.
func (i *Inbox) composeChoices(ctx context.Context, mention names.Mention) ([]*compliance.Message, error) {
	items := collect.Map(mention.Candidates, func(in market.Instrument) string {
		return strings.TrimSpace(in.Name + " " + in.Symbol.Code())
	})
	return i.cleared(ctx, compliance.Draft{Rich: &wechat.Reply{Choices: &wechat.Choices{
		Head: "您问的是哪一只？请点击选择：", Items: items, Tail: "如果都不是，请发送完整名称或代码。",
	}}})
}

func (i *Inbox) gatherAnswer(ctx context.Context, q question) (*advice.Answer, error) {
	answer := &advice.Answer{Declines: q.reading.Kind == intent.Promise}
	var notes []string
	if q.reading.Kind == intent.Filing {
		notes = append(notes, "在已收录的财报中没有找到您问的内容。")
	}
	if len(q.instruments) > maxAnswered {
		notes = append(notes, fmt.Sprintf("每次最多回答%d只，其余%d只请再问一次。", maxAnswered, len(q.instruments)-maxAnswered))
		q.instruments = q.instruments[:maxAnswered]
	}
	answer.Note = strings.Join(notes, "\n")
	q.instruments = collect.Map(q.instruments, func(in market.Instrument) market.Instrument {
		return i.identify(ctx, in, wordsOf(q.Event))
	})

	// The gate decides what they are told. This only spares the model a view that they could not be given.
	err := i.Gate.CheckBriefReader(ctx, q.Event.User())
	_, isRefused := errors.AsType[compliance.NotEligibleError](err)
	if err != nil && !isRefused {
		return nil, err
	}
	sending, err := delivery.ReadSwitch(i.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	mayAdvise := !isRefused && !sending.Stopped
	if mayAdvise {
		if answer.Views, err = i.viewsOn(ctx, q); err != nil {
			return nil, err
		}
	} else if sending.Stopped {
		answer.Note = strings.TrimSpace(answer.Note + "\n策略服务暂停中，本次仅提供行情。")
	}

	snapshots, err := i.snapshotsOf(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, snapshot := range snapshots {
		part := advice.Instrument{Snapshot: snapshot}
		if mayAdvise {
			if err := i.addBrief(ctx, q, answer, &part); err != nil {
				return nil, err
			}
		}
		answer.Instruments = append(answer.Instruments, part)
	}
	return answer, nil
}

// fundsCode is a code that is said to be a fund's.
var fundsCode = regexp.MustCompile(`基金(?:代码)?\s*(\d{6})|(\d{6})\s*(?:这[个只支]|的)?(?:基金|净值)`)

// identify asks the feeds what a code stands for if it is not on the list, or is said to be a fund's:
// open-end funds share their digits with stocks and bonds.
func (i *Inbox) identify(ctx context.Context, in market.Instrument, text string) market.Instrument {
	code := in.Symbol.Code()
	isFund := !in.Symbol.Kind().IsListedFund() && slices.ContainsFunc(fundsCode.FindAllStringSubmatch(text, -1),
		func(match []string) bool { return match[1]+match[2] == code })
	if !isFund && (in.Name != "" || in.Symbol.Kind() == market.KindFund) {
		return in
	}
	found, _ := i.Market.Find(ctx, code) // without the feeds, it stays as it was read
	for _, other := range found {
		if isFund && other.Symbol.Kind() == market.KindFund || !isFund && other.Name != "" {
			return other
		}
	}
	return in
}

// viewsOn returns the slot's views, or nil if there can be none. An index has none, since nobody can hold it.
func (i *Inbox) viewsOn(ctx context.Context, q question) (*advice.Advice, error) {
	request := strategy.Request{Type: strategy.Intraday}
	for _, in := range q.instruments {
		if in.Symbol.Kind() != market.KindIndex {
			request.Codes = append(request.Codes, in.Symbol)
		}
	}
	if len(request.Codes) == 0 {
		return nil, nil
	}
	built, ready, err := i.Strategies.BuildIfReady(ctx, request)
	if err == nil && !ready {
		if !q.mayWait {
			return nil, errNotReady
		}
		built, err = i.Strategies.Build(ctx, request)
	}
	if errors.Is(err, market.ErrUnavailable) {
		return nil, nil
	}
	return i.Advice.Of(built), err
}

func (i *Inbox) snapshotsOf(ctx context.Context, q question) ([]strategy.Snapshot, error) {
	if !q.mayWait {
		return i.Strategies.Snapshots(ctx, q.instruments, newsAtOnce)
	}
	bounded, cancel := context.WithTimeout(ctx, marketTime)
	defer cancel()
	snapshots, _ := i.Strategies.Snapshots(bounded, q.instruments, newsTime) // past that, it does without
	return snapshots, ctx.Err()
}

// addBrief links the answer to the first instrument's brief. Of any other, it says how to get it.
func (i *Inbox) addBrief(ctx context.Context, q question, answer *advice.Answer, part *advice.Instrument) error {
	brief, err := i.Briefs.LatestPublished(ctx, market.Instrument{Symbol: part.Code, Name: part.Name})
	switch {
	case err != nil || brief == nil:
	case answer.BriefID == "":
		answer.BriefID, answer.BriefLink = brief.ID, i.briefLink(brief.ID, q.received)
	default:
		part.HasBrief = true
	}
	return err
}

// briefLink is the same for WeChat's resend of the event.
func (i *Inbox) briefLink(briefID string, r received) compliance.Link {
	links := i.Links.At(time.Unix(r.Event.CreateTime, 0))
	return compliance.Link{URL: links.URL(link.Brief, briefID+":"+r.Event.Key()), Label: "阅读投资简报"}
}
