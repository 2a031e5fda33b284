package e2e

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// auditRows returns the rows of the audit log's CSV, oldest first, by heading.
func (d *desk) auditRows(flags ...string) []map[string]string {
	file := strings.TrimPrefix(d.must(append([]string{"audit", "export"}, flags...)...), "\ufeff")
	records, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	require.NoError(d, err)
	slices.Reverse(records[1:])
	return collect.Map(records[1:], func(cells []string) map[string]string {
		row := map[string]string{}
		for i, heading := range records[0] {
			row[heading] = cells[i]
		}
		return row
	})
}

func (d *desk) auditColumn(heading string, flags ...string) []string {
	return collect.Map(d.auditRows(flags...), func(row map[string]string) string { return row[heading] })
}

func TestHistoryNamesTheClientOfItsTime(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect})
		d.optedIn("o1", "u_001", "closing")
		d.serve().must("clients", "set", "u_001", "--grade", "C3")
		d.wx.AddUsers(simulator.User{OpenID: "o1", Following: true, RefusesTemplates: true})
		id := d.startPush(`{"user_id": "u_001"}`)
		d.finished(id)
		admin := d.logIn(access.Admin)
		admin.post("/unreached/contact", "openid", "o1", "outcome", "no_answer")
		d.ask(d.follower("o9"), "绑定 "+d.bindingCode("u_001"))
		d.must("clients", "correct", "o1", "--customer-id", "u_099")

		for _, path := range []string{"/pushes/" + id, "/unreached?push=" + id, "/audit?code=" + access.RecordContact.Name} {
			page := admin.get(path).body
			assert.Contains(t, page, "u_001", path)
			assert.NotContains(t, page, "u_099", path)
		}
		assert.Contains(t, admin.get("/unreached/export?format=csv&push="+id).body, ",admin,", "who made the contact")
		assert.Equal(t, []string{"u_001", "u_099"}, d.auditColumn("对象", "--subject", "o1")[2:])
		assert.Contains(t, d.auditColumn("操作", "--subject", "u_001"), "记录联系结果")
		assert.Equal(t, []string{"更正客户号"}, d.auditColumn("操作", "--subject", "u_099"))
	})
}

func TestTheAuditLogIsWordedAndFoundByItsWords(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newSellingDesk(t, setup{dialect: dialect})
		d.must("clients", "set", "u_1", "--grade", "C3", "--name", "张三")
		d.must("clients", "set", "u_1", "--grade", "C5", "--name", "李四", "--phone", "13800138000", "--as", d.hire(access.Operator))
		d.rebalance(`{"sh510300": 0.4}`)

		edit := d.auditRows("--subject", "u_1", "--action", "client.set")[1]
		assert.Equal(t, "姓名：已修改；手机号：已修改；风险等级：C3 → C5", edit["详情"])
		assert.Equal(t, []string{"operator", "命令行", "staff:operator"}, []string{edit["操作人"], edit["途径"], edit["操作人原文"]})
		assert.NotRegexp(t, "张三|李四|13800138000", d.must("audit", "export"))
		assert.Len(t, d.auditRows("--actor", "命令行", "--action", "client.set"), 2)
		assert.Equal(t, []string{"设置投顾组合", "提交调仓"}, d.auditColumn("操作", "--subject", "稳健组合"))
		assert.Empty(t, d.auditRows("--subject", "稳健组合", "--actor", "命令行"))

		number := func(text string) int64 {
			n, err := strconv.ParseInt(strings.Trim(text, "=\"'\t"), 10, 64)
			require.NoError(t, err)
			return n
		}
		previous := ""
		for _, row := range d.auditRows() {
			entry := audit.Entry{
				Link: audit.Link{Sequence: number(row["序号"])}, ID: number(row["记录编号"]),
				At: time.UnixMilli(number(row["时间戳"])), ChainedAt: time.UnixMilli(number(row["入链时间戳"])),
				Actor: row["操作人原文"], Door: row["途径原文"], Action: row["操作代码"], Subject: row["对象编号"], Detail: row["详情原文"],
			}
			previous = entry.HashAfter(previous)
			assert.Equal(t, row["哈希"], previous, "the file alone gives each hash")
		}
	})
}

