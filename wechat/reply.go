package wechat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
)

// Limits of a reply. WeChat documents none for cards and choices, so these are cautious.
const (
	MaxChoices         = 10
	MaxChoiceBytes     = 120
	maxCardTitleBytes  = 192
	maxCardDigestBytes = 512
	maxCardURLBytes    = 2048
	maxMediaIDBytes    = 256
)

// Reply is a message to one follower, given as the answer to a callback or through the customer-service
// API. Exactly one of its parts is set. It is stored as JSON, so the tags must not change.
type Reply struct {
	// Text has at most MaxTextBytes.
	Text string `json:"text,omitempty"`
	// Image, Voice and Video are media ids.
	Image   string   `json:"image,omitempty"`
	Voice   string   `json:"voice,omitempty"`
	Video   string   `json:"video,omitempty"`
	Card    *Card    `json:"card,omitempty"`
	Choices *Choices `json:"choices,omitempty"`
	// Transfer hands the follower to WeChat's own customer-service desk. It can only be the
	// passive reply to a message, never to an event.
	Transfer bool `json:"transfer,omitempty"`
}

// Card is a link with a title and, optionally, a description and a picture.
type Card struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url"`
	PicURL      string `json:"pic_url,omitempty"`
}

// Choices is a menu message. A tap on an item sends its words as a text, with Event.MenuChoice set.
// Its words have at most MaxTextBytes in all.
type Choices struct {
	Head  string   `json:"head,omitempty"`
	Items []string `json:"items"`
	Tail  string   `json:"tail,omitempty"`
}

// IsPassive reports whether the reply can be the answer to a callback.
func (r Reply) IsPassive() bool { return r.Choices == nil }

// Fit returns a copy that WeChat takes, or else what is wrong with the reply. It shortens a text, a card's
// words and the head of choices. Anything else would change its meaning if cut.
func (r Reply) Fit() (Reply, error) {
	r = r.cleaned()
	r.Text = CutBytes(r.Text, MaxTextBytes)
	if card := r.Card; card != nil {
		card.Title = CutBytes(card.Title, maxCardTitleBytes)
		card.Description = CutBytes(card.Description, maxCardDigestBytes)
	}
	if choices := r.Choices; choices != nil {
		choices.Head = CutBytes(choices.Head, MaxTextBytes-choices.bytes()+len(choices.Head))
	}
	return r, r.validate()
}

// cleaned returns a deep copy without control characters.
func (r Reply) cleaned() Reply {
	r.Text = cleanText(r.Text)
	if c := r.Card; c != nil {
		r.Card = &Card{Title: cleanText(c.Title), Description: cleanText(c.Description), URL: c.URL, PicURL: c.PicURL}
	}
	if c := r.Choices; c != nil {
		r.Choices = &Choices{Head: cleanText(c.Head), Tail: cleanText(c.Tail)}
		for _, item := range c.Items {
			r.Choices.Items = append(r.Choices.Items, cleanText(item))
		}
	}
	return r
}

// validate's errors quote none of the reply.
func (r Reply) validate() error {
	parts := slices.DeleteFunc([]bool{
		r.Text != "", r.Image != "", r.Voice != "", r.Video != "", r.Card != nil, r.Choices != nil, r.Transfer,
	}, func(isSet bool) bool { return !isSet })
	switch mediaID := r.Image + r.Voice + r.Video; {
	case len(parts) > 1:
		return errors.New("a reply is of one kind, and this has several")
	case r.Card != nil:
		return r.Card.validate()
	case r.Choices != nil:
		return r.Choices.validate()
	case mediaID != "":
		return checkMediaID(mediaID)
	case len(r.Text) > MaxTextBytes:
		return fmt.Errorf("the text has %d bytes; the limit is %d", len(r.Text), MaxTextBytes)
	case !r.Transfer && isBlank(r.Text):
		return errors.New("the text is empty")
	}
	return nil
}

func (c Card) validate() error {
	switch {
	case isBlank(c.Title) || len(c.Title) > maxCardTitleBytes:
		return fault.Say("card_title", "a card's title must have 1 to %d bytes", maxCardTitleBytes)
	case len(c.Description) > maxCardDigestBytes:
		return fault.Say("card_description", "a card's description must have at most %d bytes", maxCardDigestBytes)
	case !isCardURL(c.URL) || c.PicURL != "" && !isCardURL(c.PicURL):
		return fault.Say("card_address",
			"a card's addresses must be http or https URLs of at most %d bytes", maxCardURLBytes)
	}
	return nil
}

func (c Choices) validate() error {
	isUnfit := func(item string) bool {
		return isBlank(item) || len(item) > MaxChoiceBytes || strings.Contains(item, "\n")
	}
	switch {
	case len(c.Items) == 0 || len(c.Items) > MaxChoices:
		return fmt.Errorf("there are %d choices; there must be 1 to %d", len(c.Items), MaxChoices)
	case slices.ContainsFunc(c.Items, isUnfit):
		return fmt.Errorf("a choice must be one line of 1 to %d bytes", MaxChoiceBytes)
	case c.bytes() > MaxTextBytes:
		return fmt.Errorf("the choices have %d bytes in all; the limit is %d", c.bytes(), MaxTextBytes)
	}
	return nil
}

// bytes counts the words as a phone shows them, each item on a line of its own.
func (c Choices) bytes() int {
	return len(c.Head) + len("\n"+strings.Join(c.Items, "\n")+"\n") + len(c.Tail)
}

func checkMediaID(id string) error {
	if len(id) > maxMediaIDBytes || !namedToken.MatchString(id) {
		return fmt.Errorf("a media id has 1 to %d visible ASCII characters", maxMediaIDBytes)
	}
	return nil
}

func isCardURL(s string) bool {
	_, ok := parseWebURL(s)
	return ok && len(s) <= maxCardURLBytes
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
