package intent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"text/template"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/reasoning"
)

const (
	promptFile = "prompts/intent.tmpl"
	// maxOffered is how many mentions a model may choose among.
	maxOffered = 10
	// maxNameLength bounds, in characters, a name that a model wants looked up.
	maxNameLength = 20
	// complaint is the one answer that is not a Kind.
	complaint = "complaint"
)

// ErrMalformed means that a model's answer was not of the form asked for. It never quotes the answer.
var ErrMalformed = errors.New("the model's reading of a message is malformed")

// Classifier asks a model what a message means. It is safe for concurrent use.
type Classifier struct {
	client *llm.Client
	prompt *template.Template
}

// question is what the model is told. The template gets it as one JSON text, so no message can end its quotation.
type question struct {
	Message     string   `json:"message"`
	Instruments []option `json:"instruments"`
	Previous    Kind     `json:"previous"`
}

type option struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

type answer struct {
	Intent      Kind   `json:"intent"`
	Instruments []int  `json:"instruments"`
	Name        string `json:"name"`
}

// NewClassifier returns a Classifier with the prompt in prompts/intent.tmpl of templates.
func NewClassifier(client *llm.Client, templates fs.FS) (*Classifier, error) {
	prompt, err := template.ParseFS(templates, promptFile)
	if err != nil {
		return nil, err
	}
	c := &Classifier{client: client, prompt: prompt}
	sample, err := c.render(question{Message: hidden})
	switch {
	case err != nil:
		return nil, err
	case !strings.Contains(strings.ToLower(sample.System+sample.User), "json"):
		return nil, fmt.Errorf("%s must ask for json by that word, or endpoints refuse JSON mode", promptFile)
	case !strings.Contains(sample.User, `"message":"`+hidden):
		return nil, fmt.Errorf("%s must show the message, as {{.}} in its user part", promptFile)
	}
	return c, nil
}

// Read takes the arguments of the function Read, and asks the model once. The model sees the text without its
// identifiers, and cannot opt anyone out. Pass the reading through Resolve.
func (c *Classifier) Read(ctx context.Context, text string, mentions []names.Mention, previous Kind) (Reading, error) {
	q := question{Message: redact(text, mentions), Instruments: []option{}, Previous: previous}
	offered := stillShown(mentions, q.Message)
	for i, mention := range offered {
		q.Instruments = append(q.Instruments, option{ID: i + 1, Name: mention.Candidates[0].Name})
	}
	prompt, err := c.render(q)
	if err != nil {
		return Reading{}, err
	}
	completion, err := c.client.Complete(ctx, prompt)
	if err != nil {
		return Reading{}, err
	}
	var a answer
	object := strings.Trim(strings.TrimPrefix(reasoning.Strip(completion.Text), "```json"), "`")
	if completion.Truncated || json.Unmarshal([]byte(object), &a) != nil {
		return Reading{}, fmt.Errorf("%w: it is not one JSON object of the right form", ErrMalformed)
	}
	reading, err := a.reading(offered)
	if reading.Kind == Instrument && len(reading.Mentions) == 0 {
		reading.IsUnlisted = a.Name != "" || newMessage(text, nil).hasUnlistedSubject()
	}
	return reading, err
}

// stillShown leaves out the mentions that were removed, such as a customer id that is also a code.
func stillShown(mentions []names.Mention, shown string) []names.Mention {
	kept := slices.DeleteFunc(slices.Clone(mentions), func(mention names.Mention) bool {
		return len(mention.Candidates) == 0 || !strings.Contains(shown, redact(mention.Text, mentions))
	})
	return kept[:min(len(kept), maxOffered)]
}

func (c *Classifier) render(q question) (llm.Prompt, error) {
	data, err := json.Marshal(q)
	if err != nil {
		return llm.Prompt{}, err
	}
	var system, user strings.Builder
	err = errors.Join(
		c.prompt.ExecuteTemplate(&system, "system", nil), c.prompt.ExecuteTemplate(&user, "user", string(data)),
	)
	return llm.Prompt{System: strings.TrimSpace(system.String()), User: strings.TrimSpace(user.String())}, err
}

func (a answer) reading(offered []names.Mention) (Reading, error) {
	if slices.ContainsFunc(a.Instruments, func(id int) bool { return id < 1 || id > len(offered) }) {
		return Reading{}, fmt.Errorf("%w: it chose an instrument that was not offered", ErrMalformed)
	}
	if length(a.Name) > maxNameLength {
		return Reading{}, fmt.Errorf("%w: its name exceeds %d characters", ErrMalformed, maxNameLength)
	}
	var chosen []names.Mention
	for i, mention := range offered {
		if slices.Contains(a.Instruments, i+1) {
			chosen = append(chosen, mention)
		}
	}
	switch a.Intent {
	case Instrument, Filing, Promise:
		return Reading{Kind: a.Intent, Mentions: chosen, guessedName: a.Name}, nil
	case Human, complaint:
		return Reading{Kind: Human, Mentions: chosen, IsComplaint: a.Intent == complaint}, nil
	case OptOut, MaybeOptOut:
		return Reading{Kind: MaybeOptOut}, nil
	case Market, Portfolio, Why, Other:
		return Reading{Kind: a.Intent}, nil
	}
	return Reading{}, fmt.Errorf("%w: its intent is none of those offered", ErrMalformed)
}

// Resolve looks up the instrument that a model recognised where the scan found none, as in a misspelt name. The
// mention gets the index's own name, so none of the model's words can be shown. Other readings are unchanged.
func (r Reading) Resolve(index *names.Index) Reading {
	name := r.guessedName
	r.guessedName = ""
	if name == "" || len(r.Mentions) > 0 {
		return r
	}
	found := index.Scan(name)
	r.IsUnlisted = len(found) != 1 || len(found[0].Candidates) == 0 || fold(found[0].Text) != fold(name)
	if !r.IsUnlisted {
		r.Mentions = []names.Mention{{Text: found[0].Candidates[0].Name, Candidates: found[0].Candidates}}
	}
	return r
}
