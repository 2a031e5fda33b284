package account

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// ImportSetting names the setting that exists once an import has been made.
const ImportSetting = "account_import"

type lastImport struct{ At model.Millis }

const importState model.State[lastImport] = ImportSetting

// ImportedAt returns the time of the last import by any door, or the zero time.
func (s *Service) ImportedAt(ctx context.Context) (time.Time, error) {
	last, err := importState.Read(s.DB.Read(ctx))
	return last.At.InShanghai(), err
}

// Report says what an import found in WeChat, and what became of it.
type Report struct {
	// Buttons counts the firm's own, and Replies the rules of every kind that have something to say.
	Buttons int `json:"buttons"`
	Replies int `json:"replies"`
	// Added and Updated are among Replies. The rest are as they were.
	Added   int `json:"added"`
	Updated int `json:"updated"`
	Tags    int `json:"tags"`
	// Tagged counts a follower once for each tag.
	Tagged int `json:"tagged"`
	// Notes are what the firm should look at.
	Notes []*fault.Text `json:"notes"`
}

// Import reads the account's menu, replies and tags, and stores them in one transaction. It never removes
// a rule, switches one off or changes one that staff have edited, so it may be run at any time.
func (s *Service) Import(ctx context.Context, actor access.Actor) (report Report, err error) {
	if err := actor.Authorise(access.ImportAccount); err != nil {
		return Report{}, err
	}
	r := &reading{Service: s}
	menu, tags, err := r.everything(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("nothing was imported: %w", err)
	}
	err = s.DB.WriteBulk(ctx, func(tx *model.Tx) error {
		report = Report{Buttons: menu.found, Notes: append([]*fault.Text{}, r.notes...)}
		if err := s.store(tx, r.rules, menu, &report); err != nil {
			return err
		}
		if err := storeTags(tx, tags, &report); err != nil {
			return err
		}
		if err := importState.Save(tx, lastImport{model.MillisOf(s.Wall.Now())}); err != nil {
			return err
		}
		return s.audit.Add(tx, actor, access.ImportAccount, "", fmt.Sprintf(
			"%d buttons; %d replies, %d added and %d updated; %d tags; %d notes",
			report.Buttons, report.Replies, report.Added, report.Updated, report.Tags, len(report.Notes)))
	})
	return report, err
}

func (r *reading) everything(ctx context.Context) (menu menuReading, tags []taggedPeople, err error) {
	auto, err := r.WeChat.AutoReplies(ctx)
	if err != nil {
		return menu, nil, fmt.Errorf("read the automatic replies: %w", err)
	}
	if len(auto.Rules) > MaxRules {
		return menu, nil, fmt.Errorf("the account has %d keyword rules; the limit is %d", len(auto.Rules), MaxRules)
	}
	if err := r.autoReplies(ctx, auto); err != nil {
		return menu, nil, err
	}
	if menu, err = r.menu(ctx); err != nil {
		return menu, nil, err
	}
	tags, err = r.tags(ctx)
	return menu, tags, err
}

// store writes the rules and the menu that were read.
func (s *Service) store(tx *model.Tx, candidates []candidate, menu menuReading, report *Report) error {
	rules, err := lockShelf(tx)
	if err != nil {
		return err
	}
	for _, c := range candidates {
		if err := s.merge(rules, c, report); err != nil {
			return err
		}
	}
	return menu.save(tx)
}

// merge stores a rule that is new, or that the firm has since changed in WeChat and not here.
func (s *Service) merge(rules shelf, c candidate, report *Report) error {
	note := func(text *fault.Text) {
		report.Notes = append(report.Notes, fault.Say("takeover.about", "%s: %s", c.title(), text))
	}
	row, exists := rules.rows[c.ID]
	if shadowed := s.Shadowed(c.Rule); len(shadowed) > 0 && row.EditedBy == "" {
		note(fault.Say("takeover.service_own_commands",
			"the service's own commands come first, so it will not answer %s", strings.Join(shadowed, ", ")))
	}
	if len(c.Replies) == 0 {
		if exists {
			return nil
		}
		if c.Kind == Button && !c.isPartial {
			note(fault.Say("takeover.another_program_answered",
				"another program answered its key %s; write its reply in the console, or relay to that program", c.Key))
		}
		return rules.put(c.Rule, "", s.Wall.Now())
	}
	report.Replies++
	switch {
	case !exists:
		report.Added++
	case row.Content == contentOf(c.Rule):
		return nil
	case row.EditedBy != "":
		note(fault.Say("takeover.left_as_edited", "left as %s made it", row.EditedBy))
		return nil
	case !c.IsOn || c.isPartial:
		note(fault.Say("takeover.left_imported_before", "left as it was imported before"))
		return nil
	default:
		report.Updated++
	}
	return rules.put(c.Rule, "", s.Wall.Now())
}

// Importable names what the account has that an import would keep. It only reads.
func (s *Service) Importable(ctx context.Context) (found []error, err error) {
	menu, err := s.WeChat.LiveMenu(ctx)
	if err != nil {
		return nil, err
	}
	auto, err := s.WeChat.AutoReplies(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := s.WeChat.Tags(ctx)
	if err != nil && wechat.CodeOf(err) != codeNoPermission {
		return nil, err
	}
	note := func(has bool, what error) {
		if has {
			found = append(found, what)
		}
	}
	note(len(s.theirs(plainButtons(menu.Buttons), s.Menu)) > 0, fault.Say("takeover.has_menu", "a menu of its own"))
	note(auto.Welcome != nil, fault.Say("takeover.has_welcome", "a welcome"))
	note(auto.Default != nil, fault.Say("takeover.default_reply", "a default reply"))
	note(len(auto.Rules) > 0, fault.Say("takeover.has_keyword_rules", "keyword rules"))
	note(slices.ContainsFunc(tags, func(tag wechat.Tag) bool { return tag.Count > 0 }), fault.Say("takeover.has_tags",
		"tags"))
	return found, nil
}
