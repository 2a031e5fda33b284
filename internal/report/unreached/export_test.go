package unreached

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func missed(origin, openid string, state model.DeliveryState, reason, detail string, at model.Millis) model.Delivery {
	return model.Delivery{Origin: origin, OpenID: openid, Channel: model.ChannelTemplate, State: state, Reason: reason, Detail: detail, MissedAt: at}
}

func export(t *testing.T, db *model.DB, filter Filter, format sheet.Format) string {
	var out bytes.Buffer
	require.NoError(t, exportOf(t.Context(), db, access.System("test"), filter, "2026-06-30").As(format).Write(&out))
	return out.String()
}

func TestExportAndSummary(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		assert.JSONEq(t, `{"users": [], "our_faults": []}`, export(t, db, Filter{}, sheet.JSON))
		summary, err := Summarise(t.Context(), db, Filter{To: "2026-06-30"})
		require.NoError(t, err)
		assert.Equal(t, "未触达用户汇总（截至 2026-06-30）\n没有未触达的用户。", summary.Text())

		insert(t, db, []model.Follower{{OpenID: "ob", CustomerID: new("007")}})
		insert(t, db, []model.ClientTerms{{CustomerID: "007", Tier: "金卡", Adviser: "示例投顾"}})
		insert(t, db, []model.ClientDetails{{CustomerID: "007", Name: "示例客户甲", Phone: "010-12345678"}})
		insert(t, db, []model.Contact{
			{OpenID: "ob", Outcome: "no_answer", Actor: "staff:first", At: midnight},
			{OpenID: "ob", Outcome: "will_return", Note: "已换手机", Actor: "staff:second", At: midnight + day},
		})
		insert(t, db, []model.Delivery{
			{Origin: "p0", OpenID: "ob", Channel: model.ChannelText, State: model.Delivered, SentAt: midnight - day},
			missed("p1", "ob", model.Unreached, "refused", "failed:user block", midnight),
			missed("p2", "ob", model.Unreached, "not_following", "43004", midnight+1000),
			missed("p3", "ob", model.Failed, "no_strategy", "", midnight+2000),
			missed("p3", "oa", model.Failed, "brand_new", "-1", midnight),
		})

		assert.JSONEq(t, `{
			"users": [{"openid": "ob", "customer_id": "007", "reason": "not_following", "reason_text": "未关注或已取消关注",
				"detail": "43004", "side": "follower", "first_failure": "2026-06-30T00:00:00+08:00",
				"last_failure": "2026-06-30T00:00:01+08:00", "failures": 2, "last_success": "2026-06-29T00:00:00+08:00",
				"name": "示例客户甲", "phone": "010-12345678", "tier": "金卡", "adviser": "示例投顾", "contacts": 2,
				"last_contact": {"outcome": "will_return", "note": "已换手机", "by": "staff:second", "at": "2026-07-01T00:00:00+08:00"}}],
			"our_faults": [{"openid": "oa", "customer_id": "", "reason": "brand_new", "reason_text": "其他原因（brand_new）",
				"detail": "-1", "side": "ours", "first_failure": "2026-06-30T00:00:00+08:00",
				"last_failure": "2026-06-30T00:00:00+08:00", "failures": 1, "last_success": null,
				"name": "", "phone": "", "tier": "", "adviser": "", "contacts": 0}]
		}`, export(t, db, Filter{}, sheet.JSON))

		const (
			header = "\uFEFFOpenID,客户号,原因归属,原因,原因代码,微信返回,首次失败,最近失败,失败次数,最近送达,姓名,手机号,服务等级,投资顾问,联系次数,最近联系结果,联系备注,联系人,联系时间\r\n"
			theirs = "ob,007,用户原因,未关注或已取消关注,not_following,43004,2026-06-30 00:00:00,2026-06-30 00:00:01,2,2026-06-29 00:00:00,示例客户甲,010-12345678,金卡,示例投顾,2,愿意恢复接收,已换手机,second,2026-07-01 00:00:00"
			ours   = "oa,,我方原因,其他原因（brand_new）,brand_new,'-1,2026-06-30 00:00:00,2026-06-30 00:00:00,1,,,,,,0,,,,"
		)
		assert.Equal(t, header+theirs+"\r\n"+ours+"\r\n", export(t, db, Filter{}, sheet.CSV))
		assert.Equal(t, header+ours+"\r\n", export(t, db, Filter{Side: OurSide}, sheet.CSV))

		book, err := excelize.OpenReader(strings.NewReader(export(t, db, Filter{}, sheet.XLSX)))
		require.NoError(t, err)
		rows, err := book.GetRows("未触达用户")
		require.NoError(t, err)
		require.Len(t, rows, 3)
		assert.Equal(t, strings.Split(theirs, ","), rows[1])

		summary, err = Summarise(t.Context(), db, Filter{From: "2026-06-24", To: "2026-06-30"})
		require.NoError(t, err)
		assert.Equal(t, "未触达用户汇总（2026-06-24 至 2026-06-30）\n用户原因：共 1 人\n· 未关注或已取消关注：1 人\n我方原因：共 1 人\n· 其他原因（brand_new）：1 人", summary.Text())
	})
}

