package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skip2/go-qrcode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// uploadFile submits a form whose "file" has the content.
func (v *visitor) uploadFile(path, content string, fields ...string) consolePage {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(v.desk, form.WriteField("csrf", v.csrf))
	for i := 0; i < len(fields); i += 2 {
		require.NoError(v.desk, form.WriteField(fields[i], fields[i+1]))
	}
	file, err := form.CreateFormFile("file", "holdings.csv")
	require.NoError(v.desk, err)
	_, err = io.WriteString(file, content)
	require.NoError(v.desk, err)
	require.NoError(v.desk, form.Close())
	return v.read(v.client.Post(v.desk.url+"/console"+path, form.FormDataContentType(), &body))
}

func TestConsoleFollowerFromBindingToErasure(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	admin, auditor, openid := d.logIn(access.Admin), d.logIn(access.Auditor), d.follower("oReader")

	require.Equal(t, "/console/followers/u_001", admin.post("/followers", "customer_id", "u_001").path)
	assert.Contains(t, auditor.get("/followers?q=u_001").body, `href="/console/followers/u_001"`, "a client is found before binding")
	admin.post("/followers/u_001/terms", "agreement", "<b>A-17", "agreement_from", "2020-01-01", "agreement_until", "2099-01-01", "grade", "C3", "grade_until", "2099-01-01")
	d.ask(openid, regexp.MustCompile(`绑定 [0-9A-Z-]{14}`).FindString(admin.post("/followers/u_001/invite").body))
	d.ask(openid, "订阅")
	d.tap(openid, "STRATEGY_CLOSING")
	page := auditor.get("/followers/oReader?lang=en").body
	for _, want := range []string{"Eligible for advice", "&lt;b&gt;A-17", "Opted in", "趋势信号：", "/console/views/"} {
		assert.Contains(t, page, want)
	}

	refused := admin.uploadFile("/followers/oReader/holdings/preview", "证券代码,证券数量\n510300,100\n510500,many\n")
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, refused.body, `<td>3</td><td>证券数量</td><td class="wrap">数量不是数字`)
	preview := admin.uploadFile("/followers/oReader/holdings/preview", "证券代码,证券数量\n510300,4321\n")
	assert.Contains(t, preview.body, "4321")
	assert.Zero(t, d.count(&model.Holding{}, "1 = 1"), "a preview stores nothing")
	assert.Equal(t, http.StatusForbidden, auditor.post("/followers/oReader/holdings", "file", preview.hidden("file")).status)
	assert.Contains(t, admin.post("/followers/oReader/holdings", "file", preview.hidden("file")).body, "4321")

	assert.Contains(t, auditor.get("/followers/u_001/record?format=csv").body, "趋势信号：")
	assert.NotContains(t, auditor.get("/followers/u_001/record?format=csv&to=2020-01-01").body, "趋势信号：")
	assert.Equal(t, http.StatusNotFound, auditor.get("/followers/nobody/record").status)

	admin.post("/followers/oReader/erase", "confirm", "oOther")
	assert.EqualValues(t, 1, d.count(&model.Holding{}, "1 = 1"))
	admin.post("/followers/oReader/erase", "confirm", "oReader")
	admin.post("/followers/oReader/holdings", "file", preview.hidden("file"))
	assert.Zero(t, d.count(&model.Holding{}, "1 = 1"), "erased, and not stored again")

	log := auditor.get("/audit").body
	for _, action := range []string{"client.set", "client.invite", "holdings.import", "record.export", "client.erase"} {
		assert.Contains(t, log, `data-action="`+action+`"`)
	}
}

func TestConsoleDrawsTheQRCodeThatBinds(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	operator := d.logIn(access.Operator)
	d.must("clients", "set", "u_1", "--grade", "C3")
	page := html.UnescapeString(operator.post("/followers/u_1/invite", "qr", "1").body)
	code := regexp.MustCompile(`绑定 ([0-9A-Z-]{14})`).FindStringSubmatch(page)[1]
	scene := client.ScenePrefix + strings.ReplaceAll(code, "-", "")

	account, err := d.process().WeChatClient()
	require.NoError(t, err)
	qr, err := account.CreateQRCode(t.Context(), scene, time.Hour) // the simulator gives a scene one content
	require.NoError(t, err)
	png, err := qrcode.Encode(qr.Content, qrcode.Medium, 520)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(page, "data:image/png;base64,"+base64.StdEncoding.EncodeToString(png)), "shown and offered")
	assert.NotContains(t, page, "weixin.qq.com")

	d.wx.Inject(simulator.Fault{Path: simulator.PathQRCode, ErrCode: 48001})
	assert.Regexp(t, "微信接口调用失败.*48001", operator.post("/followers/u_1/invite", "qr", "1").body)
	require.NoError(t, d.wx.Scan(t.Context(), "oReader", scene))
	assert.Contains(t, d.settled("oReader")[0].Text, "绑定成功", "a refusal leaves the earlier code valid")
}

func TestConsoleFollowerSearchPages(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		followers := make([]model.Follower, 60)
		for i := range followers {
			followers[i] = model.Follower{OpenID: fmt.Sprintf("o%02d", i), CustomerID: new(fmt.Sprintf("客_%02d", i)), Status: model.Following}
		}
		require.NoError(t, d.db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(followers).Error }))
		v := d.logIn(access.Auditor)
		for query, want := range map[string]int{"": 50, "after=o49": 10, "q=o1": 10, "q=客_2": 10, "q=o1&after=o14": 5, "q=O1": 0, "q=%25": 0, "q=o_": 0} {
			page := v.get("/followers?" + query)
			require.Equal(t, http.StatusOK, page.status, query)
			assert.Equal(t, want, strings.Count(page.body, `href="/console/followers/o`), query)
			assert.Equal(t, query == "", strings.Contains(page.body, `rel="next" href="?after=o49"`), query)
		}
	})
}
