package filings

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"wxadvisor/internal/access"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// ingestFolder returns, by file name, each file's document or why it was skipped.
func ingestFolder(t *testing.T, library *Library, labels Labels, files map[string]string) map[string]string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	results := map[string]string{}
	require.NoError(t, library.Ingest(t.Context(), access.System("test"), []string{dir}, labels, func(r Result) {
		d := r.Document
		results[filepath.Base(r.Path)] = fmt.Sprintf("%s %s %d %s %s %d", r.Outcome, d.Company, d.Year, d.Type, d.Language, d.Pages)
		if r.Problem != nil {
			results[filepath.Base(r.Path)] = r.Problem.Error()
		}
	}))
	return results
}

func TestIngestReadsFilesAsPeopleSaveThem(t *testing.T) {
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(chineseReportText)
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(englishReport, "\n", "\r\n"))
	require.NoError(t, err)
	library := open(t, Options{DB: modeltest.Open(t)})
	assert.Equal(t, map[string]string{
		"gbk.txt":                "added 青禾农机 2023 AR zh 5",
		"annual_report_2022.TXT": "added Acme Anvil Corp. 2024 10K en 6",
		"BEST_CO_2021_10-k.md":   "added BEST_CO 2021 10K en 3",
		"WEB_2020_8K.html":       "added WEB 2020 8K en 2",
		"binary.txt":             "line 1 is not text in UTF-8, GBK, or UTF-16 with a byte-order mark",
		"empty.txt":              "it has no text",
		"long.txt":               "it has more than 5000 pages",
		"notes.txt":              "its company is not in its name or on its cover: give the company, or name the file like APPLE_2024_10K",
	}, ingestFolder(t, library, Labels{}, map[string]string{
		"gbk.txt": gbk, "annual_report_2022.TXT": utf16,
		"BEST_CO_2021_10-k.md": strings.Repeat("# Part\n"+strings.Repeat("word ", 800)+"\n", 3),
		"WEB_2020_8K.html": `<script>hidden()</script><div style="display:none">hidden</div><p>R&amp;D</p><hr style="page-break-after:always">` +
			`<table><tr><td><p>Net sales</p></td><td>900</td></tr></table>`,
		"binary.txt": strings.Repeat("\x00\x00\xff\x81", 50), "empty.txt": " \f", "long.txt": strings.Repeat("a\f", 5001),
		"notes.txt": "some notes", ".hidden.txt": englishReport, "table.csv": "a,b",
	}))
	pages, err := library.Pages(t.Context(), "WEB_2020_8K", 1, 0)
	require.NoError(t, err)
	assert.Equal(t, "R&D", strings.TrimSpace(pages[0]))
	assert.Regexp(t, `^\s*Net sales +900\s*$`, pages[1])
}

func TestIngestingAgain(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		library := open(t, Options{DB: db})
		ingest := func(labels Labels, text string) string {
			return ingestFolder(t, library, labels, map[string]string{"report.txt": text})["report.txt"]
		}
		assert.Equal(t, "added Acme 2020 10K en 6", ingest(Labels{Company: "Acme", Year: 2020}, englishReport))
		assert.Equal(t, "unchanged Acme 2020 10K en 6", ingest(Labels{}, englishReport))
		assert.Equal(t, "replaced Acme 2024 10K en 6", ingest(Labels{Year: 2024}, englishReport))
		assert.Contains(t, ingest(Labels{}, chineseReportText), "report is a filing of Acme")
		assert.Equal(t, "it has no text", ingest(Labels{}, ""))
		assert.EqualValues(t, 6, count(t, db, &model.FilingPage{}))
	})
}

func TestIngestSweepsWhatACrashLeft(t *testing.T) {
	db := modeltest.Open(t)
	library := open(t, Options{DB: db})
	now := library.options.Wall.Now()
	require.NoError(t, library.storePages(t.Context(), versionPrefix(now.Add(-2*abandonedAfter)), []string{"crashed", "long ago"}))
	require.NoError(t, library.storePages(t.Context(), versionPrefix(now), []string{"still being written"}))
	ingestFolder(t, library, Labels{}, map[string]string{"ACME_2024_10K.txt": "anvils"})
	assert.EqualValues(t, 2, count(t, db, &model.FilingPage{}))
}