func TestAPushNamesItsPersonAndItsPortfolio(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	d.rebalance(`{"sh510300": 0.4}`)
	d.optedIn("o1", "", "closing")
	d.must("push", "--user", "o1", "--as", d.hire(access.Operator))
	admin := d.logIn(access.Admin)
	assert.Contains(t, admin.get("/pushes/"+d.scalar("SELECT id FROM pushes WHERE caller <> 'portfolio'")).body, "<dd>operator</dd>")
	for _, path := range []string{"/pushes", "/overview", "/pushes/" + d.scalar("SELECT id FROM pushes WHERE caller = 'portfolio'")} {
		assert.Contains(t, admin.get(path).body, "订阅组合 稳健组合", path)
	}
}

func TestEveryDoorComparesAKeptEnd(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"API_KEYS__0__SCOPES=audit"}})
	d.must("clients", "set", "u_1", "--grade", "C3")
	d.must("clients", "set", "u_1", "--grade", "C5")
	assert.Zero(t, d.count(&model.AuditEntry{}, "sequence = 0"), "a command chains its entry with no server running")
	kept := regexp.MustCompile(`2:[0-9a-f]{64}`).FindString(d.must("audit", "verify"))
	assert.Contains(t, d.must("audit", "verify", "--kept", kept), "Entries 1 to 2 are as they were")
	d.mustRefuse("SEQUENCE:HASH", "audit", "verify", "--kept", "2")

	d.execSQL("DELETE FROM audit_entries")
	d.execSQL("DELETE FROM settings WHERE name = 'audit_chain'")
	emptied := d.run("audit", "verify")
	assert.Equal(t, 1, emptied.status)
	assert.Contains(t, emptied.stdout, "FAIL the log was emptied")

	auditor := d.serve().logIn(access.Auditor)
	d.mustRefuse("broken", "audit", "verify", "--kept", kept)
	_, answer := d.api(http.MethodGet, "/api/v1/audit/chain?kept="+kept, "")
	assert.Contains(t, answer, `{"kind":"rewritten","first":2,"last":2}`)
	assert.Contains(t, auditor.get("/audit/verify?kept="+url.QueryEscape(kept)).body, "第 2 条与留存的链尾不符")
	assert.Contains(t, auditor.get("/audit/verify?kept=2").body, "以冒号或空格分隔")
	d.execSQL("INSERT INTO audit_entries (actor, action, subject, detail, at) VALUES ('a', 'backup', '', '', 1680000000000)")
	assert.Contains(t, auditor.get("/audit/verify").body, "疑为事后插入")
}

func TestListsShowEveryCellOnAPhoneInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newSellingDesk(t, setup{})
	d.subscribers(3).wx.AddUsers(simulator.User{OpenID: nth(2), Following: true, RefusesTemplates: true})
	id := d.startPush(broadcast)
	d.finished(id)
	d.rebalance(`{"sh510300": 0.4}`)
	d.must("clients", "set", "u_1", "--grade", "C3", "--tier", "金卡")
	d.logIn(access.Admin).post("/unreached/contact", "openid", nth(2), "outcome", "no_answer", "note", "下周一再打一次电话")
	e := editor{d.desk, t, browser}
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(e.url+"/console")))
	e.write("[name=login]", "admin")
	e.write("[name=password]", staffPassword)
	e.click("#log-in", "#new-push")
	for name, path := range map[string]string{
		"pushes": "/pushes", "recipients": "/pushes/" + id, "unreached": "/unreached", "unopened": "/unreached/unopened", "audit": "/audit",
	} {
		e.open(path)
		e.do(chromedp.WaitVisible(chromedp.CSS("table.blocks")), chromedp.EmulateViewport(390, 800))
		assert.Empty(t, e.eval(`{
			const cells = [...document.querySelectorAll("td")], box = (cell) => cell.getBoundingClientRect();
			const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
			cells.filter((cell) => box(cell).right > 390 || cells.some((other) => other !== cell && overlap(box(cell), box(other))))
				.map((cell) => cell.innerText).join();
		}`), "%s has cells that are off the screen or covered", name)
		checkLayout(browser, t, "blocks-"+name)
	}
	e.open("/audit/verify")
	e.write("[name=kept]", e.eval(`document.querySelector("#end").innerText`))
	e.click("#verify", "[name=kept]:not([value=''])")
	assert.Contains(t, e.eval(`document.querySelector("#proves").innerText`), "与留存的链尾一致")
	checkLayout(browser, t, "kept-end")
}
