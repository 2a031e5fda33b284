package simulator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	scenePrefix   = "qrscene_"
	emptyEventKey = "<EventKey><![CDATA[]]></EventKey>"
)

// Follow has a person follow the account. Like every action, it sends a real
// callback, resends it as WeChat would, and returns once it is acknowledged.
// After an error the phone shows WeChat's notice of a service failure.
func (s *Server) Follow(ctx context.Context, openid string) error {
	return s.act(ctx, Callback{FromUserName: openid, Event: eventFollow, Extra: emptyEventKey})
}

// Unfollow has a person stop following.
func (s *Server) Unfollow(ctx context.Context, openid string) error {
	return s.act(ctx, Callback{FromUserName: openid, Event: eventUnfollow, Extra: emptyEventKey})
}

// Tap presses the click button with that key, which need not be in the menu.
// As on WeChat, two taps of a key within one second make identical callbacks.
func (s *Server) Tap(ctx context.Context, openid, key string) error {
	return s.act(ctx, Callback{FromUserName: openid, Event: eventClick, EventKey: key})
}

// View presses a menu button that opens a page. It opens no message window.
func (s *Server) View(ctx context.Context, openid, address string) error {
	return s.act(ctx, Callback{FromUserName: openid, Event: eventView, EventKey: address})
}

// Type sends a text message.
func (s *Server) Type(ctx context.Context, openid, text string) error {
	return s.act(ctx, Callback{FromUserName: openid, MsgType: typeText, Content: text, MsgID: s.lastID.Add(1)})
}

// Voice sends a voice message, which WeChat no longer transcribes.
func (s *Server) Voice(ctx context.Context, openid string) error {
	return s.act(ctx, Callback{
		FromUserName: openid, MsgType: "voice", MediaID: rand.Text(), Format: "amr", MsgID: s.lastID.Add(1),
		Extra: "<Recognition><![CDATA[]]></Recognition>",
	})
}

// errNotPossible marks an action that a phone would not offer.
var errNotPossible = errors.New("not possible on a phone")

// Picture sends a BMP, GIF, JPEG or PNG picture of at most 10 MiB. Its PicUrl leads nowhere: use media/get.
func (s *Server) Picture(ctx context.Context, openid string, image []byte) error {
	if !isPicture(image) || len(image) > maxFileBytes {
		return fmt.Errorf("%w: a picture is a BMP, GIF, JPEG or PNG of at most 10 MiB", errNotPossible)
	}
	id := s.AddTemporaryMedia(http.DetectContentType(image), image)
	return s.act(ctx, Callback{
		FromUserName: openid, MsgType: KindImage, MediaID: id, PicURL: "http://mmbiz.invalid/" + id, MsgID: s.lastID.Add(1),
	})
}

// Choose taps the item with those words in the latest menu message that has one.
func (s *Server) Choose(ctx context.Context, openid, item string) error {
	id := s.choiceID(openid, item)
	if id == "" {
		return fmt.Errorf("%w: no menu message has that choice", errNotPossible)
	}
	return s.act(ctx, Callback{
		FromUserName: openid, MsgType: typeText, Content: item, MenuChoice: id, MsgID: s.lastID.Add(1),
	})
}

func (s *Server) choiceID(openid, words string) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := s.users[openid]; u != nil {
		for _, m := range slices.Backward(u.sent) {
			for _, item := range m.choices.Items {
				if item.Content == words {
					return item.ID
				}
			}
		}
	}
	return ""
}

// Scan scans a QR code. Someone who is not following yet follows by it.
func (s *Server) Scan(ctx context.Context, openid, scene string) error {
	c := Callback{FromUserName: openid, Event: eventScan, EventKey: scene, Ticket: ticketFor(scene)}
	if !s.following(openid) {
		c.Event, c.EventKey = eventFollow, scenePrefix+scene
	}
	return s.act(ctx, c)
}

// RevokeAuthorization withdraws a person's consent to the use of their profile.
// The platform sends this event, and names the person in OpenID.
func (s *Server) RevokeAuthorization(ctx context.Context, openid string) error {
	return s.act(ctx, Callback{
		FromUserName: "oWeChatPlatform", Event: "user_authorization_revoke",
		OpenID: openid, AppID: s.opts.AppID, RevokeInfo: "205",
	})
}

func (s *Server) act(ctx context.Context, c Callback) error {
	c = s.withDefaults(c)
	if c.isUserAction() {
		s.mu.Lock()
		s.apply(c)
		diverted := s.divert(c)
		s.mu.Unlock()
		if diverted {
			return nil
		}
	}
	ack, err := s.deliverWithResends(ctx, c, s.opts.CallbackAttempts)
	if ctx.Err() == nil {
		s.showAnswer(c, ack.shown, err != nil)
	}
	return err
}

// showsAnswer reports whether the sender is looking at the chat, and so sees a reply or an error.
func (c Callback) showsAnswer() bool {
	return c.MsgType != typeEvent || c.Event == eventFollow || c.Event == eventScan || c.Event == eventClick
}

func (c Callback) isUserAction() bool {
	return c.showsAnswer() || c.Event == eventUnfollow || c.Event == eventView
}

// apply updates the follow status and message windows after an action. An unknown
// openid that acts is added as a follower. The caller holds s.mu.
func (s *Server) apply(c Callback) {
	u := s.users[c.FromUserName]
	if u == nil {
		u = s.addUser(c.FromUserName)
		u.following = true
	}
	chat, at := u.openChat(), time.Unix(c.CreateTime, 0)
	if c.MenuChoice != "" {
		chat.afterEvent.open(at, time.Minute, 3, s.opts.AllowancesAdd)
		return
	}
	if c.MsgType != typeEvent {
		chat.noteMessage(at, s.opts.AllowancesAdd)
		return
	}
	switch c.Event {
	case eventUnfollow:
		u.following = false
		chat.afterMessage, chat.afterEvent = window{}, window{}
	case eventFollow:
		u.following, u.followedAt = true, c.CreateTime
		chat.scene = strings.TrimPrefix(c.EventKey, scenePrefix)
		delete(s.unreached, u.openid)
		fallthrough
	case eventScan, eventClick:
		chat.afterEvent.open(at, time.Minute, 3, s.opts.AllowancesAdd)
	}
}
