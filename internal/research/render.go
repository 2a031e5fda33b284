package research

import (
	"fmt"
	"html/template"
	"io/fs"
	"strings"

	"wxadvisor/internal/research/verify"
	"wxadvisor/templates"
)

const riskNotice = "市场有风险，投资需谨慎。以上内容仅供参考，不承诺收益，投资决策及风险由您自行承担。"

// Page is the data of pages/brief.html.
type Page struct {
	Brief
	// Style is inlined so that the page works as a lone file. Without it the page links to the service's style sheets.
	Style template.CSS
	// Approver is the adviser who approved the brief in review mode, as the audit log names them.
	Approver string
	// ApproverSignature is how followers were told of them then. Older approvals have none.
	ApproverSignature string
}

// Label says what wrote the brief.
func (b Brief) Label() string {
	if b.AIWritten() {
		return "内容由AI生成"
	}
	return "事实摘要：由程序从财报中提取，未使用模型，不含分析或观点"
}

// RiskNotice is the notice that ends every brief.
func (Brief) RiskNotice() string { return riskNotice }

// Checks returns the sentences that tell a reader what was verified and reviewed, and which tools were called.
func (b Brief) Checks() []string {
	r := b.Report
	checks := []string{fmt.Sprintf("程序已核对%d个数字与所引页面或计算结果一致。", r.Verified())}
	if r.Grounded {
		checks[0] = fmt.Sprintf("%d个数字由程序从报表中提取或据以计算，引号内为财报原文。", r.Verified())
	}
	if n := len(r.Unverified()); n > 0 {
		checks = append(checks, fmt.Sprintf("另有%d处数字或引用未能核实，已在文中标出。", n))
	}
	if r.Approved {
		checks = append(checks, fmt.Sprintf("AI审稿%d轮，已通过。", r.Rounds))
	} else if b.AIWritten() {
		checks = append(checks, fmt.Sprintf("AI审稿%d轮，未获通过。", r.Rounds))
	}
	return append(checks, "调用的工具："+r.toolsCalled()+"。")
}

func (r *Report) toolsCalled() string {
	var names []string
	counts := map[string]int{}
	for _, call := range r.Calls {
		if call.Error != "" { // its name may be the model's invention
			continue
		}
		name := call.Tool
		if counts[name]++; counts[name] == 1 {
			names = append(names, name)
		}
	}
	for i, name := range names {
		names[i] = fmt.Sprintf("%s ×%d", name, counts[name])
	}
	return strings.Join(names, "、")
}

// renderer writes a brief as one HTML file.
type renderer struct {
	page  *template.Template
	style template.CSS
}

func newRenderer(files fs.FS) (renderer, error) {
	page, err := template.New("").Funcs(templates.Funcs()).ParseFS(files, "pages/layout.html", "pages/brief.html")
	if err != nil {
		return renderer{}, err
	}
	r := renderer{page: page}
	for _, name := range []string{"static/mobile.css", "static/brief.css"} {
		sheet, err := fs.ReadFile(files, name)
		if err != nil {
			return renderer{}, err
		}
		r.style += template.CSS(sheet)
	}
	return r, nil
}

func (r renderer) html(brief Brief) (string, error) {
	var page strings.Builder
	err := r.page.ExecuteTemplate(&page, "brief.html", struct{ Data Page }{Page{Brief: brief, Style: r.style}})
	return page.String(), err
}

// escapeMarkdown keeps text from becoming a link, an image or HTML wherever the Markdown is shown.
var escapeMarkdown = strings.NewReplacer(
	`\`, `\\`, "<", "&lt;", "[", `\[`, "]", `\]`, "*", `\*`, "|", `\|`, "`", "\\`", "@", "＠",
).Replace

func (t *Text) markdown() string {
	var out strings.Builder
	for _, block := range t.Blocks {
		out.WriteString("\n")
		for i, line := range block.Lines {
			cells := make([]string, len(line))
			for j, cell := range line {
				cells[j] = spansAsMarkdown(cell)
			}
			if block.Kind != Table {
				out.WriteString(map[BlockKind]string{Heading: "## ", List: "- "}[block.Kind] + cells[0] + "\n")
				continue
			}
			fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
			if i == 0 {
				out.WriteString(strings.Repeat("|---", len(line)) + "|\n")
			}
		}
	}
	return out.String()
}

func markdown(brief Brief) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n> %s\n%s", escapeMarkdown(brief.Title()), brief.Label(), brief.Report.markdown())
	fmt.Fprintf(&out, "\n## 核对记录\n\n- %s\n", strings.Join(brief.Checks(), "\n- "))
	for _, calculation := range brief.Report.Calculations {
		fmt.Fprintf(&out, "- 计算：%s = %s\n", strings.ReplaceAll(calculation.Formula, "<", "&lt;"), calculation.Result)
	}
	fmt.Fprintf(&out, "\n> %s\n", riskNotice)
	return out.String()
}

func spansAsMarkdown(spans []verify.Span) string {
	var out strings.Builder
	for _, span := range spans {
		text := escapeMarkdown(span.Text)
		if _, cites := span.Citation(); cites {
			text = "[" + escapeMarkdown(strings.Trim(span.Text, "[]")) + "]"
		} else if strings.HasSuffix(out.String(), "]") && strings.IndexAny(text, "(:") == 0 {
			text = `\` + text // or the citation before it would become a link
		}
		out.WriteString(text)
	}
	return out.String()
}
