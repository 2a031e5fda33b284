package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// menus is what is remembered of the account's menu.
type menus struct {
	// Earlier is the firm's menu as it was last found, converted. Theirs is what a push keeps of it.
	Earlier, Theirs []wechat.Button
	// IsClosed means that WeChat was not showing Earlier.
	IsClosed bool
	// Made is the menu that we last created, and Ours is our buttons in it.
	Made, Ours []wechat.Button
}

const menuState model.State[menus] = "account_menu"

// menuReading is what is remembered, brought up to date with the live menu.
type menuReading struct {
	menus
	// shown is what followers see.
	shown []wechat.Button
	// found counts the firm's buttons in the live menu.
	found int
	// isNew means that the firm's menu was taken from the live one.
	isNew bool
}

// menu reads the live menu. It replaces what is remembered only if the firm has made it: after the
// switch WeChat may answer with nothing, with the old menu marked as closed, or with what we made.
func (r *reading) menu(ctx context.Context) (m menuReading, err error) {
	if r.DB != nil {
		if m.menus, err = menuState.Read(r.DB.Read(ctx)); err != nil {
			return m, err
		}
	}
	live, err := r.WeChat.LiveMenu(ctx)
	if err != nil {
		return m, fmt.Errorf("read the menu: %w", err)
	}
	plain, ours := plainButtons(live.Buttons), slices.Concat(r.Menu, m.Ours)
	if live.IsOpen {
		m.shown = plain
	}
	m.found = len(leaves(r.theirs(plain, ours)))
	switch {
	case m.found == 0, m.madeByUs(plain, ours), !live.IsOpen && len(m.Earlier) > 0:
		return m, nil
	case r.DB == nil && !r.isDryRun:
		return m, ErrNeedsDatabase
	case !live.IsOpen:
		r.note(fault.Say("takeover.menu_switched_off",
			"menu: it is switched off in WeChat, so `menu push` leaves its buttons out unless given --reopen"))
	}
	if m.Earlier, err = r.buttons(ctx, "", live.Buttons, ours); err != nil {
		return m, err
	}
	m.Theirs, m.IsClosed, m.isNew = r.theirs(m.Earlier, ours), !live.IsOpen, true
	if len(m.Ours) > 0 { // someone has edited the menu that we pushed, and a restore must leave ours out
		m.Earlier = m.Theirs
	}
	return m, nil
}

// madeByUs reports whether a push or a restore made the menu, even one that failed to record it.
func (m menus) madeByUs(menu, ours []wechat.Button) bool {
	others, own := prune(menu, isAmong(ours))
	unknown, _ := prune(others, isAmong(m.Earlier))
	return wechat.SameMenu(menu, m.Made) || len(own) > 0 && len(unknown) == 0
}

func (m menuReading) save(tx *model.Tx) error {
	if !m.isNew {
		return nil
	}
	return changeMenus(tx, func(kept *menus) {
		kept.Earlier, kept.Theirs, kept.IsClosed = m.Earlier, m.Theirs, m.IsClosed
	})
}

func changeMenus(tx *model.Tx, change func(*menus)) error {
	kept, err := menuState.Lock(tx)
	if err != nil {
		return err
	}
	change(&kept)
	return menuState.Save(tx, kept)
}

// ErrNeedsDatabase is the answer of a Service without a database to an account that has buttons of its own.
var ErrNeedsDatabase = errors.New("the account has a menu of its own, and there is no database to keep it in")

// MenuChange is what a push and a restore both take.
type MenuChange struct {
	DryRun bool
	// Version, if given, is that of a dry run. The change is refused unless it would still make that menu.
	Version string
}

// MenuRequest says how to push the menu.
type MenuRequest struct {
	MenuChange
	// Drop names buttons or groups of the firm's to leave out, from now on.
	Drop []string
	// Reopen keeps the buttons of a menu that WeChat had switched off.
	Reopen bool
}

// MenuResult is the menu that followers see, or after a dry run would.
type MenuResult struct {
	Buttons []wechat.Button `json:"button"`
	// IsChanged is false if the account had that menu already.
	IsChanged bool          `json:"changed"`
	Notes     []*fault.Text `json:"notes"`
	// Version is that of Buttons.
	Version string `json:"-"`
	// Before is what followers saw until now.
	Before []wechat.Button `json:"-"`
	// Droppable are the paths of the firm's buttons, and IsClosed says that Reopen is needed to keep them.
	// PushMenu sets both even if it refuses the request.
	Droppable []string `json:"-"`
	IsClosed  bool     `json:"-"`
}

// PushMenu gives the account a menu of the firm's buttons and ours. It works without a database for
// a dry run, or an account that has no buttons of its own.
func (s *Service) PushMenu(ctx context.Context, actor access.Actor, request MenuRequest) (MenuResult, error) {
	if err := actor.Authorise(access.PushMenu); err != nil {
		return MenuResult{}, err
	}
	r := &reading{Service: s, isDryRun: request.DryRun}
	m, err := r.menu(ctx)
	if err != nil {
		return MenuResult{}, err
	}
	next, result := m.menus, MenuResult{}
	if next.Made, err = r.plan(&next, request); err == nil {
		next.Ours = s.Menu
		result, err = r.create(ctx, actor, access.PushMenu, request.Version, m, next)
	}
	_, result.Droppable = prune(m.Theirs, anyButton)
	result.IsClosed = m.IsClosed
	return result, err
}

