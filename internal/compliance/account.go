package compliance

import (
	"context"
	"regexp"

	"wxadvisor/wechat"
)

// linkMarkup is what a reader does not read as words: the tags of WeChat's links, and addresses.
var linkMarkup = regexp.MustCompile(`(?i)<a(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'))+\s*>|</a>|https?://[!-~]+`)

func withoutLinks(text string) string { return linkMarkup.ReplaceAllString(text, "") }

// AccountPassages returns the words of a reply that the firm's staff wrote for the account.
func AccountPassages(reply wechat.Reply) []Passage {
	if card := reply.Card; card != nil {
		return []Passage{{Kind: AccountReply, Text: card.Title}, {Kind: AccountReply, Text: card.Description}}
	}
	return []Passage{{Kind: AccountReply, Text: reply.Text}}
}

// AccountReply makes a message of such a reply. Neither review mode nor the stop switch holds it back.
func (g *Gate) AccountReply(ctx context.Context, reply wechat.Reply) (*Message, error) {
	return g.Reply(ctx, Draft{Rich: &reply, Passages: AccountPassages(reply)})
}
