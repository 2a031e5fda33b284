package mcp

import (
	"log/slog"

	"github.com/mark3labs/mcp-go/server"
)

func accuracyTools(Deps, *slog.Logger) []server.ServerTool { return nil }
