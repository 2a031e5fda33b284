package modelportfolio

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Delay says why a record stops short of the last close.
type Delay struct {
	// Day is the first that is not recorded.
	Day market.Date `json:"day"`
	// Cause is for staff, in English.
	Cause string `json:"cause"`
	// Moves are set if all that the day lacks is their Confirmation.
	Moves []Move `json:"moves,omitempty"`
}

// isOverdue reports whether a day has passed since the close of day. Until then its bars may just be late.
func (s *Service) isOverdue(day market.Date) bool {
	return s.Market.Now().After(day.AddDays(1).CloseTime())
}

// behindSince returns the trading day after a record's last, if that is overdue.
func (s *Service) behindSince(last market.Date) market.Date {
	if last == "" {
		return ""
	}
	if next := market.DateOf(s.Calendar.NextOpen(last.CloseTime())); s.isOverdue(next) {
		return next
	}
	return ""
}

// reportDelay tells the staff once for each day at which a record waits, and returns the delay as an error.
func (s *Service) reportDelay(ctx context.Context, p model.ModelPortfolio, delay Delay) error {
	notice := struct {
		Delay
		Title, URL string
	}{delay, p.Title, s.PageURL(p.Name)}
	err := s.DB.Write(ctx, func(tx *model.Tx) error {
		return s.Alerts.Alert(tx, model.HashID("record", p.Name, string(delay.Day)), "record_behind", notice)
	})
	return errors.Join(fmt.Errorf("its record waits at %s: %s", delay.Day, delay.Cause), err)
}

// PageURL returns the address of a portfolio's page in the console.
func (s *Service) PageURL(name string) string { return s.ConsoleURL + "/" + url.PathEscape(name) }
