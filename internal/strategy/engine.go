package strategy

import (
	"context"
	"slices"
	"time"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/market"
)

const (
	// MaxBatch keeps an answer well inside a small model's output limit.
	MaxBatch = 8
	// maxAsks is the first request and one correction.
	maxAsks = 2
)

// Engine forms opinions on evidence. The Service reads and checks every reply,
// so an engine only has to produce text. It must be safe for concurrent use.
type Engine interface {
	// Fits reports whether q can be put in one call. If not, it is split.
	Fits(q Question) bool
	// Answer makes one attempt at q. Its errors are logged.
	Answer(ctx context.Context, q Question) (Reply, error)
}

// Question asks for a view on each of a few instruments.
type Question struct {
	Slot     Slot
	Evidence []Evidence
	// Problems says in Chinese what was wrong with the previous reply, if there was one.
	Problems []string
}

// Reply is an engine's unchecked answer and where it came from.
type Reply struct {
	// Text should hold the JSON object with summary, suggestions and risk_tips.
	Text string
	// Truncated reports that the engine did not finish.
	Truncated     bool
	AIWritten     bool
	Engine        string
	PromptVersion string
	Model         string
}

// questions divides evidence among calls that the engine can take.
func (s *Service) questions(slot Slot, evidence []Evidence) []Question {
	var questions []Question
	for len(evidence) > 0 {
		n := 1
		for n < min(len(evidence), MaxBatch) && !sharesDigits(evidence[n], evidence[:n]) &&
			s.engine.Fits(Question{Slot: slot, Evidence: evidence[:n+1]}) {
			n++
		}
		questions = append(questions, Question{Slot: slot, Evidence: slices.Clip(evidence[:n])})
		evidence = evidence[n:]
	}
	return questions
}

// sharesDigits finds pairs such as sh000001 and sz000001, which an answer that
// leaves out the exchange could not tell apart.
func sharesDigits(e Evidence, others []Evidence) bool {
	return slices.ContainsFunc(others, func(other Evidence) bool { return other.Code.Code() == e.Code.Code() })
}

// consult returns a draft for every instrument of q. It asks once more if a direction is
// missing or rests on a claim that the evidence contradicts; the first reply's views are
// kept where the second has none. It fails only when ctx ends.
func (s *Service) consult(ctx context.Context, q Question) (map[market.Symbol]draft, error) {
	drafts := map[market.Symbol]draft{}
	failed := outcome{failure: badAnswer}
	for ask := 1; ask <= maxAsks; ask++ {
		start := time.Now()
		reply, err := s.engine.Answer(ctx, q)
		took := time.Since(start)
		if spent := budget.SpentIn(err); spent != "" {
			s.log.WarnContext(ctx, "the engine was not asked", "slot", q.Slot, "error", err)
			failed = outcome{spent: spent}
			break
		}
		if err != nil {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			s.log.ErrorContext(ctx, "the strategy engine failed", "slot", q.Slot, "error", err)
			s.metrics.Engine("failed", took)
			failed = outcome{failure: engineDown}
			break
		}
		result := checkAnswer(reply, q.Evidence)
		for _, v := range result.views {
			v.simulated = s.simulated
			drafts[v.evidence.Code] = draft{outcome{view: v}, reply}
		}
		if len(result.advice) == 0 {
			s.log.InfoContext(ctx, "the engine answered", "slot", q.Slot, "instruments", len(q.Evidence), "took", took)
			s.metrics.Engine("ok", took)
			break
		}
		s.metrics.Engine("rejected", took)
		s.log.WarnContext(ctx, "the engine's answer failed its checks",
			"slot", q.Slot, "ask", ask, "checks", result.failed)
		q.Problems = result.advice
	}
	for _, e := range q.Evidence {
		if _, ok := drafts[e.Code]; !ok {
			drafts[e.Code] = draft{outcome: failed}
		}
	}
	return drafts, nil
}
