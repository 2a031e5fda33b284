package holdingsfile

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/tabular/table"
)

var (
	// accountShape fits brokers' customer, fund and shareholder accounts, and ID numbers.
	accountShape = regexp.MustCompile(`^(?:[\d.*-]+(?:[Xx]|[Ee]\+\d+)?|[A-Za-z]\d{9})$`)
	// titledCustomer finds the id in a title such as 客户号：10001.
	titledCustomer = regexp.MustCompile(
		`(?i)(?:` + userColumn.Name + "|" + strings.Join(userColumn.Aliases, "|") + `)[: ]+([\w.-]+)`)
)

var errAnotherCustomer = fault.Invalid.New("row_of_another_customer", colUser,
	"the row is another customer's: name no user to import everyone in the file")

// owners decides whose each row is.
type owners struct {
	*file
	store *portfolio.Store
	// user is whose file it is said to be, or the zero Identity if its customer column says.
	user follower.Identity
	// account is the broker's number for the user, which the customer column gives on accountLine.
	account     string
	accountLine int
	namesUser   bool // the customer column does, on some row
}

func newOwners(ctx context.Context, f *file, store *portfolio.Store, userID string) (*owners, error) {
	o := &owners{file: f, store: store}
	if userID == "" {
		if f.table.Heading(colUser) == "" {
			return nil, fault.Invalid.New("owner_unknown", "user_id", "say whose file this is, or give it a column named user_id or 客户号; a broker's account number is never used")
		}
		return o, nil
	}
	var err error
	if o.user, err = store.Holder(ctx, userID); err != nil {
		return nil, err
	}
	for _, title := range f.table.Titles {
		if err := o.checkTitle(ctx, title); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// checkTitle rejects a title or a note that names a client other than the user.
func (o *owners) checkTitle(ctx context.Context, title table.Row) error {
	match := titledCustomer.FindStringSubmatch(width.Fold.String(strings.Join(title.Cells, " ")))
	if match == nil || !follower.ValidUserID(match[1]) {
		return nil
	}
	people, err := o.store.LookUp(ctx, match[1:])
	if named := people[match[1]]; named.Known && named.Identity != o.user {
		o.rowErrors.Add(title.Line, fault.Invalid.New("title_of_another_customer", "", "the line names another customer"))
	}
	return err
}

// assign gives add each record of a batch that is to be imported, with its person. It reports the others.
func (o *owners) assign(ctx context.Context, batch []record, add func(record) error) error {
	var ids []string
	for _, r := range batch {
		if r.userID != "" {
			ids = append(ids, r.userID)
		}
	}
	people, err := o.store.LookUp(ctx, ids)
	if err != nil {
		return err
	}
	for _, r := range batch {
		if o.user != (follower.Identity{}) {
			if err := o.checkTitle(ctx, r.note); err != nil {
				return err
			}
		}
		named := people[r.userID]
		if named.Erased && o.user == (follower.Identity{}) {
			o.skipped.Add(r.Line, follower.ErrErased)
			o.erasedRows++
			continue
		}
		if !o.report(r) {
			continue
		}
		if r.Person = o.personOf(r, named); r.Person == (follower.Identity{}) {
			continue
		}
		r.Stranger = o.user == (follower.Identity{}) && !named.Known
		if err := add(r); err != nil {
			return err
		}
	}
	return nil
}

// personOf returns whose a record is, or else notes the mistake and returns the zero Identity.
func (o *owners) personOf(r record, named portfolio.Person) (nobody follower.Identity) {
	isAccount := !named.Known && accountShape.MatchString(r.userID)
	switch {
	case o.user != nobody:
		if o.isUsers(r, named, isAccount) {
			return o.user
		}
		o.rowErrors.Add(r.Line, errAnotherCustomer)
	case r.userID == "" || isBlank(r.userID):
		o.rowErrors.Add(r.Line, fault.Invalid.New("customer_missing", colUser,
			"the customer is missing, or is not an id: give a customer id or an openid on every row"))
	case isAccount:
		o.rowErrors.Add(r.Line, fault.Invalid.New("customer_like_account", colUser,
			"the customer is not a known customer id, and looks like an account number: import the clients or followers first, or name the user"))
	default:
		return named.Identity
	}
	return nobody
}

// isUsers reports whether a record can be the user's. One number that nobody has may be their account
// at a broker, unless their own id is a number too: then it is more likely a client whom we have yet to meet.
func (o *owners) isUsers(r record, named portfolio.Person, isAccount bool) bool {
	switch {
	case r.userID == "":
		return !r.badUserID
	case named.Identity == o.user:
		o.namesUser = true
		return true
	case !isAccount || accountShape.MatchString(o.user.IDs()[0]):
		return false
	}
	o.account, o.accountLine = cmp.Or(o.account, r.userID), cmp.Or(o.accountLine, r.Line)
	return r.userID == o.account
}

// finish judges what shows only across all the rows.
func (o *owners) finish() {
	switch {
	case o.account != "" && o.namesUser:
		o.rowErrors.Add(o.accountLine, errAnotherCustomer)
	case o.account != "":
		o.warnings.Add(o.accountLine, fault.Invalid.New("customer_taken_for_account", colUser,
			"the customer is no client's id, and was taken for a broker's account number: check whose file this is"))
	}
}
