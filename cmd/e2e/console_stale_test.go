package e2e

import (
	"html"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/model"
)

// filled returns the hidden fields of the form that submits to action, followed by typed.
func (p consolePage) filled(t *testing.T, action string, typed ...string) (fields []string) {
	t.Helper()
	for form := range strings.SplitSeq(p.body, "<form") {
		if form, _, _ = strings.Cut(form, "</form>"); !strings.Contains(form, `action="/console`+action+`"`) {
			continue
		}
		for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(form, -1) {
			fields = append(fields, field[1], html.UnescapeString(field[2]))
		}
		return append(fields, typed...)
	}
	require.Fail(t, "no form submits to "+action)
	return nil
}

func TestAnOldPageCannotUndoANewerBinding(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		d.tap(d.follower("oA"), closing)
		d.tap(d.follower("oB"), closing)
		admin := d.logIn(access.Admin)
		const action = "/followers/oA/correct"
		correct := func(from consolePage, typed ...string) consolePage {
			return admin.post(action, from.filled(t, action, typed...)...)
		}

		unbound := admin.get("/followers/oA")
		first := correct(unbound, "customer_id", "c1")
		assert.Regexp(t, `name="clear"[^>]* data-confirm="[^"]*c1`, first.body)
		assert.Equal(t, http.StatusOK, correct(unbound, "customer_id", "c1").status, "a repeat is no conflict")
		assert.Equal(t, http.StatusConflict, correct(unbound, "customer_id", "c9").status)
		correct(first, "customer_id", "c2")
		assert.Contains(t, correct(first, "clear", "yes").body, "已改为属于另一位客户 c2")
		status, answer := d.api(http.MethodPost, "/api/v1/clients/oA/correct", `{"clear": true, "seen_customer_id": "c1"}`)
		assert.Equal(t, http.StatusConflict, status, answer)
		assert.EqualValues(t, 1, d.count(&model.Follower{}, "openid = 'oA' AND customer_id = 'c2'"))

		byCustomer, bound := admin.get("/followers/c2"), admin.get("/followers/oA")
		correct(bound, "clear", "yes")
		assert.Contains(t, correct(bound, "customer_id", "c3").body, "已解除绑定")
		d.must("clients", "correct", "oB", "--customer-id", "c2")
		for _, action := range []string{"/followers/c2/correct", "/followers/c2/erase"} {
			page := admin.post(action, byCustomer.filled(t, action, "clear", "yes", "confirm", "c2")...)
			assert.Contains(t, page.body, "客户 c2 绑定的微信已有变动", action)
		}
		assert.EqualValues(t, 1, d.count(&model.Follower{}, "openid = 'oB' AND customer_id = 'c2'"))
		assert.Zero(t, d.count(&model.Erasure{}, "1 = 1"))
	})
}

