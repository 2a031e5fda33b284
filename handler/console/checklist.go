package console

import (
	"cmp"
	"slices"
	"strings"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/ops/checklist"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/ops/rehearsal"
	"wxadvisor/internal/strategy"
)

type checklistData struct {
	checklist.List
	Checks    jobs.Run[struct{}]
	Rehearsal jobs.Run[[]rehearsal.Run]
	// Problems are the checks that failed or warned, and Others the rest.
	Problems, Others []checkRow
}

// checkRow is a check's result on the page.
type checkRow struct {
	doctor.Result
	// Chinese is its name in that language.
	Chinese string
	// Page is where it is mended, following /console. It is empty if that is in the configuration, or in WeChat.
	Page string
}

var checkTitles = map[string]string{
	"config": "配置文件", "firm": "机构信息", "robots": "群机器人", "database": "数据库", "workers": "工作进程",
	"sending": "发送开关", "redis": "Redis", "credentials": "开发者凭据", "allow-list": "IP 白名单", "template": "消息模板",
	"menu": "菜单", "quota": "模板消息额度", "import": "公众号设置导入", "sign-in": "网页授权", "reach": "推送覆盖",
	"public url": "公网地址", "callback": "回调地址", "calendar": "交易日历", "watchlist": "关注列表", "engine": "策略引擎",
	"tool calls": "工具调用", "embeddings": "向量接口", "remote tools": "远程工具",
	// These are parts of a source's checks, as in "market sina names".
	"market": "行情源", "news": "新闻源", "files": "的文件", "review": "的市场回顾", "names": "的证券名单",
}

var mendingPages = map[string]string{
	"workers": "/jobs", "sending": "/overview", "menu": "/replies/menu", "import": "/replies/menu", "reach": "/schedules",
}

func checkRowOf(result doctor.Result) checkRow {
	words := strings.Fields(result.Check)
	for i, word := range words {
		words[i] = cmp.Or(checkTitles[word], word)
	}
	return checkRow{result, cmp.Or(checkTitles[result.Check], strings.Join(words, " ")), mendingPages[result.Check]}
}

func (c *console) checklistPage(r *request) (err error) {
	var data checklistData
	// The runs are read first, so that a page which shows one as ended has its outcome.
	if data.Checks, err = c.Checklist.LastChecks(r.ctx); err != nil {
		return err
	}
	if data.Rehearsal, err = c.Rehearsals.Last(r.ctx); err != nil {
		return err
	}
	data.List, err = c.Checklist.Read(r.ctx)
	for _, result := range data.Diagnosis.Results {
		if slices.Contains([]doctor.Status{doctor.Fail, doctor.Warn}, result.Status) {
			data.Problems = append(data.Problems, checkRowOf(result))
		} else {
			data.Others = append(data.Others, checkRowOf(result))
		}
	}
	return r.show("checklist", data, err)
}

func (c *console) startChecks(r *request) error {
	return r.finish(c.Checklist.StartChecks(r.ctx, r.actor()), "/checklist#checks", "")
}

func (c *console) startRehearsal(r *request) error {
	err := c.Rehearsals.Start(r.ctx, r.actor(), rehearsal.Request{
		User: r.value("user_id"), Type: strategy.RequestType(strings.ToLower(r.value("request_type"))),
		DryRun: r.value("dry_run") != "", Wait: rehearsal.DefaultWait,
	})
	return r.finish(err, "/checklist#rehearsal", "")
}

func (c *console) hideChecklist(r *request) error {
	return r.finish(c.Checklist.HideNotice(r.ctx, r.actor(), r.value("hide") != ""), r.back("/checklist"), "")
}
