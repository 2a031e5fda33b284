// Package account keeps what the firm had set up in WeChat's back office, which stops when the
// server URL is switched on: its menu, its automatic replies and its tags.
package account

import (
	"sync/atomic"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Options are what a Service works with.
type Options struct {
	// DB may be nil for PushMenu and Importable.
	DB   *model.DB
	Gate *compliance.Gate
	// WeChat is nil without an account, and then only the stored replies can be used.
	WeChat *wechat.Client
	// Menu is our own buttons, and MenuKeys all the keys that such buttons may have.
	Menu     []wechat.Button
	MenuKeys []string
	// IsCommand reports whether the service itself answers a text or a button's key, before any rule.
	IsCommand func(text string) bool
	Wall      clock.Clock
}

// Service imports, edits and applies the account's settings. It is safe for concurrent use.
type Service struct {
	Options
	audit audit.Log
	book  atomic.Pointer[book]
}

// New returns a Service. It reads nothing yet.
func New(options Options) *Service {
	return &Service{Options: options, audit: audit.Log{DB: options.DB, Wall: options.Wall}}
}
