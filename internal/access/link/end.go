package link

import (
	"fmt"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// End ends, for good, every link that a follower was sent up to an instant.
func End(tx *model.Tx, openid string, upTo model.Millis) error {
	before, err := endedAt(tx.DB, openid)
	if err != nil {
		return err
	}
	// It always moves, since a portfolio link is tied to its exact value.
	return tx.Upsert(&model.LinkEnd{OpenID: openid, At: max(upTo, before+1)})
}

// endedAt is zero for a follower whose links were never ended.
func endedAt(db *gorm.DB, openid string) (model.Millis, error) {
	end, err := model.First[model.LinkEnd](db.Where("openid = ?", openid))
	if err != nil {
		return 0, fmt.Errorf("read the end of a follower's links: %w", err)
	}
	return end.At, nil
}

// CheckSent returns ErrExpired if the link in a ledger row's message has been ended.
func CheckSent(db *gorm.DB, sent model.Delivery) error {
	end, err := endedAt(db, sent.OpenID)
	if end != 0 && sent.CreatedAt <= end {
		return ErrExpired
	}
	return err
}

// PortfolioURL returns the address of a follower's portfolio page.
func (s Signer) PortfolioURL(db *gorm.DB, openid string) (string, error) {
	subject, err := portfolioSubject(db, openid)
	return s.URL(Portfolio, subject), err
}

// OpenPortfolio returns the owner of a portfolio link, with the errors of Open.
func (s Signer) OpenPortfolio(db *gorm.DB, token string) (openid string, err error) {
	subject, err := s.Open(Portfolio, token)
	if err != nil {
		return "", err
	}
	return ownerOf(db, subject)
}

// ModelPortfolioToken returns the token of a follower's page of the named model portfolio or, without a name, of their list.
func (s Signer) ModelPortfolioToken(db *gorm.DB, openid, name string) (string, error) {
	subject, err := portfolioSubject(db, openid)
	return s.Token(ModelPortfolio, subject+"\n"+name, s.Lifetime), err
}

// OpenModelPortfolio returns what ModelPortfolioToken was given, with the errors of Open.
func (s Signer) OpenModelPortfolio(db *gorm.DB, token string) (openid, name string, err error) {
	subject, err := s.Open(ModelPortfolio, token)
	if err != nil {
		return "", "", err
	}
	subject, name, _ = strings.Cut(subject, "\n")
	openid, err = ownerOf(db, subject)
	return openid, name, err
}

// ownerOf returns the openid in a portfolioSubject, or ErrExpired if their links have been ended since.
func ownerOf(db *gorm.DB, subject string) (openid string, err error) {
	openid, _, _ = strings.Cut(subject, " ")
	current, err := portfolioSubject(db, openid)
	if err == nil && subject != current {
		return "", ErrExpired
	}
	return openid, err
}

// portfolioSubject changes whenever the follower's links are ended. No openid has a space.
func portfolioSubject(db *gorm.DB, openid string) (string, error) {
	end, err := endedAt(db, openid)
	if end == 0 {
		return openid, err
	}
	return openid + " " + strconv.FormatInt(int64(end), 36), nil
}
