package handler

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/inbox/entry"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
)

const (
	maxFormBytes = 4 << 10
	// marketTime bounds the wait for prices, after which the page does without.
	marketTime = 8 * time.Second
)

// editForm is a submitted form. A refused one is shown again, with its Mistake.
type editForm struct {
	// Action is one of entry's, or changeAction.
	Action                     string
	Instrument, Quantity, Cost string
	Mistake                    entry.Mistake
}

// changeAction is the form of an existing holding. It shows the cost, so an empty one means none.
const changeAction = "change"

func (f editForm) entry() (e entry.Entry, ok bool) {
	e = entry.Entry{Action: entry.Action(f.Action), Instrument: f.Instrument, Quantity: f.Quantity, Cost: f.Cost}
	e.OnlyNew = e.Action == entry.Hold
	if f.Action == changeAction {
		e.Action, e.DropCost = entry.Hold, true
	}
	return e, e.Action == entry.Hold || e.Action == entry.Clear || e.Action.OnWatchlist()
}

func (p *pages) portfolio(c *gin.Context) {
	openid, err := p.Inbox.OpenPortfolio(c.Request.Context(), c.Param("token"))
	if p.admit(c, openid, err) {
		p.showPortfolio(c, http.StatusOK, openid, editForm{})
	}
}

func (p *pages) showPortfolio(c *gin.Context, status int, openid string, refused editForm) {
	book, err := p.Holdings.Book(c.Request.Context(), openid)
	if err != nil {
		p.fail(c, err)
		return
	}
	ctx, cancel := context.WithTimeout(c.Request.Context(), marketTime)
	defer cancel()
	watched := entry.Watched(ctx, p.Market, book)
	var analysis risk.Analysis
	if len(book.Positions) > 0 {
		if analysis, err = p.Analyst.Analyse(ctx, risk.Request{Positions: book.Positions}); err != nil {
			p.Logger.Warn("a portfolio is shown without its analysis", "error", err)
		}
	}
	view := newPortfolioView(book, analysis, watched, refused)
	view.Saved = c.Query("saved")
	p.render(c, status, "portfolio.html", view)
}

// parseForm reports whether a posted form could be read. If not, it has answered.
func (p *pages) parseForm(c *gin.Context) bool {
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxFormBytes)
	err := c.Request.ParseForm()
	switch {
	case web.IsTooLarge(err):
		p.render(c, http.StatusRequestEntityTooLarge, "problem.html", "form")
	case err != nil:
		p.render(c, http.StatusBadRequest, "problem.html", "form")
	}
	return err == nil
}

func (p *pages) editPortfolio(c *gin.Context) {
	if !p.parseForm(c) {
		return
	}
	openid, err := p.Inbox.OpenPortfolio(c.Request.Context(), c.Param("token"))
	if !p.admit(c, openid, err) {
		return
	}
	field := c.Request.PostForm.Get
	form := editForm{
		Action: field("action"), Instrument: field("instrument"), Quantity: field("quantity"), Cost: field("cost"),
	}
	edit, ok := form.entry()
	if !ok {
		p.render(c, http.StatusBadRequest, "problem.html", "form")
		return
	}

	switch err := p.saveEdit(c.Request.Context(), openid, edit); {
	case errors.As(err, &form.Mistake):
		p.showPortfolio(c, http.StatusUnprocessableEntity, openid, form)
	case err != nil:
		p.fail(c, err)
	default:
		section := "holdings"
		if edit.Action.OnWatchlist() {
			section = "watchlist"
		}
		// Relative, so that it also works behind a proxy that strips a path prefix.
		c.Header("Location", "?saved="+section+"#"+section)
		c.Status(http.StatusSeeOther)
	}
}

func (p *pages) saveEdit(ctx context.Context, openid string, edit entry.Entry) error {
	book, err := p.Holdings.Book(ctx, openid)
	if err != nil {
		return err
	}
	changes, err := entry.Resolve(ctx, p.Market, book, []entry.Entry{edit})
	if err != nil {
		return err
	}
	_, err = p.Holdings.Edit(ctx, openid, func(book *portfolio.Book) error {
		_, err := entry.Apply(book, changes)
		return err
	})
	return err
}
