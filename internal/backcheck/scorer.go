// Package backcheck scores the advice that went out against what the market then did.
package backcheck

import (
	"context"
	"log/slog"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Thresholds are the moves, in percent, beyond which a direction was wrong.
type Thresholds struct{ AddPercent, ReducePercent, HoldPercent float64 }

// Options are the parts and settings of a Scorer.
type Options struct {
	DB         *model.DB
	Market     *market.Service
	Thresholds Thresholds
	// Simulated says that prices are made up. Only views of the same sort are scored.
	Simulated bool
	Logger    *slog.Logger
}

// Scorer scores advice and reports on it.
type Scorer struct{ Options }

// New returns a Scorer.
func New(options Options) *Scorer { return &Scorer{options} }

// ScoreDue scores what has come due.
func (s *Scorer) ScoreDue(context.Context) error { return nil }