// onePagePDF has no cross-reference table, which readers rebuild.
func onePagePDF(text string) string {
	content := "BT /F1 12 Tf 20 700 Td (" + text + ") Tj ET"
	return fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
`, len(content), content)
}

func TestIngestReadsPDFsAndNamesTheUnreadable(t *testing.T) {
	library := open(t, Options{DB: modeltest.Open(t)})
	assert.Equal(t, map[string]string{
		"A_2024_10K.pdf": "it is a broken PDF, or not a PDF",
		"B_2024_10K.pdf": "it is a scanned PDF, with text on 0 of 1 pages: run OCR on it first",
		"C_2024_10K.pdf": "added C 2024 10K en 1",
	}, ingestFolder(t, library, Labels{}, map[string]string{
		"A_2024_10K.pdf": "%PDF-1.4 cut short", "B_2024_10K.pdf": onePagePDF(""), "C_2024_10K.pdf": onePagePDF("We sold 1,234 anvils this year."),
	}))
	assert.Equal(t, "We sold 1,234 anvils this year.", search(t, library, Query{Text: "1234"})[0].Passage)
}

func TestTheCoverDecidesUnlessTheNameIsInFullForm(t *testing.T) {
	for _, name := range []string{"Form10-K_2023", "Form10-K_2023_annual", "download_2022_final", "600201_2021_0420", "scan_2020"} {
		labels, _ := identify(name, strings.Split(englishReport, "\f"), Labels{})
		assert.Equal(t, Labels{"Acme Anvil Corp.", 2024, "10K"}, labels, name)
		labels, _ = identify(name, []string{"no cover"}, Labels{})
		assert.Zero(t, labels, name)
	}
}

const hongKongResults = "香港交易及結算所有限公司及香港聯合交易\n所有限公司對本公告的內容概不負責。\n甲乙控股有限公司\n" +
	"（股份代號：9901）\n截至二零二五年三月三十一日止年度\n全年業績公告"

func TestAHongKongAnnouncementIsItsIssuers(t *testing.T) {
	for cover, want := range map[string]Labels{
		hongKongResults: {"甲乙控股有限公司", 2025, "AR"},
		"香港聯合交易所有限公司GEM的特色\n丙丁集團\n（於開曼群島註冊成立的有限公司）\n（股份代號：8001）\n" +
			"截至2025年6月30日止六個月的中期業績公告": {"丙丁集團", 2025, "H1"},
		"Hong Kong Exchanges and Clearing Limited and The Stock Exchange of Hong Kong Limited\n" +
			"take no responsibility " +
			"for the contents of this announcement.\nANVIL HOLDINGS LIMITED\n" +
			"(Incorporated in Bermuda with limited liability)\n" +
			"(Stock Code: 9902)\n" +
			"ANNUAL RESULTS FOR THE YEAR ENDED 31 MARCH 2025": {"ANVIL HOLDINGS LIMITED", 2025, "AR"},
	} {
		labels, _ := identify("announcement", []string{cover}, Labels{})
		assert.Equal(t, want, labels)
	}
	library := open(t, Options{DB: modeltest.Open(t)})
	require.NoError(t, library.IngestText(t.Context(), "results", strings.Replace(hongKongResults, "甲乙", "華東", 1)))
	for _, name := range []string{"华东控股", "09901", "9901.HK"} {
		assert.NotEmpty(t, search(t, library, Query{Text: "全年業績", Company: name}), name)
	}
}

func TestWhatAnEarlierReaderStoredIsReadAgain(t *testing.T) {
	const exchange = "香港交易及結算所有限公司"
	for company, want := range map[string]string{exchange: "甲乙控股有限公司", "Chosen": "Chosen"} {
		library := open(t, Options{DB: modeltest.Open(t)})
		require.NoError(t, library.store(t.Context(), model.Filing{
			Name: "results", Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(hongKongResults))),
			Company: company, Aliases: exchange, Language: "zh", Pages: 1,
		}, []string{"as it was read"}))
		for _, outcome := range []string{"replaced ", "unchanged "} {
			got := ingestFolder(t, library, Labels{}, map[string]string{"results.txt": hongKongResults})
			assert.Equal(t, outcome+want+" 2025 AR zh 1", got["results.txt"])
		}
	}
}
