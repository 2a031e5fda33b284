package research_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/research"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/mcp"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
)

// serviceOver holds the filings that match a pattern, on a day in 2025.
func serviceOver(t *testing.T, db *model.DB, pattern string, aliases map[string][]string) *research.Service {
	t.Helper()
	now, log := clock.Frozen(market.Date("2025-06-30").At(16, 0)), slog.New(slog.DiscardHandler)
	library := filings.Open(filings.Options{DB: db, DataDir: t.TempDir(), Aliases: aliases, Wall: now, Logger: log})
	t.Cleanup(func() { assert.NoError(t, library.Close()) })
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		if strings.HasPrefix(name, "20") {
			name = "虚构茶业_" + name
		}
		require.NoError(t, library.IngestText(t.Context(), name, string(text)))
	}
	server := mcp.NewServer(mcp.Deps{Library: library, Logger: log, Metrics: metrics.New("test")})
	client, err := mcp.NewInProcessClient(t.Context(), server)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	files, err := templates.Open("")
	require.NoError(t, err)
	service, err := research.New(research.Options{
		DB: db, Library: library, Tools: mcp.ResearchClient{Client: client}, Files: files, Wall: now, Business: now,
	})
	require.NoError(t, err)
	return service
}

func ask(t *testing.T, s *research.Service, question string, companies ...market.Instrument) string {
	t.Helper()
	findings, err := s.Ask(t.Context(), question, companies)
	require.NoError(t, err, question)
	return strings.Join(collect.Map(findings, func(f research.Finding) string {
		return fmt.Sprintf("%d p.%d %s%s", f.Year, f.Page, f.Figure, f.Passage)
	}), "\n")
}

const demoFilings = "../../cmd/internal/app/demo_filings/*.txt"

func TestAsk(t *testing.T) {
	// The made-up company is given Moutai's code, so that followers can call it by a nickname.
	s := serviceOver(t, modeltest.Open(t), demoFilings, map[string][]string{"虚构茶业": {"600519", "茶厂"}})
	held := market.Instrument{Symbol: "sh600519", Name: "贵州茅台"}
	other := market.Instrument{Symbol: "sz000858", Name: "五粮液"}
	const revenue = "2024 p.5 2024财年营业收入：9.25亿元，上年8.06亿元，增长14.72%"
	for question, want := range map[string]string{
		"茅台去年营收多少":  revenue,
		"茶厂24年的收入呢": revenue,
		"營收增長了多少":   revenue,
		"2022年净利润":  "2023 p.5 2022财年净利润：7,905.00万元",
		"它是做什么的":    "2024 p.2 公司种植、加工并销售茶叶，产品为原叶茶和瓶装冷泡茶。",
		"有没有原材料风险":  "2024 p.3 鲜叶产量取决于春季天气，倒春寒会推高采购成本，公司未必能够转嫁给客户。",

		"今年营收多少": "", "2021年营收": "", "2024年上半年营收": "", "2024Q3净利润": "", "腾讯营收多少": "",
		"冷泡茶收入多少": "", "扣非净利润": "", "净资产收益率": "", "预计营收": "", "2022年有哪些风险": "", "董事长是谁": "",
		"营收" + strings.Repeat("呢", 200): "",
	} {
		assert.Equal(t, want, ask(t, s, question, held), question)
	}
	assert.Equal(t, 3, strings.Count(ask(t, s, "年报里说了哪些风险", held), "风险："))
	assert.Equal(t, revenue, ask(t, s, "虚构茶业的营收", other), "a name in the question outranks earlier talk")
	assert.Empty(t, ask(t, s, "五粮液的营收", other, held))
	assert.Empty(t, ask(t, s, "营收多少"))
	assert.Regexp(t, `^2023 p.5 2023财年营业收入.*\n2024 p.5 2024财年营业收入.*$`, ask(t, s, "2023年和2024年营收", held))
}

func TestLatestPublished(t *testing.T) {
	db := modeltest.Open(t)
	s := serviceOver(t, db, demoFilings, map[string][]string{"虚构茶业": {"000001"}})
	require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
		return tx.Create([]model.Brief{
			{ID: "old", Company: "虚构茶业", PublishedAt: 1}, {ID: "new", Company: "虚构茶业", PublishedAt: 2},
			{ID: "draft", Company: "虚构茶业", CreatedAt: 3},
		}).Error
	}))
	brief, err := s.LatestPublished(t.Context(), market.Instrument{Symbol: "sz000001"})
	require.NoError(t, err)
	assert.Equal(t, "new", brief.ID)
	for _, symbol := range []market.Symbol{"sh000001", "sh600519"} {
		brief, err = s.LatestPublished(t.Context(), market.Instrument{Symbol: symbol})
		require.NoError(t, err)
		assert.Nil(t, brief, symbol)
	}
}

func TestAskOfRealReports(t *testing.T) {
	s := serviceOver(t, modeltest.Open(t), filepath.Join(testenv.Data(t, "filings", "zh", "docs"), "*.txt"), nil)
	assert.Contains(t, ask(t, s, "邮储银行赚了多少钱"), "2019财年归母净利润：609.33亿元")
	assert.Contains(t, ask(t, s, "四方科技分红多少"), "每10股派发现金红利1.88元")
	assert.Contains(t, ask(t, s, "安靠智电是做什么的"), "电缆连接件")
	for question, ofSomethingElse := range map[string]string{
		"邮储银行不良贷款率是多少": "公司贷款", "邮储银行分红多少": "1.937", "四方科技有多少员工": "贫困",
		"四方科技营收为什么增长": "固有风险", "安靠智电未来发展战略": "委员会", "生物股份分红多少": "2019 年度",
	} {
		assert.NotContains(t, ask(t, s, question), ofSomethingElse, question)
	}
}
