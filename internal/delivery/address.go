package delivery

import (
	"context"
	"encoding/json"
	"slices"

	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// address finds each row's message: the one it was sent before if it is in
// doubt, and otherwise its strategy's. Those for whom there is no advice are unserved,
// and those whose views are under review are left out.
func (s *Service) address(ctx context.Context, push *storedPush, rows []*model.Delivery) (departures []departure, unserved []*model.Delivery, err error) {
	var fresh []*model.Delivery
	earlier := make(map[string]*Message)
	for _, row := range rows {
		if row.State == model.Queued {
			fresh = append(fresh, row)
			continue
		}
		if earlier[row.MessageID] == nil {
			if earlier[row.MessageID], err = s.loadMessage(ctx, row.MessageID); err != nil {
				return nil, nil, err
			}
		}
		departures = append(departures, departure{row: row, message: earlier[row.MessageID]})
	}
	strategies, err := s.strategiesFor(ctx, push, openIDs(fresh))
	if err != nil {
		return nil, nil, err
	}
	if strategies, err = s.fit(ctx, push.request.MsgType, openIDs(fresh), strategies); err != nil {
		return nil, nil, err
	}
	worded := make(map[*strategy.Strategy]*Message)
	for i, advice := range strategies {
		if advice.Pending {
			continue
		}
		if advice.IsNotice() {
			unserved = append(unserved, fresh[i])
			continue
		}
		if worded[advice] == nil {
			if worded[advice], err = s.word(push.request, *advice); err != nil {
				return nil, nil, err
			}
		}
		departures = append(departures, departure{row: fresh[i], message: worded[advice]})
	}
	return departures, unserved, nil
}

func (s *Service) strategiesFor(ctx context.Context, push *storedPush, openids []string) ([]*strategy.Strategy, error) {
	if len(openids) == 0 {
		return nil, nil
	}
	if push.Strategy != "" {
		own := &strategy.Strategy{}
		return slices.Repeat([]*strategy.Strategy{own}, len(openids)), json.Unmarshal([]byte(push.Strategy), own)
	}
	r := push.request
	return s.Strategies.BuildEach(ctx, strategy.Request{
		Type: r.RequestType, Slot: strategy.Slot(push.Slot), Codes: r.TargetCodes, IncludePosition: r.IncludePosition,
		Solo: r.Named == 1, CanWait: true,
	}, openids)
}

// fit applies the firm's suitability rules, if it has any, to what is ready to go.
func (s *Service) fit(ctx context.Context, channel model.Channel, openids []string, strategies []*strategy.Strategy) ([]*strategy.Strategy, error) {
	if s.Suitability == nil || len(strategies) == 0 || strategies[0].Correction {
		return strategies, nil
	}
	if channel == model.ChannelRobot {
		openids = make([]string, len(openids))
	}
	fitted, err := s.Suitability.Fit(ctx, openids, slices.Clone(strategies))
	if err != nil {
		return nil, err
	}
	for i, advice := range strategies {
		if advice.Pending || advice.IsNotice() {
			fitted[i] = advice
		}
	}
	return fitted, nil
}

func (s *Service) word(r PushRequest, advice strategy.Strategy) (*Message, error) {
	if r.MsgType == model.ChannelTemplate {
		return s.Composer.strategyTemplate(advice)
	}
	limit := wechat.MaxTextBytes
	if robot := s.robot(r.Robot); robot != nil {
		limit = robot.MaxBytes()
	}
	return s.Composer.strategyText(advice, limit)
}
