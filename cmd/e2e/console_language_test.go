package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

var (
	// englishText is two words in a row, or a bare code that should have been worded.
	englishText = regexp.MustCompile(`\b[A-Za-z][a-z]+ [a-z]{2,}\b|\bstaff:|^[a-z]+(_[a-z]+)+$`)
	chineseText = regexp.MustCompile(`\p{Han}`)
	// idInAddress is whatever tells one page of a kind from another.
	idInAddress = regexp.MustCompile(`[^/?=&]*\d[^/?=&]*`)
)

func attribute(n *html.Node, name string) string {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); at >= 0 {
		return n.Attr[at].Val
	}
	return ""
}

// proofreader follows the console's links in one language, and fails on words in the other.
type proofreader struct {
	*visitor
	english bool
	// forms are those found so far, one for each kind of address.
	forms map[string]*html.Node
	read  map[string]bool
}

func newProofreader(v *visitor, language string) *proofreader {
	v.get("/overview?lang=" + language)
	return &proofreader{visitor: v, english: language == "en", forms: map[string]*html.Node{}, read: map[string]bool{}}
}

// crawl reads two pages of every kind that can be reached from the paths.
func (p *proofreader) crawl(paths ...string) {
	for opened, seen := map[string]int{}, map[string]bool{}; len(paths) > 0; paths = paths[1:] {
		path, kind := paths[0], idInAddress.ReplaceAllString(paths[0], "*")
		if seen[path] || opened[kind] == 2 || strings.Contains(path, "lang=") || strings.Contains(path, "/export") {
			continue
		}
		seen[path] = true
		opened[kind]++
		page := p.get(path)
		for n := range p.check(page).Descendants() {
			address, err := url.Parse(attribute(n, "href") + attribute(n, "action"))
			require.NoError(p.desk, err)
			to, inConsole := strings.CutPrefix((&url.URL{Path: page.path}).ResolveReference(address).RequestURI(), "/console")
			switch {
			case inConsole && n.Data == "a":
				paths = append(paths, to)
			case inConsole && n.Data == "form" && attribute(n, "method") == "post" && attribute(n, "action") != "":
				p.forms[idInAddress.ReplaceAllString(to, "*")] = n
			}
		}
	}
}

// submitNonsense sends every form that has something to type in, and returns how many were refused.
func (p *proofreader) submitNonsense() (refused int) {
	for _, form := range p.forms {
		var fields []string
		typed := false
		for n := range form.Descendants() {
			switch name, kind := attribute(n, "name"), attribute(n, "type"); {
			case kind == "hidden":
				fields = append(fields, name, attribute(n, "value"))
			case name != "" && kind != "checkbox" && n.Data != "button":
				fields, typed = append(fields, name, "?{!"), true
			}
		}
		if path := strings.TrimPrefix(attribute(form, "action"), "/console"); typed && path != "/sending/stop" {
			page := p.post(path, fields...)
			if p.check(page); page.status >= http.StatusBadRequest || strings.Contains(page.body, "flash bad") {
				refused++
			}
		}
	}
	return refused
}

// check reads a page, and returns it parsed.
func (p *proofreader) check(page consolePage) *html.Node {
	assert.Less(p.desk, page.status, http.StatusInternalServerError, page.path)
	if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
		return &html.Node{}
	}
	document, err := html.Parse(strings.NewReader(page.body))
	require.NoError(p.desk, err)
	for n := range document.Descendants() {
		text := strings.TrimSpace(n.Data)
		if n.Type != html.TextNode || text == "" || p.read[text] {
			continue
		}
		if p.isForeign(n, text) {
			p.read[text] = true
			p.desk.Errorf("%s shows, in <%s>: %s", page.path, n.Parent.Data, text)
		}
	}
	return document
}

// quotation is someone's own words inside a sentence of ours.
var quotation = regexp.MustCompile(`“[^”]*”|"[^"]*"`)

// isForeign reports whether a text is in the wrong language. Most data is in Chinese, so
// in English only what labels, explains or refuses is judged.
func (p *proofreader) isForeign(n *html.Node, text string) bool {
	for parent := range n.Ancestors() {
		if slices.Contains([]string{"code", "pre", "textarea"}, parent.Data) || parent.Data != "html" && attribute(parent, "lang") != "" {
			return false
		}
	}
	if text = quotation.ReplaceAllString(text, ""); !p.english {
		return englishText.MatchString(text)
	}
	isInterface := slices.Contains([]string{"th", "dt", "label", "legend", "button", "summary"}, n.Parent.Data) ||
		regexp.MustCompile(`\b(flash|error|empty)\b`).MatchString(attribute(n.Parent, "class"))
	return isInterface && chineseText.MatchString(text)
}

func TestTheDemosConsoleIsInItsReadersLanguage(t *testing.T) {
	t.Parallel()
	_, console, password := startDemo(t)
	d := &desk{TB: t, url: strings.TrimSuffix(console, "/console")}
	for _, language := range []string{"zh", "en"} {
		for _, login := range []string{app.DemoLogin, "adviser"} {
			v := d.visitor()
			require.Equal(t, "/console/overview", v.logIn(login, password).path)
			reader := newProofreader(v, language)
			reader.crawl("/overview")
			assert.Greater(t, reader.submitNonsense(), 3)
			reader.check(reader.get("/audit"))
		}
	}
}

