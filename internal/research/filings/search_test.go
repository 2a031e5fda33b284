package filings

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/internal/sim/testenv/property"
	"wxadvisor/model/modeltest"
)

const englishReport = `FORM 10-K
For the fiscal year ended June 30, 2024
Acme Anvil Corp.
(Exact name of registrant as specified in its charter)
Common Stock   ANVL   New York Stock Exchange
` + "\f" + `Item 1A. Risk Factors
Coyotes may stop buying.
` + "\f" + `Item 7. Management's Discussion and Analysis
Revenue grew on demand for anvils. Revenue is discussed with the balance sheet and the cash flow statement.
` + "\f" + `Item 8. Financial Statements
CONSOLIDATED STATEMENTS OF OPERATIONS
Net sales  900
Cost of sales  500
Operating income  200
Provision for income taxes  40
` + "\f" + `Consolidated Balance Sheets
Total current assets  300
Total assets  800
Accounts payable  50
Total current liabilities  100
` + "\f" + `Consolidated Statements of Cash Flows
Depreciation  30
Net cash from operating activities  210
Purchases of property  (70)
`

const chineseReportText = "公司代码：600999 公司简称：青禾农机\n青禾农业机械股份有限公司\n2023 年年度报告\f" +
	"第三节 管理层讨论与分析\n净利润增长的原因是拖拉机畅销。\f" +
	"第十节 财务报告\n3、合并利润表\n单位：元\f营业收入 900\n营业成本 500\n营业利润 300\n净利润 200\f" +
	"4、母公司利润表\n营业收入 90\n营业成本 50\n营业利润 30\n净利润 20"

func sampleLibrary(t *testing.T) *Library {
	library := open(t, Options{DB: modeltest.Open(t), Aliases: map[string][]string{"acme": {"顶点"}}})
	for name, text := range map[string]string{
		"ACME_2024_10K": englishReport, "ACME_2023_10K": englishReport, "ACME_2024_10Q-Q2": englishReport,
		"APPLE_2024_10K": "Risks of phones", "report": chineseReportText,
	} {
		require.NoError(t, library.IngestText(t.Context(), name, text))
	}
	return library
}

func TestSearchFindsTheStatementAndPeriodAskedFor(t *testing.T) {
	library := sampleLibrary(t)
	for question, want := range map[string]string{
		"Acme's revenue in FY2023":            "ACME_2023_10K 4",
		"Why did ANVL revenue grow?":          "ACME_2024_10K 3",
		"Acme quick ratio, second quarter":    "ACME_2024_10Q-Q2 5",
		"Acme FY24 capex":                     "ACME_2024_10K 6",
		"顶点2023年的自由现金流":                       "ACME_2023_10K 6",
		"What risks does Acme face in 2024?":  "ACME_2024_10K 2",
		"What risks does Apple face in 2024?": "APPLE_2024_10K 1",
		"青禾农机2023年的净利润是多少？":                   "report 4",
		"青禾农机净利润为什么增长":                        "report 2",
	} {
		hit := search(t, library, Query{Text: question})[0]
		assert.Equal(t, want, fmt.Sprint(hit.Doc, " ", hit.Page), question)
	}
	for _, hit := range search(t, library, Query{Text: "revenue", Company: "anvl", Year: 2024, Type: "10-q"}) {
		assert.Equal(t, "ACME_2024_10Q-Q2", hit.Doc)
	}
}

func TestCompaniesAnswerToAllTheirNames(t *testing.T) {
	library := sampleLibrary(t)
	for want, names := range map[string][]string{
		"ACME":  {"acme", "Acme Anvil", "ANVL", "顶点"},
		"APPLE": {"Apple Inc.", " a a p l", "苹果", "苹果公司"},
		"青禾农机":  {"600999", "sh600999", "600999.SH", "青禾农业机械股份有限公司"},
	} {
		for _, name := range names {
			company, err := library.Company(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, want, company.Name)
		}
	}
	_, err := library.Company(t.Context(), "Aple")
	assert.ErrorContains(t, err, `company not found: "Aple"; nearest: APPLE`)
	assert.Equal(t, fault.NotFound, fault.Of(err).Kind)
}

func TestAnyTextIsAValidQuery(t *testing.T) {
	library := sampleLibrary(t)
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"`, "AND", "NEAR(", "body:", "*", "\xff", "acme", "revenue", "FY"}))
	property.Check(t, func(t *rapid.T) {
		hits, err := library.Search(t.Context(), Query{Text: strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), " ")})
		require.True(t, err == nil || fault.Of(err) != nil, err)
		for _, hit := range hits {
			require.True(t, hit.Score > 0 && hit.Score <= 1, hit.Score)
		}
	})
}

