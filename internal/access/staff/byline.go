package staff

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

var (
	// A name has no digits or signs, so that it can carry no link, number or markup into a message.
	namePattern    = regexp.MustCompile(`^\pL[\pL\pM·• '-]{0,31}$`)
	licencePattern = regexp.MustCompile(`^[A-Z0-9][A-Z0-9-]{3,31}$`)
)

// Byline is how followers are told of a member of staff. The zero Byline leaves that to the configuration.
type Byline struct {
	Name string
	// Licence is an adviser's registration number (登记编号).
	Licence string
}

func (b Byline) auditDetail() string { return fmt.Sprintf("name=%s licence=%s", b.Name, b.Licence) }

// checked returns the byline as it is stored.
func (b Byline) checked() (Byline, error) {
	b.Name = strings.Join(strings.Fields(b.Name), " ")
	b.Licence = strings.ToUpper(strings.TrimSpace(norm.NFKC.String(b.Licence)))
	switch {
	case b.Name == "" && b.Licence != "":
		return b, fault.Invalid.New("licence_without_name", "name", "a licence number needs its holder's name")
	case b.Name != "" && !namePattern.MatchString(b.Name):
		return b, fault.Invalid.New("bad_staff_name", "name", "use up to 32 letters or Chinese characters, and no digits")
	case b.Licence != "" && !licencePattern.MatchString(b.Licence):
		return b, fault.Invalid.New("bad_licence", "licence", "use 4 to 32 letters, digits or dashes")
	}
	return b, nil
}

// SetByline sets a login's name and licence number. What has been published keeps those that it had.
func (d *Directory) SetByline(ctx context.Context, actor access.Actor, login string, b Byline) (err error) {
	if login = access.CanonicalLogin(login); !loginPattern.MatchString(login) {
		return ErrUnknown
	}
	if b, err = b.checked(); err != nil {
		return err
	}
	return d.audit.Write(ctx, actor, access.SetByline, login, b.auditDetail(), func(tx *model.Tx) error {
		return change(tx, login, model.Change{Column: "name", To: b.Name}, model.Change{Column: "licence", To: b.Licence})
	})
}
