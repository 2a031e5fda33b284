package follower

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

func FuzzReadList(f *testing.F) {
	f.Add("openid,customer_id,opt_in,topics,consent_date\noA,u_1,yes,closing;intraday,2026/1/2\noA,,no,position_change,\n#N/A,,,\n")
	f.Add("名单\n微信openid\t客户号\t订阅\noB\t310101199001011234\t收盘\n合计\t1\n")
	now := time.Unix(1_800_000_000, 0)
	f.Fuzz(func(t *testing.T, text string) {
		var l list
		defer l.stored.Close()
		nobody := func([]string) (IDSet, error) { return nil, nil }
		err := l.read(strings.NewReader(text), rowReader{now: now}, nobody)
		if err != nil {
			require.True(t, fault.Invalid.Is(err), err)
			return
		}
		if l.problems.Count > 0 {
			return
		}
		owners := map[string]string{} // of openids and customer ids alike
		require.NoError(t, l.people(func(p person) error {
			require.True(t, wechat.ValidOpenID(p.OpenID) && (p.CustomerID == "" || ValidUserID(p.CustomerID)))
			for _, id := range []string{p.OpenID, p.CustomerID} {
				require.True(t, id == "" || owners[id] == "" || owners[id] == p.OpenID, "%s names two people", id)
				owners[id] = p.OpenID
			}
			chosen := map[Topic]bool{}
			for _, choice := range p.Choices {
				require.Contains(t, AllTopics(), choice.Topic)
				require.True(t, !chosen[choice.Topic] && 0 <= choice.Day && choice.Day <= now.UnixNano(), "%+v", choice)
				chosen[choice.Topic] = true
			}
			return nil
		}))
	})
}
