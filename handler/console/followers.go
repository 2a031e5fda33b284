package console

import (
	"cmp"
	"encoding/base64"
	"net/url"

	"github.com/skip2/go-qrcode"

	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/subscription"
)

const (
	followersPerPage = 50
	timelinePerPage  = 20
	qrPixels         = 520
)

// personID is a customer id or an openid on a page.
type personID string

// Path is that of the person's page, following /console.
func (id personID) Path() string { return "/followers/" + url.PathEscape(string(id)) }

type followersData struct {
	Followers []follower.Listed
	Next      string
	// Unbound is the client whom the search names exactly, if they have no follower to be listed by.
	Unbound personID
	// Found are the clients whose name or phone number the search matches.
	Found client.Found
	// Cards are those of the Followers, by customer id.
	Cards map[string]client.Card
}

// Path is that of a listed follower's page.
func (followersData) Path(openid string) string { return personID(openid).Path() }

// Card is that of a listed follower, and empty if they are no client.
func (d followersData) Card(f follower.Listed) client.Card { return d.Cards[customerIDOf(f)] }

func customerIDOf(f follower.Listed) string { return *cmp.Or(f.CustomerID, new("")) }

func (c *console) followersPage(r *request) (err error) {
	var data followersData
	prefix := r.value("q")
	if data.Followers, err = follower.Search(r.ctx, c.DB, prefix, r.value("after"), followersPerPage+1); err != nil {
		return err
	}
	cursor := func(f follower.Listed) string { return f.OpenID }
	data.Followers, data.Next = cutPage(data.Followers, followersPerPage, cursor)
	if data.Cards, err = c.Clients.Cards(r.ctx, r.actor(), collect.Map(data.Followers, customerIDOf)); err != nil {
		return err
	}
	if prefix != "" && r.value("after") == "" {
		data.Found, err = c.Clients.Find(r.ctx, r.actor(), client.Search{Text: prefix})
		if err != nil && fault.Of(err) == nil {
			return err
		}
	}
	who, err := client.Identify(r.ctx, c.DB, prefix)
	if err != nil && fault.Of(err) == nil {
		return err
	}
	if who.OpenID == "" {
		data.Unbound = personID(who.CustomerID)
	}
	return r.render("followers", data)
}

var grades = []client.Grade{"C1", "C2", "C3", "C4", "C5"}

// personData is what the parts "client" and "book" show.
type personData struct {
	ID     personID
	Client client.Client
	Grades []client.Grade
	Book   portfolio.Book
	// Basis is that of the form of terms.
	Basis basis
}

func (c *console) person(r *request) (data personData, err error) {
	id := r.param("id")
	data = personData{ID: personID(id), Grades: grades}
	if data.Client, err = c.Clients.Open(r.ctx, r.actor(), id); err == nil {
		data.Basis = termsBasis(r, data.Client)
		data.Book, err = c.Holdings.Book(r.ctx, id)
	}
	return data, err
}

func termsBasis(r *request, c client.Client) basis {
	return r.basisOf(c.Version, []storedField{
		{"name", r.t("姓名", "Name"), c.Name},
		{"phone", r.t("手机号", "Phone"), c.Phone},
		{"tier", r.t("服务等级", "Tier"), c.Terms.Tier},
		{"agreement", r.t("协议编号", "Agreement"), c.Terms.Agreement},
		{"agreement_from", r.t("协议生效日", "First day"), string(c.Terms.AgreementFrom)},
		{"agreement_until", r.t("协议到期日", "Last day"), string(c.Terms.AgreementUntil)},
		{"grade", r.t("风险等级", "Risk grade"), string(c.Terms.Grade)},
		{"grade_until", r.t("测评到期日", "Grade until"), string(c.Terms.GradeUntil)},
		{"adviser", r.t("投资顾问", "Adviser"), c.Terms.Adviser},
	})
}

type followerData struct {
	personData
	Profile       follower.Profile
	Topics        []follower.Topic
	Subscriptions subscription.Statement
	Timeline      []record.Item
	Next          string
}

func (c *console) followerPage(r *request) (err error) {
	data := followerData{Topics: follower.AllTopics()}
	if data.personData, err = c.person(r); err != nil {
		return err
	}
	if data.Profile, err = follower.ProfileOf(r.ctx, c.DB, data.Client.OpenID); err != nil {
		return err
	}
	if data.Subscriptions, err = c.Subscriptions.Show(r.ctx, r.param("id")); err != nil {
		return err
	}
	timeline, err := c.Records.Timeline(r.ctx, r.param("id"), r.value("after"), timelinePerPage+1)
	data.Timeline, data.Next = cutPage(timeline, timelinePerPage, record.Item.Cursor)
	return r.show("follower", data, err)
}