// runIntoTrouble leaves a push that WeChat has paused, a dead job and a failed brief. It returns
// their pages with the Chinese and the English that each must show.
func (d *desk) runIntoTrouble() (pages [][3]string) {
	d.wx.Inject(simulator.Fault{Path: simulator.PathTemplateSend, ErrCode: 40252, After: 1})
	const refused = "dial tcp 127.0.0.1:8000: connect: connection refused"
	id, brief, cutOff := d.startPush(broadcast), model.NewID(), model.NewID()
	d.waitPush(id, model.PushPaused)
	d.must("clients", "set", "C1", "--grade", "C3")
	d.store(
		&model.Job{ID: "1", Queue: "bulk", Kind: "chunk", State: model.JobDead, LastError: "its workers kept dying"},
		&model.Job{ID: "2", Queue: "background", Kind: "brief", State: model.JobDead, LastError: "read a row: disk is full"},
		&model.Job{ID: "3", Queue: "background", Kind: "brief", State: model.JobDead, LastError: "failed to call: " + refused},
		&model.Brief{ID: cutOff, Company: "Acme", Status: model.BriefFailed, Failure: "embed the question: " + refused},
		&model.Brief{ID: brief, Company: "Acme", Status: model.BriefFailed, Failure: "the model's answer is empty"},
		&model.AuditEntry{Actor: "ops", Action: access.StartPush.Name, Detail: "legacy=1", At: 1},
		&model.AuditEntry{Actor: "ops", Action: access.StopSending.Name, Detail: "from 李雷", At: 1},
	)
	return [][3]string{
		{"/pushes/" + id, "微信错误 40252：公众号的消息正在接受微信审核", "messages are under review"},
		{"/jobs", "工作进程反复中断", "its workers kept dying"},
		{"/jobs", "disk is full", "disk is full"},
		{"/research/briefs/" + brief, "模型的回答是空的", "answer is empty"},
		{"/followers/C1", "命令行", "command line"},
		{"/audit", "收盘复盘，发给全部订阅者", "closing to subscribers"},
		{"/audit", "legacy=1", "legacy=1"},
		{"/audit", "from 李雷", "from 李雷"},
		{"/views/new?code=abc", "“abc”不是证券代码", "is not an instrument code"},
		{"/views/new?code=000001", "sh000001（指数）或 sz000001（股票）", "sh000001 (index) or sz000001 (stock)"},
		{"/audit?from=yesterday", "“yesterday”不是日期", "is not a date"},
		{"/jobs", "连接被拒绝", refused},
		{"/research/briefs/" + cutOff, "连接被拒绝", refused},
	}
}

func TestTroubleIsToldInItsReadersLanguage(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(3).serve()
	pages := d.runIntoTrouble()
	for i, language := range []string{"zh", "en"} {
		adviser := newProofreader(d.logIn(access.Adviser), language)
		admin := newProofreader(d.logIn(access.Admin), language)
		for _, want := range pages {
			page := admin.get(want[0])
			if page.status == http.StatusForbidden {
				page = adviser.get(want[0])
			}
			admin.check(page)
			assert.Contains(t, page.body, want[1+i], want[0])
		}

		compose := admin.get("/pushes/new")
		refused := admin.post("/pushes/preview", "key", compose.hidden("key"), "request_type", "closing",
			"to", "named", "user_ids", "C1", "message", "保证年化收益20%，详见 www.example.com")
		admin.check(refused)
		assert.Regexp(t, []string{"正文：不能含链接或网址；正文：“.*”承诺或预测了收益", `did not pass the checks\. In summary, it may hold no link.*promises or forecasts a return\.`}[i], refused.body)
	}
	assert.Contains(t, d.logIn(access.Admin).get("/audit").body, "被拒绝：内容未通过检查")
}

func TestTroubleInABrowser(t *testing.T) {
	e := editor{newDesk(t, setup{}).subscribers(3).serve(), t, testenv.Browser(t)}
	pages := e.runIntoTrouble()
	e.startAs(access.Admin)
	for name, at := range map[string]int{"paused-push": 0, "dead-jobs": 1, "failed-brief": 3, "audit-details": 5, "raw-error": 12} {
		e.open(pages[at][0])
		assert.Contains(t, e.eval("document.body.innerText"), pages[at][1])
		checkLayout(e.browser, t, name)
	}
}

func TestTheAPIWordsErrorsByAcceptLanguage(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	const badCode = `{"user_id": "C1", "target_codes": ["abc"]}`
	for _, c := range []struct{ accepts, path, body, language, answer string }{
		{"", pushesRoute, badCode, "en", `"target_codes: \"abc\" is not an instrument code: write it like 510300 or sh510300","error_code":"bad_code","field":"target_codes"`},
		{"fr, en;q=0.5, zh;q=0.1", pushesRoute, badCode, "en", "is not an instrument code"},
		{"zh-CN,zh;q=0.9", pushesRoute, badCode, "zh-CN", `"target_codes：“abc”不是证券代码，请写成 510300 或 sh510300","error_code":"bad_code","field":"target_codes"`},
		{"zh", pushesRoute, `{"dry_run": "maybe"}`, "zh-CN", `"dry_run：须为 true 或 false","error_code":"wrong_type"`},
		{"zh", pushesRoute, `{"colour": 1}`, "zh-CN", `请改用表单提交","error_code":"unknown_field","field":"colour"`},
		{"zh", "/api/v1/nothing", "", "zh-CN", `/openapi.json","error_code":"no_such_route"`},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, d.url+c.path, strings.NewReader(c.body))
		require.NoError(t, err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + testAPIKey}, "Content-Type": {"application/json"}, "Accept-Language": {c.accepts},
		}
		answer := d.visitor().read(http.DefaultClient.Do(request))
		assert.Contains(t, answer.body, c.answer)
		assert.Equal(t, c.language, answer.header.Get("Content-Language"))
		assert.Equal(t, "Accept-Language", answer.header.Get("Vary"))
	}
	_, document := d.get(d.url + "/openapi.json")
	assert.Contains(t, document, "Accept-Language")
}
