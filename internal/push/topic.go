package push

import (
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// This file holds the rules that differ from one topic to another. What a topic says is up to its Source.

func (s *Service) checkTopic(spec Spec) error {
	switch {
	case s.Sources[spec.RequestType] == nil, spec.RequestType == follower.Rebalance && spec.Rebalance == "":
		return fault.Invalid.New("not_one_of", "request_type", "must be one of %v",
			"closing, intraday, position_change, notice, morning")
	case spec.Title != "" && !spec.isNotice():
		return fault.Invalid.New("title_without_notice", "title", "goes only with request_type notice")
	}
	return nil
}

// isNotice reports whether it is a notice, which has a title and is taken to be a person's words.
func (s Spec) isNotice() bool { return s.RequestType == follower.Notice }

// isForAnyDay reports whether it is as good on a day when the market is closed.
func (s Spec) isForAnyDay() bool {
	return s.isNotice() || s.RequestType == follower.Rebalance
}

// keepsTradingDays reports whether the calendar applies. Someone who names a strategy's recipients has chosen the day too.
func (s Spec) keepsTradingDays() bool {
	return s.RequestType == follower.Morning || s.isBroadcast() && !s.isForAnyDay()
}

// IsOnceADay reports whether a follower gets only one such push a day, however many
// audiences they are in. A test that staff send themselves is outside the rule.
func (s Spec) IsOnceADay() bool {
	return s.RequestType == follower.Morning && s.MsgType == model.ChannelTemplate && !s.Test
}

// isPersonalised reports whether each recipient's message is composed for them alone.
func (p *stored) isPersonalised() bool {
	return p.spec.IncludePosition && p.Strategy == "" || p.spec.RequestType == follower.Morning
}