func (c *console) addClient(r *request) error {
	id := r.value("customer_id")
	_, err := c.Clients.Set(r.ctx, r.actor(), client.Change{CustomerID: id})
	return r.finish(inputs{"user_id": "customer_id"}.blame(err), personID(id).Path(), "")
}

// The hidden fields that say whom a form was shown for. They are not stateFields, so
// a refused form is never filled into the page of somebody else.
const (
	seenCustomerField = "seen_customer_id"
	seenOpenIDField   = "seen_openid"
)

func (r *request) seen() client.Seen {
	return client.Seen{CustomerID: r.given(seenCustomerField), OpenID: r.given(seenOpenIDField)}
}

// shownPerson returns the person in the path, or a conflict if the form was shown for another.
func (c *console) shownPerson(r *request) (follower.Identity, error) {
	who, err := client.Identify(r.ctx, c.DB, r.param("id"))
	return who, cmp.Or(err, r.seen().Check(who))
}

// customerID is that of the shownPerson.
func (c *console) customerID(r *request) (string, error) {
	who, err := c.shownPerson(r)
	if err == nil && who.CustomerID == "" {
		err = r.invalid("", "该关注者尚未绑定客户号。", "This follower has no customer id.")
	}
	return who.CustomerID, err
}

func (c *console) setTerms(r *request) error {
	id, err := c.customerID(r)
	if err != nil {
		return err
	}
	_, err = c.Clients.Set(r.ctx, r.actor(), client.Change{
		CustomerID: id, Adviser: new(r.value("adviser")), Agreement: new(r.value("agreement")),
		Grade: new(r.value("grade")), GradeUntil: new(r.value("grade_until")),
		AgreementFrom: new(r.value("agreement_from")), AgreementUntil: new(r.value("agreement_until")),
		Tier: r.given("tier"), Name: r.given("name"), Phone: r.given("phone"), Version: r.value("version"),
	})
	return r.finish(err, personID(r.param("id")).Path(), r.t("已保存。", "Saved."))
}

func (c *console) correctCustomerID(r *request) error {
	seen := r.seen()
	correction := client.Correction{
		UserID: r.param("id"), Clear: r.value("clear") != "", SeenCustomerID: seen.CustomerID, SeenOpenID: seen.OpenID,
	}
	if !correction.Clear {
		correction.CustomerID = r.value("customer_id")
	}
	corrected, err := c.Clients.Correct(r.ctx, r.actor(), correction)
	return r.finish(err, personID(cmp.Or(corrected.OpenID, r.param("id"))).Path(), r.t("已保存。", "Saved."))
}

type invitationData struct {
	ID personID
	client.Invitation
	// Picture is the QR code as a PNG in base 64, if one was asked for. It is
	// drawn here and sent with the page, so that no address carries the secret.
	Picture string
}

func (c *console) inviteClient(r *request) error {
	id, err := c.customerID(r)
	if err != nil {
		return err
	}
	data := invitationData{ID: personID(r.param("id"))}
	data.Invitation, err = c.Clients.Invite(r.ctx, r.actor(), client.InvitationRequest{CustomerID: id, QR: r.value("qr") != ""})
	if err == nil && data.QR != nil {
		var png []byte
		png, err = qrcode.Encode(data.QR.Content, qrcode.Medium, qrPixels)
		data.Picture = base64.StdEncoding.EncodeToString(png)
	}
	return r.show("invitation", data, blameWeChat(err))
}

func (c *console) exportRecord(r *request) error {
	return r.download(c.Records.Export(r.ctx, r.actor(), record.Request{
		UserID: cmp.Or(r.value("user_id"), r.param("id")), Format: cmp.Or(r.value("format"), "xlsx"),
		From: r.value("from"), To: r.value("to"),
	}))
}

func (c *console) eraseFollower(r *request) error {
	id := r.param("id")
	if r.value("confirm") != id {
		return r.invalid("confirm", "输入的 ID 不一致，未删除任何数据。", "The id you typed does not match. Nothing was erased.")
	}
	_, err := c.Clients.Erase(r.ctx, r.actor(), client.ErasureRequest{UserID: id, Seen: r.seen()})
	return r.finish(err, personID(id).Path(),
		r.t("已删除。依法须留存的记录仍可导出。", "Erased. The record that must be kept can still be exported."))
}
