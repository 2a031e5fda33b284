package follower

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/wechat"
)

// firstConsentYear tells dates from placeholders such as 1900-01-01.
const firstConsentYear = 2000

// rowReader reads single rows with the date style and customer ids of the whole file.
type rowReader struct {
	header    table.Header
	dates     table.DateStyle
	customers CustomerColumn
	now       time.Time
}

// survey learns what shows only across all of a table's rows.
func (r *rowReader) survey(t *table.Table) error {
	r.header = t.Header
	return t.Each(func(row table.Row, _ table.Kind) error {
		r.dates.See(t.Cell(row, colDate))
		r.customers.See(t.Cell(row, colCustomer))
		return nil
	})
}

// read returns, even with an error, the line and those of the ids that are well-formed.
func (r *rowReader) read(row table.Row) (person, error) {
	cell := func(column string) string { return width.Fold.String(r.header.Cell(row, column)) }
	p, openid, customerID := person{Line: row.Line}, cell(colOpenID), cell(colCustomer)
	var badID error
	if customerID != "" {
		if badID = r.customers.Check(customerID); badID == nil {
			p.CustomerID = customerID
		}
	}
	switch {
	case openid == "":
		return p, fault.Invalid.New("openid_missing", colOpenID, "the openid is missing")
	case !looksLikeOpenID(openid):
		return p, fault.Invalid.New("openid_malformed", colOpenID, "%.70q is not an openid", openid)
	}
	if p.OpenID = openid; badID != nil {
		return p, badID
	}
	topics, granted, err := r.choice(cell(colOptIn), cell(colTopics))
	if err != nil || len(topics) == 0 {
		return p, err
	}
	day, err := r.day(r.header.Cell(row, colDate))
	p.Choices = collect.Map(topics, func(topic Topic) listedChoice { return listedChoice{topic, granted, day} })
	return p, err
}

// looksLikeOpenID is true of a well-formed openid that is not a number or a word for "missing".
func looksLikeOpenID(s string) bool {
	return wechat.ValidOpenID(s) && !isNumber(s) && !missingValue.MatchString(s)
}

// choice reads the opt-in and topics cells together. No topics means no choice. A bare yes, or
// "all", may have been given before there were other topics than strategies, and so covers no other.
func (r *rowReader) choice(optIn, topicList string) (topics []Topic, granted bool, err error) {
	topics, ok := r.topics(topicList)
	if !ok {
		return nil, false, fault.Invalid.New("topics_unknown", colTopics,
			"%.70q is not a list of the topics %s", topicList, r.topicNames())
	}
	if optIn == "" {
		if len(topics) > 0 && r.header.Heading(colOptIn) != "" {
			return nil, false, fault.Invalid.New("opt_in_missing", colOptIn,
				"topics are named but the opt-in is empty: write yes or no")
		}
		return topics, true, nil
	}
	if granted, ok := yesOrNo(optIn); ok {
		if len(topics) == 0 {
			topics = StrategyTopics()
		}
		if !granted && coversStrategies(topics) {
			topics = AllTopics()
		}
		return topics, granted, nil
	}
	named, _ := r.topics(optIn)
	switch {
	case len(named) == 0:
		return nil, false, fault.Invalid.New("opt_in_unknown", colOptIn,
			"the opt-in %.70q is not yes, no (是, 否) or any of %s", optIn, r.topicNames())
	case len(topics) > 0 && !slices.Equal(topics, named):
		return nil, false, fault.Invalid.New("opt_in_other_topics", colTopics,
			"the opt-in and the topics name different topics")
	}
	return named, true, nil
}

func yesOrNo(cell string) (yes, ok bool) {
	switch strings.ToLower(cell) {
	case "yes", "y", "true", "t", "1", "1.0", "on", "subscribed", "opt-in", "opt_in", "opt in", "opted in",
		"√", "✓", "✔", "是", "订阅", "已订阅", "同意", "已同意", "开启", "訂閱":
		return true, true
	case "no", "n", "false", "f", "0", "0.0", "off", "unsubscribed", "opt-out", "opt_out", "opt out", "opted out",
		"×", "✗", "否", "退订", "已退订", "未订阅", "不订阅", "取消订阅", "不同意", "拒绝", "关闭", "退訂":
		return false, true
	}
	return false, false
}

// topics reads a list of names or titles, and returns it sorted.
func (r *rowReader) topics(cell string) (topics []Topic, ok bool) {
	all := AllTopics()
	isSeparator := func(r rune) bool { return strings.ContainsRune(",;|/、+ \n", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(cell), isSeparator) {
		switch at := slices.IndexFunc(all, func(t Topic) bool { return word == string(t) || word == t.Title() }); {
		case at >= 0:
			topics = append(topics, all[at])
		case word == "all" || word == "全部":
			topics = append(topics, StrategyTopics()...)
		default:
			return nil, false
		}
	}
	slices.Sort(topics)
	return slices.Compact(topics), cell == "" || len(topics) > 0
}

func (r *rowReader) topicNames() string {
	names := collect.Map(AllTopics(), func(t Topic) string { return fmt.Sprintf("%s (%s)", t, t.Title()) })
	return strings.Join(names, ", ")
}

func (r *rowReader) day(cell string) (int64, error) {
	if cell == "" {
		return 0, nil
	}
	t, err := r.dates.Parse(cell, clock.Shanghai)
	if err != nil {
		return 0, fault.Invalid.New("bad_date", colDate, "%v", err)
	}
	start := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, clock.Shanghai)
	if start.After(r.now) || start.Year() < firstConsentYear {
		return 0, fault.Invalid.New("consent_date_out_of_range", colDate,
			"the consent date %.40q is in the future or before %d", cell, firstConsentYear)
	}
	return start.UnixNano(), nil
}