func TestThePassageIsTheBestPartOfThePage(t *testing.T) {
	library := open(t, Options{DB: modeltest.Open(t)})
	filler := strings.Repeat("Nothing of note happened. ", 200)
	require.NoError(t, library.IngestText(t.Context(), "ACME_2024_10K", filler+"\nAnvils sold      1,234\n"+filler+"\f"))
	passage := search(t, library, Query{Text: "anvils"})[0].Passage
	assert.Contains(t, passage, "Anvils sold  1,234")
	assert.LessOrEqual(t, utf8.RuneCountInString(passage), passageRunes)
}

func TestASnippetBeginsWithWhatMatchedAndMarksIt(t *testing.T) {
	library := sampleLibrary(t)
	filler := strings.Repeat("Other  1\n", 80)
	require.NoError(t, library.IngestText(t.Context(), "MILL_2024_10K",
		filler+"Cash for purchases of\n  property rose.\n"+filler+"\f"+filler+"本年售出铁\n  砧三百台。\f"+filler+"Ｈａｍｍｅｒｓ   1,234"))
	for question, want := range map[string][]string{
		"capex": {"purchases of\nproperty"}, "售出铁砧": {"售出铁\n砧"}, "hammer 1234": {"Ｈａｍｍｅｒｓ", "1,234"},
	} {
		snippet := search(t, library, Query{Text: question, Company: "mill"})[0].Snippet()
		var marked []string
		for _, run := range snippet {
			if run.IsMarked {
				marked = append(marked, run.Text)
			}
		}
		assert.Equal(t, want, marked, question)
		assert.NotContains(t, snippet[0].Text, "Other", question)
	}

	bySection := search(t, library, Query{Text: "资产负债表", Company: "acme"})[0].Snippet()
	assert.False(t, bySection.HasMatch())
	assert.Contains(t, bySection[0].Text, "Consolidated Balance Sheets")
}

func TestProcessesShareAnIndexWhileDocumentsChange(t *testing.T) {
	options := Options{DB: modeltest.Open(t), DataDir: t.TempDir()}
	var group sync.WaitGroup
	for process := range 3 {
		library := open(t, options)
		group.Go(func() {
			for round := range 5 {
				company, word := fmt.Sprint("ACME", process), fmt.Sprint(100+round)
				assert.NoError(t, library.IngestText(t.Context(), company+"_2024_10K", "sold "+word))
				hits, err := library.Search(t.Context(), Query{Text: word, Company: company})
				assert.NoError(t, err)
				assert.Len(t, hits, 1)
			}
		})
	}
	group.Wait()
}

// realLibrary ingests a folder of real filings and reads its questions.
func realLibrary(tb testing.TB, set string) (*Library, []Question) {
	file, err := os.Open(testenv.Data(tb, "filings", set, "questions.jsonl"))
	require.NoError(tb, err)
	defer file.Close()
	questions, err := ReadQuestions(file)
	require.NoError(tb, err)
	library := open(tb, Options{DB: modeltest.Open(tb), DataDir: tb.TempDir()})
	require.NoError(tb, library.Ingest(tb.Context(), access.System("test"), []string{testenv.Data(tb, "filings", set, "docs")}, Labels{}, func(r Result) { require.NoError(tb, r.Problem) }))
	return library, questions
}

// BenchmarkRealFilings also checks recall, which takes too long for a test.
func BenchmarkRealFilings(b *testing.B) {
	for _, set := range []string{"financebench", "zh"} {
		b.Run(set+"/ingest", func(b *testing.B) {
			for b.Loop() {
				realLibrary(b, set)
			}
		})
		library, questions := realLibrary(b, set)
		for _, scope := range []string{"company", "all"} {
			b.Run(set+"/search-"+scope, func(b *testing.B) {
				for i := 0; scope == "all" && i < len(questions); i++ {
					questions[i].Company = ""
				}
				for b.Loop() {
					evaluation, err := library.Evaluate(b.Context(), questions)
					require.NoError(b, err)
					recall := float64(evaluation.Found(5)) / float64(len(questions))
					require.True(b, scope == "all" || recall >= 0.8, "recall@5 is %.2f", recall)
					b.ReportMetric(recall, "recall@5")
					b.ReportMetric(1000*evaluation.Latency(0.95).Seconds(), "p95-ms")
				}
			})
		}
	}
}