// HasOurMenu reports whether the last menu that was made through this installation has our buttons.
func (s *Service) HasOurMenu(ctx context.Context) (bool, error) {
	m, err := menuState.Read(s.DB.Read(ctx))
	_, ours := prune(m.Made, isAmong(m.Ours))
	return len(ours) > 0, err
}

// plan applies a request to what is remembered, and returns the menu to make.
func (r *reading) plan(m *menus, request MenuRequest) ([]wechat.Button, error) {
	for _, name := range request.Drop {
		if _, named := prune(m.Earlier, isNamed(name)); len(named) == 0 {
			return nil, fault.NotFound.New("no_button", "drop", "the account's own menu has no button %.80q", name)
		}
	}
	var dropped []string
	if m.Theirs, dropped = prune(m.Theirs, isNamed(request.Drop...)); len(dropped) > 0 {
		r.note(fault.Say("takeover.left_out_asked", "left out as asked: %s", strings.Join(dropped, ", ")))
	}
	if m.IsClosed = m.IsClosed && !request.Reopen; m.IsClosed {
		_, closed := prune(m.Theirs, anyButton)
		r.note(fault.Say("takeover.left_out_closed",
			"left out, as they were switched off in WeChat (--reopen keeps them): %s", strings.Join(closed, ", ")))
		return wechat.Typed(r.Menu), nil
	}
	if _, lost := prune(m.Theirs, cannotBeMade); len(lost) > 0 {
		return nil, fault.Refused.New("button_would_be_lost", "", "these buttons cannot be made through the API: "+
			"%s. `account import` says why. To go on without them, name each with --drop", strings.Join(lost, ", "))
	}
	theirs, _ := prune(m.Theirs, isAmong(r.Menu))
	return combine(theirs, r.Menu)
}

// RestoreMenu puts back the firm's menu as it was before ours was added, with any buttons that were dropped.
func (s *Service) RestoreMenu(ctx context.Context, actor access.Actor, change MenuChange) (MenuResult, error) {
	if err := actor.Authorise(access.RestoreMenu); err != nil {
		return MenuResult{}, err
	}
	r := &reading{Service: s, isDryRun: change.DryRun}
	m, err := r.menu(ctx)
	if err != nil {
		return MenuResult{}, err
	}
	next := menus{Earlier: m.Earlier, Ours: m.Ours}
	var lost []string
	if next.Made, lost = prune(m.Earlier, cannotBeMade); len(next.Made) == 0 {
		return MenuResult{}, fault.NotFound.New("no_earlier_menu", "", "the account had no menu of its own to put back")
	}
	if len(lost) > 0 {
		if m.isNew {
			return MenuResult{}, fault.Refused.New("menu_not_replaced", "", "the account still has its own menu")
		}
		r.note(fault.Say("takeover.left_out_api", "left out, as the API cannot make them: %s", strings.Join(lost, ", ")))
	}
	next.Theirs = s.theirs(next.Made, slices.Concat(s.Menu, m.Ours))
	return r.create(ctx, actor, access.RestoreMenu, change.Version, m, next)
}

// create makes next.Made the account's menu. What was read is stored first, since the call destroys it.
func (r *reading) create(
	ctx context.Context, actor access.Actor, action access.Action, seen string, found menuReading, next menus,
) (MenuResult, error) {
	result := MenuResult{
		Buttons: next.Made, IsChanged: !wechat.SameMenu(found.shown, next.Made), Notes: r.notes,
		Version: version.Of(next.Made), Before: found.shown,
	}
	if err := wechat.ValidateMenu(next.Made); err != nil || r.isDryRun {
		return result, err
	}
	if version.IsStale(seen, result.Version) {
		return result, fault.Conflict.New("menu_changed", "", "the menu would differ from its preview, so nothing was changed")
	}
	err := r.write(ctx, func(tx *model.Tx) error {
		report := Report{Notes: slices.Clone(r.notes)}
		if err := r.store(tx, r.rules, found, &report); err != nil {
			return err
		}
		result.Notes = report.Notes
		_, paths := prune(next.Made, anyButton)
		return r.audit.Add(tx, actor, action, "", strings.Join(paths, ", "))
	})
	if err != nil {
		return result, err
	}
	if result.IsChanged {
		if err := r.WeChat.CreateMenu(ctx, next.Made); err != nil {
			return result, fmt.Errorf("create the menu: %w", err)
		}
	}
	return result, r.write(context.WithoutCancel(ctx), func(tx *model.Tx) error {
		return changeMenus(tx, func(kept *menus) { *kept = next })
	})
}

// write commits change, if there is a database.
func (s *Service) write(ctx context.Context, change func(*model.Tx) error) error {
	if s.DB == nil {
		return nil
	}
	return s.DB.Write(ctx, change)
}
