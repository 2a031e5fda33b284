package tencent

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
)

// Search implements market.Searcher. The feed takes names and pinyin initials.
func (s *Source) Search(ctx context.Context, query string) ([]market.Instrument, error) {
	return feed.Fetch(ctx, s.search, "/s3/?v=2&t=all&q="+url.QueryEscape(query), parseHints)
}

// parseHints reads v_hint="sh~600519~name~initials~type^…", in which names are
// \u-escaped and no match is "N".
func parseHints(body []byte) ([]market.Instrument, error) {
	variables, err := feed.Variables(body)
	if err != nil {
		return nil, err
	}
	escaped, ok := variables["v_hint"]
	var hints string
	if !ok || json.Unmarshal([]byte(`"`+escaped+`"`), &hints) != nil {
		return nil, errors.New("the reply holds no suggestions")
	}
	var found []market.Instrument
	for hint := range strings.SplitSeq(hints, "^") {
		fields := strings.Split(hint, "~")
		if len(fields) < 3 {
			continue
		}
		// Foreign listings do not parse, and bonds and warrants have no kind.
		if symbol, err := market.ParseSymbol(fields[0] + fields[1]); err == nil && symbol.Kind() != market.KindOther {
			found = append(found, market.Instrument{Symbol: symbol, Name: fields[2]})
		}
	}
	return found, nil
}
