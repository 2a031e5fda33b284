package auditlog

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/fault"
)

func TestDetailsAreWorded(t *testing.T) {
	const id = "f5183a40f5183a40f5183a40f5183a40"
	w := wording{fault.Chinese, map[string]string{"steady": "稳健组合"}, map[string]string{"sh510300": "沪深300ETF"}}
	for _, c := range []struct {
		action       access.Action
		detail, want string
	}{
		{access.SetClient, "1 listed, 1 changed", "共 1 条，变更 1 条"},
		{access.SetClient, "nothing changed", "没有变更"},
		{access.SetRating, `[{"name":"rating","before":"R3"}]`, "产品风险等级：R3 → 无"},
		{access.SaveAudience, `{"tiers":["金卡","白金"],"portfolios":["steady"]}`, "服务等级：金卡、白金；订阅组合：稳健组合"},
		{
			access.SaveSchedule, `a → b {"at":"15:40","request_type":"closing","audience":"subscribers","include_position":true}`,
			"a → b 时间：15:40；类型：收盘复盘；对象：全部订阅者；结合持仓：是",
		},
		{access.SaveReply, `{"name":"开户","replies":[{"text":"被截`, "名称：开户；回复：文字：…"},
		{access.PublishRebalance, id + " map[sh510300:0.07 sh511010:0.4]", "目标权重：沪深300ETF 7%、sh511010 40%"},
		{access.PublishRebalance, id + " map[]", "目标权重：无"},
		{
			access.SetPortfolio, `R3, benchmark sh000300, commission 0, tiers [], rule {"kind":"fixed_mix","weights":{"sh510300":0.6}}`,
			"R3，基准 sh000300，佣金费率 0，服务等级：不限，规则：类型：固定比例；目标权重：沪深300ETF 60%",
		},
		{access.AddSubscription, "steady", "稳健组合"},
		{access.ApproveProposal, id, "编号：f5183a40"},
		{access.ConfirmImport, "clients; 120 bytes; sha256 " + id + id, "客户文件，120 字节，校验和 f5183a40"},
		{access.ExportAudit, `csv from "" to ""`, "CSV 文件，不限日期"},
		{access.ExportInspection, `from "2026-04-01" to "2026-06-30"`, "ZIP 文件，2026-04-01 至 2026-06-30"},
		{access.FinishInspection, "manifest.json sha256:" + id, "清单校验和：" + id},
		{access.EditReview, "replaced by " + id, "已由新的内容取代"},
		{access.ReopenReview, "rejected by staff:li; push " + id + " is copied as " + id, "原由 li 驳回"},
		{access.StartPush, "test of closing to 2 named", "收盘复盘，试发给 2 位员工"},
		{access.StopSending, "from 李雷", "from 李雷"},
	} {
		assert.Equal(t, c.want, w.detail(Line{Entry: audit.Entry{Action: c.action.Name, Detail: c.detail}}))
	}
	w.Language = fault.English
	assert.Equal(t, "tiers: 金卡; agreement ends within: 30", w.document(`{"tiers":["金卡"],"agreement_ends_within":30}`))
}