func TestAnOldFormIsNotCarriedOntoAnotherClient(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	d.client("oA", "C3")
	d.must("clients", "set", "c200", "--name", "王五", "--grade", "C4", "--grade-until", "2099-01-01")
	admin := d.logIn(access.Admin)
	const person, file = "/followers/oA", "证券代码,证券数量\n510300,4321\n"
	old := admin.get(person)
	subscribed := admin.post(person+"/subscriptions", old.filled(t, person+"/subscriptions")...)
	upload := old.filled(t, person+"/holdings/preview")
	preview := admin.uploadFile(person+"/holdings/preview", file, upload...)
	d.must("clients", "correct", "oA", "--customer-id", "c200")
	invitations := d.count(&model.Invitation{}, "1 = 1")

	submit := func(from consolePage, action string, typed ...string) consolePage {
		return admin.post(person+action, from.filled(t, person+action, typed...)...)
	}
	terms := submit(old, "/terms", "name", "李四", "grade", "C5")
	for name, page := range map[string]consolePage{
		"terms": terms, "invite": submit(old, "/invite"), "erase": submit(old, "/erase", "confirm", "oA"),
		"subscribe": submit(old, "/subscriptions"), "end": submit(subscribed, "/subscriptions/end"),
		"preview": admin.uploadFile(person+"/holdings/preview", file, upload...), "import": submit(preview, "/holdings"),
	} {
		assert.Equal(t, http.StatusConflict, page.status, name)
		assert.Contains(t, page.body, "关注者 oA 已改为属于另一位客户 c200", name)
	}
	assert.Regexp(t, `(?s)name="name" value="王五".*<option selected="">C4`, terms.body, "the form is the new client's own")
	assert.Regexp(t, `(?s)id="unplaced".*>C5<`, terms.body, "what was typed can still be read")
	assert.NotContains(t, terms.body, `id="conflict"`)
	assert.Zero(t, d.count(&model.ClientTerms{}, "grade = 'C5'"))
	assert.Zero(t, d.count(&model.Holding{}, "1 = 1"))
	assert.Zero(t, d.count(&model.Erasure{}, "1 = 1"))
	assert.Equal(t, invitations, d.count(&model.Invitation{}, "1 = 1"))
	assert.EqualValues(t, 1, d.count(&model.PortfolioSubscription{}, "openid = 'oA'"))

	preview = admin.uploadFile(person+"/holdings/preview", file, terms.filled(t, person+"/holdings/preview")...)
	submit(preview, "/holdings")
	assert.EqualValues(t, 1, d.count(&model.Holding{}, "owner = 'c200'"))
}

func TestAnOldPageCannotLiftANewerPause(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).subscribers(2).serve()
		adviser, operator := d.logIn(access.Adviser), d.logIn(access.Operator)
		adviser.post("/sending/stop", "reason", "so that the push waits")
		push := "/pushes/" + path.Base(adviser.post("/pushes", "key", "first", "to", "subscribers").path)
		old := adviser.post(push+"/pause").filled(t, push+"/resume")
		version := d.versionAt(push[1:], "version")
		operator.post(push + "/resume")
		operator.post(push + "/pause")

		page := adviser.post(push+"/resume", old...)
		assert.Equal(t, http.StatusConflict, page.status)
		assert.Contains(t, page.body, "，operator 已于")
		status, answer := d.api(http.MethodPost, "/api/v1"+push+"/resume", `{"version": "`+version+`"}`)
		assert.Equal(t, http.StatusConflict, status, answer)
		assert.EqualValues(t, 1, d.count(&model.Push{}, "status = 'paused'"))
		for range 2 {
			assert.Equal(t, http.StatusOK, adviser.post(push+"/resume", page.filled(t, push+"/resume")...).status)
		}
		assert.Zero(t, d.count(&model.Push{}, "status = 'paused'"))
	})
}

func TestACancelledPushOffersNoRetry(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}}).subscribers(2).serve()
	adviser := d.logIn(access.Adviser)
	id := d.startPush(`{"user_ids": ["` + nth(1) + `", "` + nth(2) + `"]}`)
	d.pendingReviews(2)
	page := adviser.post("/pushes/" + id + "/cancel")
	require.Contains(t, page.body, `data-state="skipped"`)
	assert.NotContains(t, page.body, "重试我方失败")
}

func TestAReviewPromisesACorrectionOnlyIfSomeoneWasSentTheView(t *testing.T) {
	t.Parallel()
	const replaces, corrects = "批准后它将取代", "已收到那条观点的人会收到更正"
	d := authorsDesk(t, setup{settings: []string{"COMPLIANCE__REVIEW=true"}})
	adviser := d.logIn(access.Adviser)
	pending := func() string { return d.pendingReviews(1)[0].ID }
	d.must(writing("first", "add", addReason)...)
	assert.NotContains(t, adviser.get("/reviews/"+pending()+"/edit").body, replaces)

	adviser.post("/reviews/" + pending() + "/approve")
	d.must(writing("first", "reduce", reduceReason, "--replaces", d.standingView("sh510300").ID)...)
	page := adviser.get("/reviews/" + pending() + "/edit").body
	assert.Contains(t, page, replaces)
	assert.NotContains(t, page, corrects)

	d.tap(d.follower("oA"), closing)
	d.settled("oA")
	assert.Contains(t, adviser.get("/reviews").body, corrects)
}