func TestLongReport(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		rows := make([]model.Delivery, 2*batchSize)
		for i := range rows {
			rows[i] = missed("p1", fmt.Sprintf("o%04d", i), model.Unreached, "refused", "", midnight)
		}
		insert(t, db, rows)

		var report struct{ Users []Person }
		require.NoError(t, json.Unmarshal([]byte(export(t, db, Filter{}, sheet.JSON)), &report))
		require.Len(t, report.Users, len(rows))

		pool, err := db.Read(t.Context()).DB()
		require.NoError(t, err)
		for _, err := range List(t.Context(), db, Filter{}) {
			require.NoError(t, err)
			require.Zero(t, pool.Stats().InUse, "a slow reader must hold no connection")
		}
	})
}

func TestFailedExportWritesNothing(t *testing.T) {
	db := modeltest.Open(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range []sheet.Format{sheet.CSV, sheet.XLSX, sheet.JSON} {
		var out bytes.Buffer
		require.ErrorIs(t, exportOf(ctx, db, access.System("test"), Filter{}, "2026-06-30").As(format).Write(&out), context.Canceled)
		assert.Empty(t, out.String(), format)
	}
}

func TestArguments(t *testing.T) {
	push := model.NewID()
	filter, err := ParseFilter(" 2026-06-30", "2026-06-30", push, "Refused", "follower")
	require.NoError(t, err)
	assert.Equal(t, Filter{From: "2026-06-30", To: "2026-06-30", PushID: push, Reason: "refused", Side: FollowerSide}, filter)
	format, err := sheet.ParseFormat("CSV")
	require.NoError(t, err)
	file := exportOf(t.Context(), nil, access.System("test"), filter, "2026-06-30").As(format)
	assert.Equal(t, "unreached-2026-06-30.csv", file.Name)
	assert.Equal(t, "text/csv; charset=utf-8", file.ContentType)

	refused := func(_ any, err error) string {
		require.NotNil(t, fault.Of(err))
		assert.Equal(t, fault.Invalid, fault.Of(err).Kind)
		return fault.Of(err).Field
	}
	assert.Equal(t, "from", refused(ParseFilter("2026-02-30", "", "", "", "")))
	assert.Equal(t, "to", refused(ParseFilter("", "yesterday", "", "", "")))
	assert.Equal(t, "to", refused(ParseFilter("2026-06-30", "2026-06-29", "", "", "")))
	assert.Equal(t, "push", refused(ParseFilter("", "", "17", "", "")))
	assert.Equal(t, "reason", refused(ParseFilter("", "", "", "拒收", "")))
	assert.Equal(t, "side", refused(ParseFilter("", "", "", "", "both")))
	assert.Equal(t, "format", refused(sheet.ParseFormat("xls")))
	assert.Equal(t, "limit", refused(Page(t.Context(), nil, Filter{}, "", MaxPage+1)))
	assert.Equal(t, "after", refused(Page(t.Context(), nil, Filter{}, "o\x00", 1)))
}
