// Package mcp offers the domain packages as Model Context Protocol tools, and a
// client for calling them. Strategy engines get their data through the same
// tools that outside clients see.
package mcp

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/mark3labs/mcp-go/server"

	"wxadvisor/internal/backcheck"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
)

const implementationName = "wxadvisor"

// PositionSource supplies what a follower holds and watches. An unknown user holds nothing.
type PositionSource interface {
	Book(ctx context.Context, userID string) (portfolio.Book, error)
}

// Deps is what the tools work on. Market, Positions and Analyst are required.
type Deps struct {
	Market    *market.Service
	Positions PositionSource
	Analyst   *risk.Analyst
	Scorer    *backcheck.Scorer
	Version   string
	Logger    *slog.Logger
}

// Server holds the read tools.
type Server struct {
	core *server.MCPServer
}

// NewServer returns a Server with every read tool.
func NewServer(deps Deps) *Server {
	log := cmp.Or(deps.Logger, slog.New(slog.DiscardHandler))
	core := server.NewMCPServer(implementationName, cmp.Or(deps.Version, "dev"), server.WithToolCapabilities(false))
	core.AddTools(
		quoteTool(deps.Market).build(log),
		barsTool(deps.Market).build(log),
		newsTool(deps.Market).build(log),
		positionsTool(deps.Positions).build(log),
		analysisTool(deps.Analyst, deps.Positions).build(log),
	)
	core.AddTools(accuracyTools(deps, log)...)
	return &Server{core: core}
}
