package compliance

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/hanzi"
)

// maxStaffBytes leaves room in WeChat's text for the signature and the risk notice, so that no reply is cut.
const maxStaffBytes = 1500

// direction is the vocabulary of telling someone what to do with an instrument. It errs towards a match.
var direction = regexp.MustCompile(trading + `|[增超低加减]配|加码|配置|布局|定投|认购|[低高]吸|高抛|抛[掉出售]|吸纳|[入进退]场|` +
	`[入出脱]手|[上下]车|[做看][多空涨跌]|看好|[调锁开重轻半持]仓(?:观望|待|不动)|[调锁开重轻半]仓|仓位|持[股币]|割[肉了掉]|落袋|出局|出货|` +
	`拿[着住稳好]|[续以长能别再]拿|留着|观望|回避|推荐|追[高涨进]|[加减补][一点些]|[清抛]了|清掉|[换转]成|` +
	`\b(?:hold|add|accumulate|reduce|trim|overweight|underweight)\b`)

// StaffWords are what a member of staff writes to one follower.
type StaffWords struct {
	// Author is who wrote them, as the audit log names them.
	Author, Text string
	// Evidence is what their prices and changes are held against.
	Evidence facts.Evidence
	// Directs says that an earlier check, which had evidence, found a direction in them.
	Directs bool
}

// CheckStaffLength refuses a staff member's text that is too long. An emoji counts as a little over a character.
func CheckStaffLength(field, text string) error {
	if limit := StaffText.MaxLength(); utf8.RuneCountInString(text) > limit || len(text) > maxStaffBytes {
		return fault.Invalid.New("too_long", field, "is longer than %d characters", limit)
	}
	return nil
}

// StaffReply makes a signed message of a staff member's words, or returns a fault.Refused about field.
// Words that give a direction are advice, and nobody has reviewed them or matched them to their reader.
// So they are refused if the firm requires either. Otherwise they are stoppable, and carry the risk notice.
func (g *Gate) StaffReply(ctx context.Context, field string, words StaffWords) (*Message, error) {
	passage := Passage{Kind: StaffText, Text: words.Text, Evidence: words.Evidence}
	if err := cmp.Or(CheckStaffLength(field, words.Text), g.Check(field, passage)); err != nil {
		return nil, err
	}
	signature, err := g.Signature(g.DB.Read(ctx), words.Author)
	if err != nil {
		return nil, err
	}
	draft := Draft{Template: "staff_reply", Data: struct{ Text, Signature string }{
		noMarkup.Replace(words.Text), signature,
	}}
	if found := passage.direction(); found != "" || words.Directs {
		if g.Review || g.RequireClient {
			return nil, fault.Refused.New("reply_gives_direction", field,
				"refused: “%.40s” reads as a direction, which must pass review or suitability; "+
					"reword it, or send the advice as a push", found)
		}
		draft.Stoppable, draft.RiskNotice = true, struct{ AIWritten bool }{}
	}
	return g.Reply(ctx, draft) // its one passage has been checked, and needs no approval
}

// direction returns the words of the passage that speak of trading, if any.
func (p Passage) direction() string {
	text := hanzi.Fold(p.Text)
	for _, form := range []string{text, strings.Map(withoutSpacing, text)} {
		if found := direction.FindString(form); found != "" {
			return found
		}
	}
	if len(p.Evidence.Check(p.Text).Trades) > 0 {
		return p.Text
	}
	return ""
}

// withoutSpacing drops what could be put inside a word, and keeps what ends a clause.
func withoutSpacing(r rune) rune {
	if unicode.IsLetter(r) || strings.ContainsRune(",。;!?\n", r) {
		return r
	}
	return -1
}
